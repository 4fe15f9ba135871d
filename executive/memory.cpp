#include "executive/memory.h"

#include <algorithm>
#include <ranges>

#include "executive/distant.h"
#include "executive/observer.h"
#include "executive/status.h"

namespace ocelot::executive {
namespace {

constexpr int kFirstHostSlice = 16;

}  // namespace

void Memory::addDevice(int device, std::uint64_t capacity, RuntimeObserver* observer) {
  const std::lock_guard lock(mutex_);
  arenas_.try_emplace(device, device, capacity, observer != nullptr);
  if (observer != nullptr) observer_ = observer;
}

void Memory::addDevice(int ordinal, Device& device) {
  const std::lock_guard lock(mutex_);
  keepers_[ordinal] = &device;
}

void Memory::addDistant(int ordinal, Device& device) {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, allocation] : allocations_)
    if (allocation.isHostVisible()) device.distant()->map(allocation);
  arenas_.try_emplace(~ordinal, kFirstHostSlice + ordinal % kFirstHostSlice,
                      device.properties().memoryBytes);
  distants_[ordinal] = &device;
}

// A distant device tells by a kernel's pointers whether it may use what the host can see.
Arena& Memory::arenaOf(const Allocation& allocation) {
  const bool isApart = allocation.isHostVisible() && distants_.contains(allocation.device);
  return arenas_.at(isApart ? ~allocation.device : allocation.device);
}

DeviceMemory* Memory::ownMemoryOf(int device) const {
  const auto found = keepers_.find(device);
  return found != keepers_.end() ? found->second->ownMemory() : nullptr;
}

std::uint64_t Memory::availableBytes(int device) const {
  const std::lock_guard lock(mutex_);
  DeviceMemory* own = ownMemoryOf(device);
  if (own != nullptr) return own->availableBytes();
  const Arena& arena = arenas_.at(device);
  if (!distants_.contains(device)) return arena.availableBytes();
  // After a switch the device has another size than its arena.
  const std::uint64_t size = distants_.at(device)->properties().memoryBytes;
  const std::uint64_t used = arena.usedBytes() + arenas_.at(~device).usedBytes();
  return std::min(arena.availableBytes(), size - std::min(size, used));
}

void Memory::trim(int device) {
  const std::lock_guard lock(mutex_);
  if (ownMemoryOf(device) == nullptr) arenas_.at(device).trim();
}

Address Memory::place(Lock& lock, const Allocation& request, std::uint64_t alignment) {
  if (request.isBorrowed || request.isMapping) return request.address;
  if (DeviceMemory* own = ownMemoryOf(request.device)) {
    lock.unlock();  // A driver may wait for its kernels, and they for another thread.
    const Address address = own->allocate(request, alignment);
    lock.lock();
    return address;
  }
  if (request.kind == MemoryKind::Registered) return request.address;
  const auto address = arenaOf(request).allocate(request.bytes, alignment);
  if (!address) throw Refusal(Status::OutOfMemory);
  const bool hides =
      observer_ != nullptr && observer_->hidesAddresses() && request.kind == MemoryKind::Device;
  return *address + (hides ? kHiddenBit : 0);
}

Allocation Memory::add(Allocation request, std::uint64_t alignment) {
  require(request.bytes != 0);
  Lock lock(mutex_);
  if (request.kind == MemoryKind::Registered || request.isMapping) {
    require(request.address != 0 && request.bytes <= ~request.address &&
            !isInArena(request.address));
    const auto next = allocations_.lower_bound(request.address);
    require(holder(request.address) == nullptr &&
                (next == allocations_.end() || next->first - request.address >= request.bytes),
            Status::AlreadyRegistered);
  }
  request.address = place(lock, request, alignment);
  request.serial = ++lastSerial_;
  try {
    for (const auto& [ordinal, device] : distants_)
      if (ordinal == request.device || request.isHostVisible()) device->distant()->map(request);
  } catch (const Refusal&) {
    release(lock, request);
    throw;
  }
  allocations_.emplace(request.address, request);
  if (observer_ != nullptr) observer_->allocated(request);
  return request;
}

Allocation Memory::retire(Address address, std::initializer_list<MemoryKind> kinds) {
  const auto isWanted = [&](MemoryKind kind) { return std::ranges::count(kinds, kind) != 0; };
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || !isWanted(found->second.kind) || found->second.isVariable) {
    if (observer_ != nullptr) observer_->refusedFree(address);
    throw Refusal(isWanted(MemoryKind::Registered) ? Status::NotRegistered : Status::InvalidValue);
  }
  if (observer_ != nullptr) observer_->retired(found->second);
  return allocations_.extract(found).mapped();
}

void Memory::release(const Allocation& retired) {
  Lock lock(mutex_);
  release(lock, retired);
}

void Memory::freeVariable(const Allocation& variable) {
  Lock lock(mutex_);
  const auto found = allocations_.find(variable.address);
  if (found == allocations_.end() || found->second.serial != variable.serial) return;
  allocations_.erase(found);
  release(lock, variable);
}

void Memory::freeAll(int device) {
  Lock lock(mutex_);
  const auto keeper = keepers_.find(device);
  const bool keepsVariables = keeper == keepers_.end() || keeper->second->ownModules() == nullptr;
  std::vector<Allocation> freed;
  std::erase_if(allocations_, [&](const auto& entry) {
    if (entry.second.device != device || (entry.second.isVariable && keepsVariables)) return false;
    freed.push_back(entry.second);
    return true;
  });
  for (const Allocation& allocation : freed) release(lock, allocation);
}

Address Memory::deviceAddressOf(const Allocation& allocation, Address address) const {
  Lock lock(mutex_);
  DeviceMemory* own = ownMemoryOf(allocation.device);
  lock.unlock();
  return own != nullptr ? own->deviceAddressOf(allocation) + (address - allocation.address)
                        : address;
}

Device* Memory::keeperOf(Address address) const {
  Lock lock(mutex_);
  // By the arena, since a copy may still be under way when a stream is asked to free its memory.
  for (const auto& [ordinal, device] : distants_) {
    const Allocation* held = holder(address);
    if (held != nullptr ? held->device == ordinal && !held->isHostVisible()
                        : arenas_.at(ordinal).contains(address))
      return device;
  }
  const auto allocation = keepers_.empty() ? std::nullopt : find(lock, address);
  const auto found = allocation ? keepers_.find(allocation->device) : keepers_.end();
  return found != keepers_.end() ? found->second : nullptr;
}

std::vector<Allocation> Memory::all() const {
  const std::lock_guard lock(mutex_);
  const auto each = std::views::values(allocations_);
  return {each.begin(), each.end()};
}

std::optional<Allocation> Memory::find(Address address) const {
  Lock lock(mutex_);
  return find(lock, address);
}

std::optional<Allocation> Memory::find(Lock& lock, Address address) const {
  if (const Allocation* allocation = holder(address)) return *allocation;
  if (keepers_.empty() || isInArena(address)) return std::nullopt;
  for (const auto& [ordinal, keeper] : keepers_) {
    lock.unlock();
    std::optional<Allocation> located = keeper->ownMemory()->locate(address);
    lock.lock();
    if (!located) continue;
    located->device = ordinal;
    return located;
  }
  return std::nullopt;
}

std::optional<MemoryKind> Memory::classify(Address address, std::uint64_t bytes) const {
  Lock lock(mutex_);
  const std::optional<Allocation> found = find(lock, address);
  const Allocation* allocation = found ? &*found : nullptr;
  // A range may run on through mappings that lie end to end.
  for (const Allocation* part = allocation; part != nullptr;) {
    const Address end = part->address + part->bytes;
    if (bytes <= end - address) return allocation->kind;
    if (part->kind == MemoryKind::Registered) break;  // The rest is pageable.
    require(part->isMapping);
    part = holder(end);
    require(part != nullptr && part->isMapping);
  }
  require(address != 0 && bytes <= ~address && !isInArena(address));
  return std::nullopt;
}

bool Memory::isPageable(Address address, std::uint64_t bytes, bool mustBeAllocated) const try {
  const bool pageable = !classify(address, bytes);
  require(!pageable || !mustBeAllocated);
  return pageable;
} catch (const Refusal&) {
  const std::lock_guard lock(mutex_);
  if (observer_ != nullptr) observer_->refusedTransfer(address, bytes);
  throw;
}

const Allocation* Memory::holder(Address address) const {
  const auto above = allocations_.upper_bound(address);
  if (above == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(above)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

bool Memory::isInArena(Address address) const {
  return std::ranges::any_of(
      arenas_, [&](const auto& entry) { return entry.second.contains(reveal(address)); });
}

void Memory::release(Lock& lock, const Allocation& allocation) {
  if (observer_ != nullptr) observer_->released(allocation);
  for (const auto& [ordinal, device] : distants_) device->distant()->unmap(allocation);
  if (allocation.isBorrowed || allocation.isMapping) return;
  if (DeviceMemory* own = ownMemoryOf(allocation.device)) {
    lock.unlock();
    own->release(allocation);
    lock.lock();
  } else if (allocation.kind != MemoryKind::Registered) {
    arenaOf(allocation).release(reveal(allocation.address), allocation.bytes);
  }
}

}  // namespace ocelot::executive
