// Addresses come from an arena of the host, so none can be mistaken for the program's own, and the
// buffer holds the same range from the arena's start. It grows as that fills. Managed and pinned
// memory use the arena's pages on the host as well. Registered memory gets a second address.
#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

#include "executive/architecture.h"
#include "executive/mirror.h"
#include "executive/opencl/storage.h"
#include "executive/status.h"
#include "translator/il/opencl.h"

namespace ocelot::opencl {
namespace {

using executive::Allocation;
using executive::MemoryKind;
using executive::Place;

constexpr std::uint64_t kFirstBufferBytes = 16 << 20;
// For 32 KiB of parameters, and the addresses of a module's variables.
constexpr std::uint64_t kParameterBytes = 1 << 20;
// Later commands follow in order, so only the timing of events asks for a wait. A row needs none.
constexpr std::uint64_t kLeastAwaitedBytes = 64 << 10;

Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// A gap behind each allocation keeps a pointer to its end, or a whole number of its lengths away,
// from being the start of another. See mayUseMirrors.
std::uint64_t roomFor(const Allocation& allocation) {
  return allocation.bytes + executive::kAllocationAlignment;
}

class BufferStorage final : public Storage, public executive::DeviceMemory {
 public:
  explicit BufferStorage(Queue& queue)
      : queue_(queue),
        arena_(0, capacity()),
        origin_(arena_.allocate(kParameterBytes, 1).value_or(0)) {
    grow(kFirstBufferBytes);
  }

  DeviceMemory* ownMemory() override { return this; }
  std::uint64_t capacity() const override { return queue_.abilities().maxBufferBytes; }

  std::uint64_t availableBytes() override {
    const std::lock_guard lock(mutex_);
    return arena_.availableBytes();
  }

  Address allocate(const Allocation& request, std::uint64_t alignment) override {
    const auto commands = queue_.lock();
    const std::lock_guard lock(mutex_);
    // Registered memory keeps its place within a line, and so its alignment.
    const std::uint64_t lead = request.address % executive::kAllocationAlignment;
    const Address start = reserve(lead + roomFor(request), alignment) + lead;
    Allocation& placed = allocations_[start] = request;
    placed.address = start;
    if (request.kind == MemoryKind::Device) return start;
    const Address onHost = request.kind == MemoryKind::Registered ? request.address : start;
    mirrors_.try_emplace(start, std::span(reinterpret_cast<std::byte*>(onHost), request.bytes),
                         start - origin_);
    if (onHost != start) aliases_[onHost] = start;
    return onHost;
  }

  void release(const Allocation& allocation) override {
    const Address start = deviceAddressOf(allocation);
    const auto commands = queue_.lock();
    const std::lock_guard lock(mutex_);
    aliases_.erase(allocation.address);
    mirrors_.erase(start);
    allocations_.erase(start);
    const std::uint64_t lead = start % executive::kAllocationAlignment;
    arena_.release(start - lead, lead + roomFor(allocation));
  }

  Address deviceAddressOf(const Allocation& allocation) override {
    const std::lock_guard lock(mutex_);
    const auto alias = aliases_.find(allocation.address);
    return alias != aliases_.end() ? alias->second : allocation.address;
  }

  // The runtime knows all but the second addresses.
  std::optional<Allocation> locate(Address address) override {
    const std::lock_guard lock(mutex_);
    const Allocation* found = holderOf(address);
    if (found == nullptr || found->kind != MemoryKind::Registered) return std::nullopt;
    return Allocation{.address = found->address, .bytes = found->bytes, .isVariable = true};
  }

  bool reaches(Address address) const override {
    const std::lock_guard lock(mutex_);
    return arena_.contains(address);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    std::byte* target = onHost(addressOf(to));
    const std::byte* source = onHost(addressOf(from));
    if (target != nullptr && source != nullptr) {
      std::memmove(target, source, bytes);
      return;
    }
    const auto commands = queue_.lock();
    if (target != nullptr)
      queue_.read(target, buffer_.get(), addressOf(from) - origin_, bytes);
    else if (source != nullptr)
      queue_.write(buffer_.get(), addressOf(to) - origin_, source, bytes);
    else
      copyWithin(addressOf(to) - origin_, addressOf(from) - origin_, bytes);
  }

  bool copyRows(const Place& to, const Place& from, const executive::Extent& extent) override {
    std::byte* target = onHost(to.address);
    const std::byte* source = onHost(from.address);
    if ((target == nullptr) == (source == nullptr)) return false;
    const Place& inside = target == nullptr ? to : from;
    const Place& outside = target == nullptr ? from : to;
    const std::size_t offset = inside.address - origin_;
    const std::size_t start[] = {offset % inside.rowPitch, offset / inside.rowPitch, 0};
    const std::size_t zero[] = {0, 0, 0};
    const std::size_t size[] = {extent.rowBytes, extent.rows, 1};
    const auto commands = queue_.lock();
    const auto transfer = [&](auto function, auto* host) {
      return function(queue_.handle(), buffer_.get(), CL_TRUE, start, zero, size, inside.rowPitch,
                      0, outside.rowPitch, 0, host, 0, nullptr, nullptr) == CL_SUCCESS;
    };
    return target == nullptr ? transfer(cl().clEnqueueWriteBufferRect, source)
                             : transfer(cl().clEnqueueReadBufferRect, target);
  }

  void fill(void* to, std::uint8_t value, std::size_t bytes) override {
    if (std::byte* target = onHost(addressOf(to)); target != nullptr || bytes == 0) {
      std::fill_n(target, bytes, std::byte{value});
      return;
    }
    const auto commands = queue_.lock();
    check(cl().clEnqueueFillBuffer(queue_.handle(), buffer_.get(), &value, 1,
                                   addressOf(to) - origin_, bytes, 0, nullptr, nullptr),
          "fill memory");
    if (bytes >= kLeastAwaitedBytes) queue_.finish();
  }

  Address placeParameters(std::span<const std::uint64_t> words) override {
    executive::require(words.size_bytes() <= kParameterBytes);
    queue_.write(buffer_.get(), 0, words.data(), words.size_bytes());
    return origin_;
  }

  void beginLaunch(cl_kernel kernel, const Reach& reach) override {
    cl_mem buffer = buffer_.get();
    check(cl().clSetKernelArg(kernel, il::kMemoryArgument, sizeof(cl_mem),
                              static_cast<const void*>(&buffer)),
          "pass a buffer");
    check(cl().clSetKernelArg(kernel, il::kOriginArgument, sizeof origin_, &origin_),
          "pass an argument");
    usesMirrors_ = !mirrors_.empty() && mayUseMirrors(reach);
    hasAtomics_ = reach.hasAtomics;
    if (!usesMirrors_) return;
    for (auto& [address, mirror] : mirrors_)
      mirror.send([&](std::uint64_t to, std::span<const std::byte> bytes) {
        queue_.write(buffer, to, bytes.data(), bytes.size());
      });
  }

  std::optional<Address> endLaunch() override {
    if (!usesMirrors_) return std::nullopt;
    const auto read = [&](std::span<std::byte> bytes, std::uint64_t from) {
      queue_.read(bytes.data(), buffer_.get(), from, bytes.size());
    };
    for (auto& [address, mirror] : mirrors_)
      if (const std::byte* contested = mirror.fetch(read, hasAtomics_, 0, mirror.host().size()))
        return addressOf(contested);
    return std::nullopt;
  }

 private:
  const Allocation* holderOf(Address address) const {
    const auto above = allocations_.upper_bound(address);
    if (above == allocations_.begin()) return nullptr;
    const Allocation& allocation = std::prev(above)->second;
    return address - allocation.address < allocation.bytes ? &allocation : nullptr;
  }

  // Null for what is only in the buffer.
  std::byte* onHost(Address address) const {
    const std::lock_guard lock(mutex_);
    if (!arena_.contains(address)) return reinterpret_cast<std::byte*>(address);
    const Allocation* holder = holderOf(address);
    if (holder == nullptr || holder->kind == MemoryKind::Device) return nullptr;
    return &mirrors_.at(holder->address).host()[address - holder->address];
  }

  // Pinned memory is mostly for copies alone, and it would be slow to send it to every kernel. But
  // a pointer may be far outside what it is for, so only the start of device memory is harmless.
  bool mayUseMirrors(const Reach& reach) const {
    const auto isHarmless = [&](Address word) {
      const Allocation* holder = holderOf(word);
      if (holder == nullptr)
        return word == origin_ ||
               std::max(word, origin_) - std::min(word, origin_) > executive::Arena::kSliceBytes;
      return holder->kind == MemoryKind::Device && (word == holder->address || holder->isVariable);
    };
    const auto isManaged = [&](Address start) {
      return allocations_.at(start).kind == MemoryKind::Managed;
    };
    return reach.followsLoadedPointers || !std::ranges::all_of(reach.words, isHarmless) ||
           std::ranges::any_of(mirrors_ | std::views::keys, isManaged);
  }

  Address reserve(std::uint64_t bytes, std::uint64_t alignment) {
    const std::optional<Address> start = arena_.allocate(bytes, alignment);
    if (!start) throw executive::Refusal(executive::Status::OutOfMemory);
    // Kernels may read on to the end of a line, as they can on a GPU.
    const std::uint64_t end = alignUp(*start + bytes, executive::kAllocationAlignment) - origin_;
    try {
      executive::require(end <= capacity());
      if (end > bufferBytes_) grow(std::min(std::bit_ceil(end), capacity()));
    } catch (const std::exception&) {
      arena_.release(*start, bytes);
      throw executive::Refusal(executive::Status::OutOfMemory);
    }
    return *start;
  }

  void copyBetween(cl_mem to, std::size_t toOffset, cl_mem from, std::size_t fromOffset,
                   std::size_t bytes) const {
    check(cl().clEnqueueCopyBuffer(queue_.handle(), from, to, fromOffset, toOffset, bytes, 0,
                                   nullptr, nullptr),
          "copy on the device");
    if (bytes >= kLeastAwaitedBytes) queue_.finish();
  }

  void grow(std::uint64_t bytes) {
    Owned<cl_mem> larger = queue_.createBuffer(bytes);
    if (buffer_) {
      const Allocation last = allocations_.empty() ? Allocation{origin_, kParameterBytes}
                                                   : allocations_.rbegin()->second;
      copyBetween(larger.get(), 0, buffer_.get(), 0, last.address + last.bytes - origin_);
    }
    buffer_ = std::move(larger);
    bufferBytes_ = bytes;
  }

  // OpenCL refuses ranges that overlap.
  void copyWithin(std::size_t to, std::size_t from, std::size_t bytes) const {
    if (std::max(to, from) - std::min(to, from) >= bytes)
      return copyBetween(buffer_.get(), to, buffer_.get(), from, bytes);
    const Owned<cl_mem> between = queue_.createBuffer(bytes);
    copyBetween(between.get(), 0, buffer_.get(), from, bytes);
    copyBetween(buffer_.get(), to, between.get(), 0, bytes);
  }

  Queue& queue_;
  // Changing these takes the queue's lock and then this one. Reading them takes either.
  mutable std::mutex mutex_;
  executive::Arena arena_;
  const Address origin_;
  Owned<cl_mem> buffer_;
  std::uint64_t bufferBytes_ = 0;
  std::map<Address, Allocation> allocations_;     // By their address in kernels.
  std::map<Address, executive::Mirror> mirrors_;  // Likewise.
  std::map<Address, Address> aliases_;            // That address, for each registered range.
  bool usesMirrors_ = false;                      // In the running launch.
  bool hasAtomics_ = false;                       // Likewise.
};

}  // namespace

std::unique_ptr<Storage> makeBufferStorage(Queue& queue) {
  return std::make_unique<BufferStorage>(queue);
}

}  // namespace ocelot::opencl
