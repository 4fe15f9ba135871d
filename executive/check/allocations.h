// The program's allocations, living and freed.
#pragma once

#include <deque>
#include <map>

#include "executive/check/host_stack.h"
#include "executive/check/shadow.h"
#include "executive/memory.h"

namespace ocelot::check {

struct Region {
  executive::Allocation allocation;
  const HostStack* allocatedAt = nullptr;  // Null in the heap of kernels, like the next.
  const HostStack* freedAt = nullptr;
  std::shared_ptr<Shadow> shadow;  // Null once it is freed.
  // By the host, or by kernels that are not checked. Its pages then do not say what is initialized.
  bool isWrittenUnseen = false;
  bool isPoisoned = false;

  bool isFreed() const { return shadow == nullptr; }
  bool holds(Address address, std::uint64_t bytes) const {
    return allocation.holds(address, bytes);
  }
  bool isHostVisible() const { return allocation.isHostVisible(); }
  // Such a region starts out filled with a pattern. Returns the bits of a value that still has it.
  std::uint64_t poisonedBits(Address address, unsigned bytes) const;

  // Where it was allocated, and where freed.
  void addNotes(Finding& finding) const;
};

// As in "8 bytes past the end of". The access need not lie outside.
std::string describeOffset(Address address, std::uint64_t bytes, Address start, std::uint64_t size);

// Thread-safe.
class Allocations {
 public:
  Allocations(bool poisons, bool seesAllKernels)
      : poisons_(poisons), seesAllKernels_(seesAllKernels) {}

  void add(const executive::Allocation& allocation);
  void retire(Address address);
  void release(Address address);

  // The region that holds the address, or else the nearest if the address is among device memory.
  std::optional<Region> find(Address address) const;
  std::vector<Region> living() const;
  // Changes whenever something is freed.
  std::uint64_t generation() const { return generation_.load(std::memory_order_relaxed); }

 private:
  const bool poisons_;
  const bool seesAllKernels_;
  mutable std::mutex mutex_;
  std::map<Address, Region> regions_;  // By revealed address, so that neighbours are neighbours.
  std::deque<Address> freed_;
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace ocelot::check
