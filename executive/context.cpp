#include "executive/context.h"

#include <fmt/format.h>

#include "executive/distant.h"
#include "executive/switching/device.h"

namespace ocelot::executive {
namespace {

Status statusAfter(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::IllegalAddress: return Status::IllegalAddress;
    case Fault::Kind::MisalignedAddress: return Status::MisalignedAddress;
    case Fault::Kind::Assertion: return Status::AssertionFailed;
    case Fault::Kind::Deadlock: return Status::Deadlock;
    default: return Status::KernelFailed;
  }
}

}  // namespace

Context::Context(int ordinal, std::unique_ptr<Device> device, const Configuration& configuration,
                 Memory& memory, Scheduler& scheduler, Extensions& extensions)
    : ordinal_(ordinal),
      configuration_(configuration),
      memory_(memory),
      scheduler_(scheduler),
      extensions_(extensions),
      device_(std::move(device)),
      hasQueues_(device_->ownQueues() != nullptr),
      legacyStream_(std::make_shared<Stream>(ordinal, Stream::Kind::Legacy)) {
  if (device_->ownMemory() != nullptr)
    memory_.addDevice(ordinal_, *device_);
  else
    memory_.addDevice(ordinal_, device_->properties().memoryBytes, device_->observer());
  if (device_->distant() != nullptr) {
    memory_.addDistant(ordinal_, *device_);
    scheduler_.attachDistant(ordinal_, [this] { settle(); });
  }
  if (hasQueues_)
    scheduler_.attach(ordinal_, [this](int priority) { return createQueue(priority); });
  if (RuntimeObserver* observer = device_->observer()) scheduler_.observe(*observer);
}

std::unique_ptr<DeviceQueue> Context::createQueue(int priority) {
  return device_->ownQueues()->createQueue(priority, std::bind_front(&Context::fail, this));
}

std::string Context::deviceName() const {
  const auto* switching = dynamic_cast<const SwitchingDevice*>(device_.get());
  return switching != nullptr ? switching->currentName() : configuration_.devices[ordinal_];
}

void Context::settle() try { device_->distant()->settle(); } catch (const std::exception& error) {
  fail(Status::KernelFailed, error.what());
}

void Context::noteFault(const std::string& kernel, const Fault& fault) {
  fail(statusAfter(fault.kind), fmt::format("kernel '{}' failed: {}", kernel, fault.description));
}

void Context::fail(Status status, const std::string& message) {
  Status healthy = Status::Success;
  if (fault_.compare_exchange_strong(healthy, status)) reportError(message);
}

bool Context::isAllocated(Address address, std::uint64_t bytes) const {
  const std::optional<Allocation> holder = memory_.find(address);
  return holder && address - holder->address + bytes <= holder->bytes;
}

void Context::synchronize() {
  scheduler_.waitForDevice(ordinal_);
  requireHealthy();
}

void Context::reset() {
  scheduler_.waitForDevice(ordinal_);
  {
    const std::lock_guard lock(modulesMutex_);
    modules_.clear();
  }
  memory_.freeAll(ordinal_);
  memory_.trim(ordinal_);
  heap_.forgetBlocks();
  device_->reset();
  clearFault();
}

std::shared_ptr<Module> Context::module(const std::shared_ptr<Program>& program) {
  const std::lock_guard lock(modulesMutex_);
  if (const auto found = modules_.find(program.get()); found != modules_.end())
    return found->second;
  auto loaded =
      std::make_shared<Module>(program, *device_, ordinal_, memory_, configuration_, extensions_);
  return modules_[program.get()] = std::move(loaded);
}

std::shared_ptr<LoadedKernel> Context::kernel(const std::shared_ptr<Program>& program,
                                              const std::string& name) {
  const std::shared_ptr<Module> owner = module(program);
  return {owner, &owner->kernel(name)};
}

void Context::unload(const Program& program) {
  const std::lock_guard lock(modulesMutex_);
  modules_.erase(&program);
}

Address Context::allocate(std::uint64_t bytes, MemoryKind kind, unsigned flags, bool isPooled) {
  // A loop that allocates, launches and frees in a stream runs far ahead of the device. Let the
  // frees catch up, or it would use new memory in every round.
  constexpr std::uint64_t kShareAwaitingFree = 16;
  if (bytesAwaitingFree_ > device_->properties().memoryBytes / kShareAwaitingFree) synchronize();
  // A program that does nothing else would gather news for a distant device without end.
  constexpr std::uint64_t kAllocationsPerSettling = 1 << 14;
  if (device_->distant() != nullptr && ++allocations_ % kAllocationsPerSettling == 0) settle();
  const Allocation request{
      .bytes = bytes, .kind = kind, .device = ordinal_, .flags = flags, .isPooled = isPooled};
  const bool awaitsFrees = bytesAwaitingFree_ != 0;
  try {
    return memory_.add(request).address;
  } catch (const Refusal& refusal) {
    if (!awaitsFrees || refusal.status() != Status::OutOfMemory) throw;
  }
  synchronize();
  return memory_.add(request).address;
}

void Context::freeInStream(Address address, const std::shared_ptr<Stream>& stream,
                           MemoryKind kind) {
  const Allocation allocation = memory_.retire(address, {kind});
  bytesAwaitingFree_ += allocation.bytes;
  const auto release = [this, allocation] {
    memory_.release(allocation);
    bytesAwaitingFree_ -= allocation.bytes;
  };
  scheduler_.submitBrief(stream, {.work = release, .isCleanup = true});
}

}  // namespace ocelot::executive
