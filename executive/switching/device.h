// A device that passes all on to another, and can change which between launches. Addresses,
// variables and textures belong to the runtime, so only kernels and the bytes of memory have to
// move.
#pragma once

#include <set>
#include <shared_mutex>

#include "executive/distant.h"
#include "executive/switching/balancer.h"

namespace ocelot::executive {

class SwitchingDevice final : public Device, Distant {
 public:
  using Opener = std::function<std::unique_ptr<Device>(const std::string& name)>;

  // `first` is the open device of that name.
  SwitchingDevice(const std::string& name, std::unique_ptr<Device> first, Opener opener,
                  const Configuration& configuration);

  std::string currentName() const { return current_.load()->first; }
  // Waits for running kernels. Throws an Error, and changes nothing, if the program cannot move.
  void moveTo(const std::string& name);

  const DeviceProperties& properties() const override { return current().properties(); }
  std::unique_ptr<Kernel> load(KernelImage image) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  bool copyRows(const Place& to, const Place& from, const Extent& extent) override;
  void fill(void* to, std::uint8_t value, std::size_t bytes) override;
  bool keepsTallies() const override { return keepsTallies_; }
  Distant* distant() override { return mayBeDistant_ ? this : nullptr; }

 private:
  class MovingKernel;
  using Devices = std::map<std::string, std::unique_ptr<Device>>;

  Device& current() const { return *current_.load()->second; }
  void map(const Allocation& allocation) override;
  void unmap(const Allocation& allocation) override;
  void settle() override;

  // With the exclusive lock.
  void move(const std::string& name);
  void moveMemory(Device& from, Device& to);
  void balance();

  const Opener opener_;
  const bool mayBeDistant_;
  const bool keepsTallies_;
  Devices devices_;  // All that have been opened.
  std::atomic<const Devices::value_type*> current_;
  std::shared_mutex moveMutex_;  // Shared by whatever uses the current device.

  std::mutex kernelsMutex_;
  std::set<MovingKernel*> kernels_;

  std::mutex allocationsMutex_;
  std::map<Address, Allocation> allocations_;  // Only if it may be distant.

  std::vector<std::string> balanced_;  // Empty without balancing.
  std::atomic<bool> hasWaitingKernel_ = false;
  std::mutex balancerMutex_;
  Balancer balancer_;
};

}  // namespace ocelot::executive
