#include "executive/fixed_pages.h"

#include <sys/mman.h>

#include "executive/arena.h"

namespace ocelot::executive {
namespace {

constexpr std::uint64_t kSmallPageBytes = 4096;
constexpr Address kEndOfAddresses = Address{1} << 47;

// Registered memory lies among a process's own.
std::uint64_t pageBytesAt(Address address) {
  return address / Arena::kBase == 1 ? Arena::kPageBytes : kSmallPageBytes;
}

Address pageOf(Address address) { return address - address % pageBytesAt(address); }

}  // namespace

FixedPages::~FixedPages() {
  for (const auto& [page, users] : users_) munmap(reinterpret_cast<void*>(page), pageBytesAt(page));
}

bool FixedPages::add(Address address, std::uint64_t bytes) {
  if (address >= kEndOfAddresses || bytes > kEndOfAddresses - address) return false;
  const Address first = pageOf(address);
  for (Address page = first; page < address + bytes; page += pageBytesAt(page)) {
    void* const start = reinterpret_cast<void*>(page);
    if (!users_.contains(page)) {
      if (mmap(start, pageBytesAt(page), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
               0) == MAP_FAILED) {
        remove(first, page - first);
        return false;
      }
      if (pageBytesAt(page) == Arena::kPageBytes) madvise(start, Arena::kPageBytes, MADV_HUGEPAGE);
    }
    ++users_[page];
  }
  return true;
}

void FixedPages::remove(Address address, std::uint64_t bytes) {
  for (Address page = pageOf(address); page < address + bytes; page += pageBytesAt(page)) {
    if (--users_.at(page) != 0) continue;
    users_.erase(page);
    munmap(reinterpret_cast<void*>(page), pageBytesAt(page));
  }
}

}  // namespace ocelot::executive
