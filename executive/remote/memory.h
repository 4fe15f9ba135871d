// A client's allocations, as its worker has them. Device memory lies there alone. What the host can
// see as well is mirrored, and goes there and back around each launch that may use it.
#pragma once

#include <map>

#include "executive/box.h"
#include "executive/memory.h"
#include "executive/mirror.h"
#include "executive/remote/connection.h"

namespace ocelot::remote {

using executive::Address;

// Thread-safe.
class Memory {
 public:
  explicit Memory(Connection& connection) : connection_(connection) {}

  void map(const executive::Allocation& allocation);
  void unmap(const executive::Allocation& allocation);

  void copy(void* to, const void* from, std::size_t bytes);
  // Returns whether it was a copy to the host that gains from fewer reads.
  bool readRows(const executive::Place& to, const executive::Place& from,
                const executive::Extent& extent);
  void fill(void* to, std::uint8_t value, std::size_t bytes);

  bool hasMirrors() const { return hasMirrors_; }
  // By the words that a kernel gets, if it follows no others.
  bool mayReachMirrors(std::span<const Address> words) const;
  bool pointsToPinned(std::span<const Address> words) const;
  // Managed memory always goes, since kernels treat it as they do device memory.
  void sendMirrors(wire::Launch& launch, bool includesPinned);
  // Returns an address that the host has changed too.
  std::optional<Address> fetchMirrors(const wire::Reply& reply, bool hadAtomics);

 private:
  struct Mirrored {
    executive::Allocation allocation;
    executive::Mirror mirror;
    bool isMapped = false;
  };

  bool isDistant(const void* pointer) const;
  void write(Address to, std::span<const std::byte> bytes);
  void read(std::span<std::byte> bytes, Address from);

  Connection& connection_;
  std::atomic<std::uint64_t> usedBytes_ = 0;  // As the worker counts, once it has all mirrors.

  mutable std::mutex distantMutex_;
  std::map<Address, executive::Allocation> distant_;

  mutable std::mutex mirrorsMutex_;  // Held while they travel, so that none is freed meanwhile.
  std::map<Address, Mirrored> mirrors_;
  std::atomic<bool> hasMirrors_ = false;
};

}  // namespace ocelot::remote
