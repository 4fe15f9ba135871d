// Every allocation of a runtime, on all its devices: they share one address space with the host.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <mutex>
#include <optional>

#include "executive/arena.h"

namespace ocelot::executive {

enum class MemoryKind {
  Device,
  Heap,  // From a kernel's malloc.
  Managed,
  Pinned,
  Registered,  // The program's own memory, which it has told us about.
};

struct Allocation {
  Address address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  int device = 0;
  unsigned flags = 0;        // The front door's own.
  bool isVariable = false;   // It has an owner, such as a module, so the program cannot free it.
  std::uint64_t serial = 0;  // Tells apart the allocations that have had one address.
  bool isMapping = false;    // It comes with its address, from virtual_memory.h.
  bool isPooled = false;     // Allocated in stream order, so it is likely to come and go often.
  bool isBorrowed = false;   // A variable that comes with an address, and that its device frees.

  bool isHostVisible() const { return kind != MemoryKind::Device && kind != MemoryKind::Heap; }
  bool holds(Address first, std::uint64_t count = 1) const {
    return count <= bytes && first - address <= bytes - count;
  }
};

// For a device whose memory is not the host's. Thread-safe; throws a Refusal.
class DeviceMemory {
 public:
  // Of any kind but the heap. Registered memory keeps its address.
  virtual Address allocate(const Allocation& request, std::uint64_t alignment) = 0;
  // Where kernels find it, which for registered memory may be elsewhere.
  virtual Address deviceAddressOf(const Allocation& allocation) { return allocation.address; }
  // Does not throw.
  virtual void release(const Allocation& allocation) = 0;
  virtual std::uint64_t availableBytes() = 0;
  // What the device has at an address that the runtime did not give out, such as a variable whose
  // address came from a kernel. Does not throw.
  virtual std::optional<Allocation> locate(Address address) = 0;

 protected:
  ~DeviceMemory() = default;
};

// Thread-safe. Methods throw a Refusal for what a GPU would refuse.
class Memory {
 public:
  void addDevice(int device, std::uint64_t capacity, RuntimeObserver* observer = nullptr);
  // For one with memory of its own.
  void addDevice(int ordinal, Device& device);
  // For one that is distant, after the first of those.
  void addDistant(int ordinal, Device& device);
  std::uint64_t availableBytes(int device) const;
  void trim(int device);

  // Gives the request its address. Registered memory comes with one.
  Allocation add(Allocation request, std::uint64_t alignment = 1);
  // Freeing has two steps, because a stream frees later than the call that asks for it.
  Allocation retire(Address address, std::initializer_list<MemoryKind> kinds);
  void release(const Allocation& retired);
  void freeVariable(const Allocation& variable);
  // All that the program allocated on the device. Where that has its own modules, which a reset
  // ends, the variables go too.
  void freeAll(int device);

  std::vector<Allocation> all() const;
  // The allocation that holds the address.
  std::optional<Allocation> find(Address address) const;
  // What kernels must use for an address of the allocation.
  Address deviceAddressOf(const Allocation& allocation, Address address) const;
  // The device that has the address in memory of its own or at a distance, or null.
  Device* keeperOf(Address address) const;
  // The kind of a range, or empty for pageable host memory. Refuses a range that overruns its
  // allocation or lies in freed memory.
  std::optional<MemoryKind> classify(Address address, std::uint64_t bytes) const;
  // Like classify, for one side of a copy or a fill.
  bool isPageable(Address address, std::uint64_t bytes, bool mustBeAllocated) const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  DeviceMemory* ownMemoryOf(int device) const;
  Arena& arenaOf(const Allocation& allocation);
  Address place(Lock& lock, const Allocation& request, std::uint64_t alignment);
  std::optional<Allocation> find(Lock& lock, Address address) const;
  const Allocation* holder(Address address) const;
  bool isInArena(Address address) const;
  void release(Lock& lock, const Allocation& allocation);

  mutable std::mutex mutex_;
  RuntimeObserver* observer_ = nullptr;
  std::map<int, Arena>
      arenas_;  // By ordinal. A distant device has another at the ordinal's complement.
  std::map<int, Device*> keepers_;  // The devices without an arena.
  std::map<int, Device*> distants_;
  std::map<Address, Allocation> allocations_;
  std::uint64_t lastSerial_ = 0;
};

// The memory of a module's variables, freed with this object.
class VariableStorage {
 public:
  VariableStorage(Memory& memory, const Allocation& request, std::uint64_t alignment)
      : memory_(memory), allocation_(memory.add(request, alignment)) {}
  ~VariableStorage() { memory_.freeVariable(allocation_); }
  VariableStorage(const VariableStorage&) = delete;
  VariableStorage& operator=(const VariableStorage&) = delete;

  Address address() const { return allocation_.address; }

 private:
  Memory& memory_;
  Allocation allocation_;
};

}  // namespace ocelot::executive
