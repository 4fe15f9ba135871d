#include "pvtol/runtime/device.h"

#include <fmt/format.h>

#include <bit>
#include <stdexcept>

#include "executive/launch.h"
#include "executive/runtime.h"
#include "executive/transfer.h"
#include "pvtol/block.h"

namespace pvtol::detail {
namespace {

using namespace ocelot::executive;

std::atomic<std::uint64_t> launches = 0;

// Arrays stay where they are, even if the program's CUDA code goes on to another device.
Context& context() {
  static const int ordinal = Runtime::currentDevice();
  return Runtime::ofProcess().context(ordinal);
}

const char* explain(Status status) {
  if (context().fault() != Status::Success) return "a kernel has failed";
  switch (status) {
    case Status::OutOfMemory: return "the device is out of memory";
    case Status::AlreadyRegistered: return "some of that memory is wrapped already";
    case Status::NotPermitted: return "a stream's callback may not use the device";
    case Status::InvalidLaunchShape: return "its grid or its block is out of range";
    default: return "the device refused";
  }
}

// The runtime refuses with a code alone. `subject` is called only then.
template <class Subject, class Work>
void attempt(const Subject& subject, const Work& work) {
  try {
    context().requireHealthy();
    work(context());
  } catch (const Refusal& refusal) {
    throw std::runtime_error(
        fmt::format("pvtol: cannot {}: {}", subject(), explain(refusal.status())));
  }
}

auto sized(const char* verb, std::uint64_t bytes) {
  return [=] { return fmt::format("{} {} bytes", verb, bytes); };
}

void transfer(Address to, Address from, std::uint64_t bytes) {
  if (bytes == 0) return;
  attempt(sized("copy", bytes), [&](Context& device) {
    copy(device, device.legacyStream(), {to}, {from}, {bytes}, Completion::Awaited);
    device.requireHealthy();
  });
}

}  // namespace

Storage::Storage(std::uint64_t bytes) {
  attempt(sized("allocate", bytes),
          [&](Context& device) { address_ = device.allocate(bytes, MemoryKind::Device, 0, true); });
}

Storage::Storage(void* usersMemory, std::uint64_t bytes)
    : registered_(std::bit_cast<Address>(usersMemory)) {
  attempt(sized("wrap", bytes), [&](Context& device) {
    const Allocation allocation = device.memory().add({.address = registered_,
                                                       .bytes = bytes,
                                                       .kind = MemoryKind::Registered,
                                                       .device = device.ordinal()});
    address_ = device.memory().deviceAddressOf(allocation, registered_);
  });
}

Storage::~Storage() {
  try {
    if (registered_ != 0)
      Runtime::ofProcess().free(registered_, {MemoryKind::Registered});
    else
      context().freeInStream(address_, context().legacyStream());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A reset of the device has freed it already, or this is a forked child, which has no device.
  }
}

void copyToDevice(std::uint64_t to, const void* from, std::uint64_t bytes) {
  transfer(to, std::bit_cast<Address>(from), bytes);
}

void copyFromDevice(void* to, std::uint64_t from, std::uint64_t bytes) {
  transfer(std::bit_cast<Address>(to), from, bytes);
}

void clear(std::uint64_t address, std::uint64_t bytes) {
  if (bytes == 0) return;
  attempt(sized("clear", bytes), [&](Context& device) {
    fill(device, device.legacyStream(), {address}, {}, {bytes}, Completion::Queued);
  });
}

std::uint64_t sharedCapacity() {
  return std::min<std::uint64_t>(context().device().properties().maxSharedBytes,
                                 ocelot::executive::kMaxSharedBytes);
}

Code::Code(std::string ptx, std::string entry)
    : program_(std::make_shared<Program>(
          [source = Program::Source{entry + ".ptx", std::move(ptx)}] { return source; })),
      entry_(std::move(entry)) {}

Code::~Code() {
  if (Runtime::hasProcessStarted()) Runtime::ofProcess().unload(*program_);
}

void Code::validate() const {
  if (!program_->index().findKernel(entry_))
    throw std::invalid_argument(fmt::format("pvtol: the PTX has no kernel '{}'", entry_));
}

void Code::launch(const Geometry& geometry, std::span<const Bytes> arguments) const {
  const auto subject = [&] { return fmt::format("launch '{}'", entry_); };
  attempt(subject, [&](Context& device) {
    std::shared_ptr<LoadedKernel> kernel = device.kernel(program_, entry_);
    const auto sizeOf = [](Bytes bytes) { return bytes.size(); };
    if (!std::ranges::equal(kernel->parameters.sizes, arguments, {}, {}, sizeOf)) {
      std::vector<std::size_t> given(arguments.size());
      std::ranges::transform(arguments, given.begin(), sizeOf);
      throw std::invalid_argument(
          fmt::format("pvtol: kernel '{}' has parameters of [{}] bytes, and got [{}]", entry_,
                      fmt::join(kernel->parameters.sizes, ", "), fmt::join(given, ", ")));
    }
    if (geometry.sharedBytes > kernel->maxDynamicSharedBytes)
      kernel->maxDynamicSharedBytes = geometry.sharedBytes;
    std::vector<const void*> addresses(arguments.size());
    std::ranges::transform(arguments, addresses.begin(), [](Bytes bytes) { return bytes.data(); });
    ocelot::executive::launch(device, device.legacyStream(), std::move(kernel),
                              {geometry.grid, geometry.block, geometry.sharedBytes},
                              addresses.data());
  });
  launches.fetch_add(1, std::memory_order_relaxed);
}

std::uint64_t launchCount() { return launches; }

}  // namespace pvtol::detail

void pvtol::synchronize() {
  detail::attempt([] { return "finish"; }, [](auto& device) { device.synchronize(); });
}
