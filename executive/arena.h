// One device's slice of the address space, and the allocator inside it.
//
// Slices start at a fixed base, far from the host's heap and libraries, so that a run hands out the
// same addresses every time. Memory is made accessible a huge page at a time; the rest of the slice
// faults. Freed pages are kept for reuse up to a limit, since touching a new page is what costs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "executive/device.h"

namespace ocelot::executive {

// Not thread-safe.
class Arena {
 public:
  static constexpr Address kBase = Address{1} << 45;
  static constexpr std::uint64_t kSliceBytes = std::uint64_t{1} << 40;
  static constexpr std::uint64_t kPageBytes = 2 << 20;

  // Takes the first free slice from number `slice` on. A guarded arena leaves room around each
  // allocation, and uses freed addresses again as late as it can.
  Arena(unsigned slice, std::uint64_t capacity, bool isGuarded = false);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Empty past the capacity. The alignment is a power of two.
  std::optional<Address> allocate(std::uint64_t bytes, std::uint64_t alignment);
  // `bytes` is what was asked of allocate.
  void release(Address address, std::uint64_t bytes);
  // Gives all unused pages back to the system.
  void trim();

  bool contains(Address address) const { return address - start_ < pages_.size() * kPageBytes; }
  std::uint64_t usedBytes() const { return usedBytes_; }
  std::uint64_t availableBytes() const { return capacity_ - usedBytes_; }

 private:
  struct Page {
    std::uint32_t allocations = 0;
    bool accessible = false;
  };

  // The gap to allocate from, and the lowest address to use in it.
  std::optional<std::pair<Address, Address>> findRoom(std::uint64_t bytes) const;
  void addGap(Address address, std::uint64_t bytes);
  void removeGap(Address address, std::uint64_t bytes);
  std::size_t pageOf(Address address) const { return (address - start_) / kPageBytes; }
  bool occupyPages(std::size_t first, std::size_t last);
  void discardIdlePages(std::size_t first, std::size_t last);

  const bool isGuarded_;
  Address start_ = 0;
  Address latestEnd_ = 0;
  std::uint64_t capacity_;
  std::uint64_t usedBytes_ = 0;
  std::uint64_t idlePages_ = 0;  // Accessible, and in no allocation.
  std::vector<Page> pages_;
  std::map<Address, std::uint64_t> gaps_;
  std::set<std::pair<std::uint64_t, Address>> gapsBySize_;
};

// Where the bytes at a device address lie. In a guarded arena the program gets addresses with this
// bit set, where nothing is mapped, so that the host faults if it uses one.
inline constexpr Address kHiddenBit = Arena::kSliceBytes / 2;

inline bool isHidden(Address address) {
  return address / Arena::kBase == 1 && (address & kHiddenBit) != 0;
}

inline Address reveal(Address address) {
  return isHidden(address) ? address - kHiddenBit : address;
}

template <class T>
T* reveal(T* pointer) {
  return reinterpret_cast<T*>(reveal(reinterpret_cast<Address>(pointer)));
}

}  // namespace ocelot::executive
