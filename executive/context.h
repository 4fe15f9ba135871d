// One open device, with what a program keeps on it: modules, memory, and the sticky error.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "executive/device.h"
#include "executive/device_heap.h"
#include "executive/memory.h"
#include "executive/module.h"
#include "executive/scheduler.h"
#include "executive/status.h"
#include "ocelot/config/configuration.h"

namespace ocelot::executive {

// Thread-safe.
class Context final : public KernelHost {
 public:
  // What a program can set and read back. Only the stack and the heap have an effect.
  struct Preferences {
    std::atomic<std::uint64_t> stackBytes = ir::kDefaultStackLimit;
    std::atomic<std::uint64_t> printfBufferBytes = 1 << 20;
    std::atomic<std::uint64_t> heapBytes = 8 << 20;
    std::atomic<std::uint64_t> pendingLaunches = 2048;
    std::atomic<std::uint64_t> synchronizationDepth = 2;
    std::atomic<std::uint64_t> fetchGranularity = 64;
    std::atomic<std::uint64_t> persistingCacheBytes = 0;
    std::atomic<unsigned> schedulingFlags = 0;
    std::atomic<int> cacheSplit = 0;
  };

  Context(int ordinal, std::unique_ptr<Device> device, const Configuration& configuration,
          Memory& memory, Scheduler& scheduler, Extensions& extensions);

  int ordinal() const { return ordinal_; }
  // Of the device that the program is on now.
  std::string deviceName() const;
  Device& device() { return *device_; }
  // Whether kernels, copies and fills are issued to queues of the device, and not run.
  bool hasQueues() const { return hasQueues_; }
  // The host must see the end of a kernel that is measured, so that one is run and not issued.
  bool issuesKernels() const {
    return hasQueues_ && !configuration_.timesKernels && !extensions_.profiler;
  }
  const Configuration& configuration() const { return configuration_; }
  Memory& memory() { return memory_; }
  Scheduler& scheduler() { return scheduler_; }
  Extensions& extensions() { return extensions_; }
  const std::shared_ptr<Stream>& legacyStream() const { return legacyStream_; }
  DeviceHeap& heap() { return heap_; }
  Preferences& preferences() { return preferences_; }

  // Success, or the first failure of a kernel since the last reset.
  Status fault() const { return fault_; }
  void requireHealthy() const {
    if (const Status status = fault(); status != Status::Success) throw Refusal(status);
  }
  // Only the first failure counts, and only its message is reported.
  void fail(Status status, const std::string& message);
  void clearFault() { fault_ = Status::Success; }
  // Work for a stream: skipped after a fault, and turning any exception into one.
  template <class Work>
  Operation operation(Work work);

  void print(std::string_view text) override { scheduler_.print(text); }
  bool isAllocated(Address address, std::uint64_t bytes) const override;
  void noteFault(const std::string& kernel, const Fault& fault) override;

  // Waits for all streams, and then requires health.
  void synchronize();
  void reset();

  // Loads the program, the first time.
  std::shared_ptr<Module> module(const std::shared_ptr<Program>& program);
  // The kernel keeps its module loaded.
  std::shared_ptr<LoadedKernel> kernel(const std::shared_ptr<Program>& program,
                                       const std::string& name);
  void unload(const Program& program);

  Address allocate(std::uint64_t bytes, MemoryKind kind, unsigned flags = 0, bool isPooled = false);
  // The memory stays in place until the stream gets here.
  void freeInStream(Address address, const std::shared_ptr<Stream>& stream,
                    MemoryKind kind = MemoryKind::Device);

 private:
  std::unique_ptr<DeviceQueue> createQueue(int priority);
  void settle();

  const int ordinal_;
  const Configuration& configuration_;
  Memory& memory_;
  Scheduler& scheduler_;
  Extensions& extensions_;
  const std::unique_ptr<Device> device_;
  const bool hasQueues_;
  const std::shared_ptr<Stream> legacyStream_;
  Preferences preferences_;
  DeviceHeap heap_{memory_, ordinal_, preferences_.heapBytes};
  std::atomic<Status> fault_ = Status::Success;
  std::atomic<std::uint64_t> bytesAwaitingFree_ = 0;
  std::atomic<std::uint64_t> allocations_ = 0;

  std::mutex modulesMutex_;
  std::map<const Program*, std::shared_ptr<Module>> modules_;
};

template <class Work>
Operation Context::operation(Work work) {
  return {.work = [this, guarded = std::move(work)] {
    if (fault() != Status::Success) return;
    try {
      guarded();
    } catch (const Refusal& refusal) {
      const bool isOfDriver = driverCodeOf(refusal.status()).has_value();
      fail(isOfDriver ? refusal.status() : Status::KernelFailed, refusal.what());
    } catch (const std::exception& error) {
      fail(Status::KernelFailed, error.what());
    }
  }};
}

}  // namespace ocelot::executive
