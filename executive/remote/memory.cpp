#include "executive/remote/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "executive/remote/encoding.h"
#include "executive/status.h"

namespace ocelot::remote {
namespace {

using executive::Allocation;
using executive::MemoryKind;

// Up to this size, data goes into the batch.
constexpr std::size_t kMaxInlineBytes = 256 << 10;

template <class Map>
auto atOrBelow(Map& map, Address address) {
  const auto above = map.upper_bound(address);
  return above == map.begin() ? nullptr : &std::prev(above)->second;
}

Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace

void Memory::map(const Allocation& allocation) {
  require(allocation.bytes <= connection_.properties().memoryBytes - usedBytes_,
          executive::Status::OutOfMemory);
  usedBytes_ += allocation.bytes;
  if (allocation.isHostVisible()) {
    const std::span host(reinterpret_cast<std::byte*>(allocation.address), allocation.bytes);
    const std::lock_guard lock(mirrorsMutex_);
    mirrors_.emplace(allocation.address, Mirrored{allocation, {host, allocation.address}});
    hasMirrors_ = true;
    return;
  }
  const std::lock_guard lock(distantMutex_);
  distant_.emplace(allocation.address, allocation);
  wire::Command command;
  encode(allocation.address, allocation.bytes, *command.mutable_map());
  connection_.post(std::move(command));
}

void Memory::unmap(const Allocation& allocation) {
  if (allocation.isHostVisible()) {
    const std::lock_guard lock(mirrorsMutex_);
    const auto removed = mirrors_.extract(allocation.address);
    hasMirrors_ = !mirrors_.empty();
    if (!removed) return;
    usedBytes_ -= allocation.bytes;
    if (!removed.mapped().isMapped) return;
  } else {
    const std::lock_guard lock(distantMutex_);
    if (distant_.erase(allocation.address) == 0) return;
    usedBytes_ -= allocation.bytes;
  }
  wire::Command command;
  encode(allocation.address, allocation.bytes, *command.mutable_unmap());
  connection_.post(std::move(command));
}

bool Memory::isDistant(const void* pointer) const {
  const std::lock_guard lock(distantMutex_);
  const Allocation* below = atOrBelow(distant_, addressOf(pointer));
  return below != nullptr && below->holds(addressOf(pointer));
}

void Memory::write(Address to, std::span<const std::byte> bytes) {
  wire::Command command;
  encode(to, bytes.size(), *command.mutable_write()->mutable_range());
  if (bytes.size() > kMaxInlineBytes) {
    connection_.call(std::move(command), {.sent = bytes});
    return;
  }
  command.mutable_write()->set_data(bytes.data(), bytes.size());
  connection_.postData(std::move(command), bytes.size());
}

void Memory::read(std::span<std::byte> bytes, Address from) {
  wire::Command command;
  encode(from, bytes.size(), *command.mutable_read());
  connection_.call(std::move(command), {.received = bytes});
}

void Memory::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const bool isToDistant = isDistant(to);
  const bool isFromDistant = isDistant(from);
  if (isToDistant && isFromDistant) {
    wire::Command command;
    encode(addressOf(to), bytes, *command.mutable_copy()->mutable_to());
    command.mutable_copy()->set_from(addressOf(from));
    connection_.postData(std::move(command), 0);
  } else if (isToDistant) {
    write(addressOf(to), {static_cast<const std::byte*>(from), bytes});
  } else if (isFromDistant) {
    read({static_cast<std::byte*>(to), bytes}, addressOf(from));
  } else {
    std::memmove(to, from, bytes);
  }
}

bool Memory::readRows(const executive::Place& to, const executive::Place& from,
                      const executive::Extent& extent) {
  constexpr std::uint64_t kMaxGapBytes = 64 << 10;  // Sent in about the time of a round trip.
  constexpr std::uint64_t kPieceBytes = 4 << 20;
  if (!isDistant(reinterpret_cast<void*>(from.address)) ||
      isDistant(reinterpret_cast<void*>(to.address)) ||
      from.rowPitch - extent.rowBytes > kMaxGapBytes)
    return false;
  std::vector<std::byte> piece;
  for (std::uint64_t row = 0; row < extent.rows;) {
    const std::uint64_t rows = std::min(extent.rows - row, kPieceBytes / from.rowPitch + 1);
    piece.resize((rows - 1) * from.rowPitch + extent.rowBytes);
    read(piece, from.address + row * from.rowPitch);
    for (std::uint64_t i = 0; i < rows; ++i, ++row)
      std::memcpy(reinterpret_cast<void*>(to.address + row * to.rowPitch),
                  &piece[i * from.rowPitch], extent.rowBytes);
  }
  return true;
}

void Memory::fill(void* to, std::uint8_t value, std::size_t bytes) {
  if (!isDistant(to)) {
    std::memset(to, value, bytes);
    return;
  }
  wire::Command command;
  encode(addressOf(to), bytes, *command.mutable_fill()->mutable_range());
  command.mutable_fill()->set_value(value);
  connection_.postData(std::move(command), 0);
}

// A pointer may be well outside what it is for. But device memory lies further off than that.
bool Memory::mayReachMirrors(std::span<const Address> words) const {
  constexpr std::uint64_t kNear = executive::Arena::kSliceBytes / 2;
  const auto isNear = [&](Address word) {
    const auto next = mirrors_.lower_bound(word - std::min(word, kNear));
    return next != mirrors_.end() && next->first - std::min(next->first, word) <= kNear;
  };
  const std::lock_guard lock(mirrorsMutex_);
  return std::ranges::any_of(words, isNear);
}

bool Memory::pointsToPinned(std::span<const Address> words) const {
  const std::lock_guard lock(mirrorsMutex_);
  return std::ranges::any_of(words, [&](Address word) {
    const Mirrored* below = atOrBelow(mirrors_, word);
    return below != nullptr && below->allocation.holds(word) &&
           below->allocation.kind != MemoryKind::Managed;
  });
}

void Memory::sendMirrors(wire::Launch& launch, bool includesPinned) {
  const std::lock_guard lock(mirrorsMutex_);
  for (auto& [address, each] : mirrors_) {
    if (!includesPinned && each.allocation.kind != MemoryKind::Managed) continue;
    if (const Address offset = address % getpagesize();
        msync(reinterpret_cast<void*>(address - offset), offset + each.allocation.bytes,
              MS_ASYNC) != 0)
      throw Error(ErrorKind::Unsupported,
                  fmt::format("the memory at {:#x} was freed without cudaHostUnregister, and a "
                              "remote device needs it",
                              address));
    encode(address, each.allocation.bytes, *launch.add_watched());
    if (!std::exchange(each.isMapped, true)) {
      wire::Command command;
      encode(address, each.allocation.bytes, *command.mutable_map());
      connection_.post(std::move(command));
    }
    each.mirror.send(std::bind_front(&Memory::write, this));
  }
}

std::optional<Address> Memory::fetchMirrors(const wire::Reply& reply, bool hadAtomics) {
  const std::lock_guard lock(mirrorsMutex_);
  for (const wire::Range& range : reply.changed()) {
    Mirrored* below = atOrBelow(mirrors_, range.address());
    if (below == nullptr || !below->isMapped ||
        !below->allocation.holds(range.address(), range.bytes()))
      continue;
    const auto fetch = std::bind_front(&Memory::read, this);
    if (const std::byte* contested = below->mirror.fetch(
            fetch, hadAtomics, range.address() - below->allocation.address, range.bytes()))
      return addressOf(contested);
  }
  return std::nullopt;
}

}  // namespace ocelot::remote
