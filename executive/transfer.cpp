#include "executive/transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "executive/command.h"
#include "executive/profile/profiler.h"

namespace ocelot::executive {
namespace {

// A queued copy from pageable memory is staged up to this size, and awaited beyond it.
constexpr std::uint64_t kMaxStagedBytes = 1 << 20;

bool isEmpty(const Extent& extent) {
  return extent.rowBytes == 0 || extent.rows == 0 || extent.slices == 0;
}

// From the box's first byte to just past its last.
std::uint64_t spanOf(const Place& place, const Extent& extent) {
  std::uint64_t span = extent.rowBytes;
  for (const auto& [count, pitch] :
       {std::pair(extent.rows, place.rowPitch), std::pair(extent.slices, place.slicePitch)}) {
    std::uint64_t lastStart = 0;
    require((count == 1 || pitch >= span) &&
            !__builtin_mul_overflow(count - 1, pitch, &lastStart) &&
            !__builtin_add_overflow(lastStart, span, &span));
  }
  return span;
}

// Refuses a box that overruns its allocation.
bool isPageable(Memory& memory, const Place& place, const Extent& extent) {
  return memory.isPageable(place.address, spanOf(place, extent), place.mustBeAllocated);
}

// Calls `visit(to, from, extent)` for each slice, after joining the rows and slices that adjoin.
template <class Visit>
void forEachSlice(Place to, Place from, Extent extent, Visit visit) {
  if (extent.rows == 1 || (to.rowPitch == extent.rowBytes && from.rowPitch == extent.rowBytes)) {
    extent.rowBytes *= std::exchange(extent.rows, 1);
    if (to.slicePitch == extent.rowBytes && from.slicePitch == extent.rowBytes)
      extent.rowBytes *= std::exchange(extent.slices, 1);
  }
  for (std::uint64_t left = std::exchange(extent.slices, 1); left != 0; --left) {
    visit(to, from, extent);
    to.address += to.slicePitch;
    from.address += from.slicePitch;
  }
}

// Calls `visit(to, from, bytes)` for the fewest contiguous runs that cover the two boxes.
template <class Visit>
void forEachRun(const Place& to, const Place& from, const Extent& extent, Visit visit) {
  forEachSlice(
      to, from, extent, [&](const Place& target, const Place& source, const Extent& slice) {
        for (std::uint64_t row = 0; row < slice.rows; ++row)
          visit(reinterpret_cast<void*>(target.address + row * target.rowPitch),
                reinterpret_cast<void*>(source.address + row * source.rowPitch), slice.rowBytes);
      });
}

void copyNow(Device& device, const Place& to, const Place& from, const Extent& extent) {
  forEachSlice(to, from, extent,
               [&](const Place& target, const Place& source, const Extent& slice) {
                 if (slice.rows > 1 && device.copyRows(target, source, slice)) return;
                 forEachRun(target, source, slice, std::bind_front(&Device::copy, &device));
               });
}

// Devices fill with a byte, so a wider pattern is written once and then doubled.
void fillNow(Device& device, void* to, Pattern pattern, std::size_t bytes) {
  constexpr std::uint32_t kEveryByte = 0x01010101;
  const auto low = static_cast<std::uint8_t>(pattern.value);
  if (const std::uint32_t repeated = low * kEveryByte;
      std::memcmp(&pattern.value, &repeated, pattern.bytes) == 0) {
    device.fill(to, low, bytes);
    return;
  }
  device.copy(to, &pattern.value, pattern.bytes);
  for (std::size_t done = pattern.bytes; done < bytes; done *= 2)
    device.copy(static_cast<std::byte*>(to) + done, to, std::min(done, bytes - done));
}

// A device with memory of its own does the copies that touch it, whichever stream they are in.
std::function<void()> copying(Context& context, const Place& to, const Place& from,
                              const Extent& extent, std::shared_ptr<void> staging = nullptr) {
  Device* writer = context.memory().keeperOf(to.address);
  Device* reader = context.memory().keeperOf(from.address);
  if (writer != nullptr && reader != nullptr && writer != reader)
    return [=] {
      const std::uint64_t sliceBytes = extent.rowBytes * extent.rows;
      const auto between = std::make_unique_for_overwrite<std::byte[]>(sliceBytes * extent.slices);
      const Place onHost{reinterpret_cast<Address>(between.get()), extent.rowBytes, sliceBytes};
      copyNow(*reader, onHost, from, extent);
      copyNow(*writer, to, onHost, extent);
    };
  Device* copier = writer != nullptr ? writer : reader != nullptr ? reader : &context.device();
  return
      [copier, to, from, extent, kept = std::move(staging)] { copyNow(*copier, to, from, extent); };
}

// A timeline needs to see the end of each transfer.
bool issues(Context& context) {
  return context.hasQueues() && context.configuration().timeline.empty();
}

std::function<void()> timed(Context& context, std::string_view what, const Extent& extent,
                            std::function<void()> work) {
  if (context.configuration().timeline.empty()) return work;
  const std::uint64_t bytes = extent.rowBytes * extent.rows * extent.slices;
  return context.extensions().profiler->timed(std::move(work),
                                              {.category = what.substr(0, what.find(' ')),
                                               .name = std::string(what),
                                               .device = context.deviceName(),
                                               .details = {{"bytes", std::to_string(bytes)}}});
}

std::string_view nameOfCopy(Context& context, const Place& to, const Place& from) {
  const auto isOnDevice = [&](const Place& place) {
    const std::optional<Allocation> holder = context.memory().find(place.address);
    return holder && holder->kind != MemoryKind::Pinned && holder->kind != MemoryKind::Registered;
  };
  if (context.configuration().timeline.empty()) return {};
  if (isOnDevice(to)) return isOnDevice(from) ? "copy on the device" : "copy to the device";
  return isOnDevice(from) ? "copy to the host" : "copy on the host";
}

bool suitsQueues(Context& context, const Place& to, const Place& from) {
  const auto isNear = [&](const Place& side) {
    const Device* keeper = context.memory().keeperOf(side.address);
    return keeper == nullptr || keeper == &context.device();
  };
  return issues(context) && isNear(to) && isNear(from);
}

void checkFill(Context& context, const Place& to, Pattern pattern, const Extent& extent) {
  context.memory().isPageable(to.address, spanOf(to, extent), /*mustBeAllocated=*/true);
  require((to.address | extent.rowBytes | (extent.rows == 1 ? 0 : to.rowPitch)) % pattern.bytes ==
          0);
}

template <class Details>
void perform(Context& context, const std::shared_ptr<Stream>& stream, Completion completion,
             const Details& details, Operation operation) {
  if (completion == Completion::Queued) {
    submit(stream, {&context, details, std::move(operation)});
  } else {
    context.scheduler().run(stream, std::move(operation));
    context.requireHealthy();
  }
}

}  // namespace

void copy(Context& context, const std::shared_ptr<Stream>& stream, const Place& to,
          const Place& from, const Extent& extent, Completion completion) {
  if (isEmpty(extent)) return;
  const bool toPageable = isPageable(context.memory(), to, extent);
  const bool fromPageable = isPageable(context.memory(), from, extent);
  const std::uint64_t sliceBytes = extent.rowBytes * extent.rows;
  const std::uint64_t bytes = sliceBytes * extent.slices;
  const bool runsNow = !context.scheduler().captures().isCapturing(*stream);
  if (runsNow && (toPageable || (fromPageable && bytes > kMaxStagedBytes)))
    completion = Completion::Awaited;

  Place source = from;
  std::shared_ptr<std::byte[]> staging;
  if (runsNow && fromPageable && completion == Completion::Queued) {
    staging = std::make_shared_for_overwrite<std::byte[]>(bytes);
    source = {reinterpret_cast<Address>(staging.get()), extent.rowBytes, sliceBytes};
    forEachRun(source, from, extent, std::memcpy);
  }
  const auto issue = [to, source, extent, staging](DeviceQueue& queue) {
    queue.copy(to, source, extent);
  };
  perform(context, stream, completion, Command::Copy{to, from, extent},
          suitsQueues(context, to, source)
              ? Operation{.issue = issue}
              : context.operation(timed(context, nameOfCopy(context, to, from), extent,
                                        copying(context, to, source, extent, staging))));
}

void fill(Context& context, const std::shared_ptr<Stream>& stream, const Place& to, Pattern pattern,
          const Extent& extent, Completion completion) {
  if (isEmpty(extent)) return;
  Operation operation;
  if (issues(context)) {
    checkFill(context, to, pattern, extent);
    require(context.memory().keeperOf(to.address) == &context.device());
    operation.issue = [=](DeviceQueue& queue) { queue.fill(to, pattern, extent); };
  } else {
    operation =
        context.operation(timed(context, "fill", extent, planFill(context, to, pattern, extent)));
  }
  perform(context, stream, completion, Command::Fill{to, pattern, extent}, std::move(operation));
}

std::function<void()> planCopy(Context& context, const Place& to, const Place& from,
                               const Extent& extent) {
  if (isEmpty(extent)) return [] {};
  require(!isPageable(context.memory(), to, extent) && !isPageable(context.memory(), from, extent));
  return copying(context, to, from, extent);
}

std::function<void()> planFill(Context& context, const Place& to, Pattern pattern,
                               const Extent& extent) {
  if (isEmpty(extent)) return [] {};
  checkFill(context, to, pattern, extent);
  Device* keeper = context.memory().keeperOf(to.address);
  return [&device = keeper != nullptr ? *keeper : context.device(), to, pattern, extent] {
    forEachRun(to, to, extent, [&](void* target, const void*, std::size_t bytes) {
      fillNow(device, target, pattern, bytes);
    });
  };
}

}  // namespace ocelot::executive
