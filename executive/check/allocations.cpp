#include "executive/check/allocations.h"

#include <fmt/format.h>

#include "ocelot/bits.h"

namespace ocelot::check {
namespace {

using executive::MemoryKind;
using executive::reveal;

constexpr std::size_t kFreedRegionsKept = 1 << 16;
// Poison makes the system supply every page, which a larger allocation may not expect.
constexpr std::uint64_t kMaxPoisonedBytes = 256 << 20;
constexpr std::uint64_t kNeighbourhoodBytes = 1 << 30;
constexpr unsigned kWordBytes = 4;

// It depends on the address, so that poison which the host has moved counts as written.
std::uint32_t poisonAt(Address word) {
  return static_cast<std::uint32_t>(word * 0x9e37'79b9'7f4a'7c15 >> 32) | 0x7f80'8080;
}

bool hasPoison(Address word) {
  return *reinterpret_cast<const std::uint32_t*>(word) == poisonAt(word);
}

// The last word has a neighbour too, unless that might lie on a page that the arena keeps shut.
Address poisonEndOf(const executive::Allocation& allocation) {
  const Address end = alignUp(allocation.address + allocation.bytes, kWordBytes);
  return end % executive::Arena::kPageBytes == 0 ? end : end + kWordBytes;
}

std::string_view nameOf(const executive::Allocation& allocation) {
  switch (allocation.kind) {
    case MemoryKind::Device:
    case MemoryKind::Heap: return "device";
    case MemoryKind::Managed: return "managed";
    case MemoryKind::Pinned: return "pinned";
    default: return "registered";
  }
}

}  // namespace

// One word of honest data may equal its poison, but hardly two in a row.
std::uint64_t Region::poisonedBits(Address address, unsigned bytes) const {
  std::uint64_t bits = 0;
  for (unsigned i = 0; i < bytes; i += kWordBytes) {
    const Address word = (address + i) / kWordBytes * kWordBytes;
    if (holds(word, kWordBytes) && hasPoison(word) &&
        ((word + kWordBytes < poisonEndOf(allocation) && hasPoison(word + kWordBytes)) ||
         (word != allocation.address && hasPoison(word - kWordBytes))))
      bits |= lowBits(8 * std::min(bytes, kWordBytes)) << 8 * i;
  }
  return bits;
}

void Region::addNotes(Finding& finding) const {
  const std::string text = fmt::format("{} bytes of {} memory at {:#x}", allocation.bytes,
                                       nameOf(allocation), allocation.address);
  if (allocation.isVariable || allocatedAt == nullptr) {
    finding.notes.push_back(
        {"allocation", text + (allocation.isVariable ? ", which the runtime owns"
                                                     : ", from malloc in a kernel")});
    return;
  }
  finding.notes.push_back(
      {.role = "allocation", .text = text + ", allocated", .frames = allocatedAt->frames()});
  if (freedAt != nullptr)
    finding.notes.push_back({.role = "free", .text = "and freed", .frames = freedAt->frames()});
}

std::string describeOffset(Address address, std::uint64_t bytes, Address start,
                           std::uint64_t size) {
  if (address < start) return fmt::format("{} bytes before the start of", start - address);
  if (address - start >= size)
    return fmt::format("{} bytes past the end of", address - start - size);
  if (bytes > size - (address - start))
    return fmt::format("reaching {} bytes past the end of", bytes - (size - (address - start)));
  return fmt::format("{} bytes into", address - start);
}

void Allocations::add(const executive::Allocation& allocation) {
  const bool isUnseen = allocation.isHostVisible() || !seesAllKernels_;
  const Region region{
      .allocation = allocation,
      .allocatedAt = allocation.kind == MemoryKind::Heap ? nullptr : HostStack::ofThisThread(),
      .shadow = std::make_shared<Shadow>(allocation.address, allocation.bytes,
                                         isUnseen || allocation.isVariable),
      .isWrittenUnseen = isUnseen,
      .isPoisoned = poisons_ && isUnseen && allocation.kind != MemoryKind::Registered &&
                    !allocation.isVariable && allocation.bytes <= kMaxPoisonedBytes};
  const Address start = reveal(allocation.address);
  for (Address word = start; region.isPoisoned && word < poisonEndOf(allocation);
       word += kWordBytes)
    *reinterpret_cast<std::uint32_t*>(word) = poisonAt(word);

  const std::lock_guard lock(mutex_);
  auto first = regions_.lower_bound(start);
  if (first != regions_.begin()) {
    const auto& [below, neighbour] = *std::prev(first);
    if (below + neighbour.allocation.bytes > start) --first;
  }
  regions_.erase(first, regions_.lower_bound(start + allocation.bytes));
  regions_.emplace(start, region);
}

void Allocations::retire(Address address) {
  const HostStack* caller = HostStack::ofThisThread();
  const std::lock_guard lock(mutex_);
  regions_.at(reveal(address)).freedAt = caller;
}

void Allocations::release(Address address) {
  const std::lock_guard lock(mutex_);
  regions_.at(reveal(address)).shadow.reset();
  ++generation_;
  freed_.push_back(reveal(address));
  if (freed_.size() <= kFreedRegionsKept) return;
  const auto oldest = regions_.find(freed_.front());
  if (oldest != regions_.end() && oldest->second.isFreed()) regions_.erase(oldest);
  freed_.pop_front();
}

std::optional<Region> Allocations::find(Address address) const {
  const std::lock_guard lock(mutex_);
  const Region* nearest = nullptr;
  std::uint64_t least = kNeighbourhoodBytes;
  const auto consider = [&](const Region& region) {
    const Address start = region.allocation.address;
    const Address last = start + region.allocation.bytes - 1;
    const std::uint64_t distance =
        address < start ? start - address : address - std::min(address, last);
    // Beside registered memory lies the rest of the host's.
    const bool isHosts =
        region.allocation.kind == MemoryKind::Registered && distance >= Page::kBytes;
    if (distance >= least || isHosts) return;
    nearest = &region;
    least = distance;
  };
  const auto above = regions_.upper_bound(reveal(address));
  if (above != regions_.begin()) consider(std::prev(above)->second);
  if (above != regions_.end()) consider(above->second);
  return nearest != nullptr ? std::optional(*nearest) : std::nullopt;
}

std::vector<Region> Allocations::living() const {
  const std::lock_guard lock(mutex_);
  std::vector<Region> found;
  for (const auto& [start, region] : regions_)
    if (!region.isFreed()) found.push_back(region);
  return found;
}

}  // namespace ocelot::check
