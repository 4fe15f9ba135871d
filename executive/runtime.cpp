#include "executive/runtime.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "executive/debug/debugger.h"
#include "executive/opengl/resource.h"
#include "executive/profile/profiler.h"
#include "executive/record/recorder.h"
#include "executive/shared_state.h"
#include "executive/switching/device.h"

namespace ocelot::executive {
namespace {

std::atomic<bool> processStarted = false;

Runtime startProcess() {
  try {
    Configuration configuration = loadConfiguration();
    if (debug::isWanted(configuration)) std::ranges::fill(configuration.devices, "emulated");
    if (debug::isWanted(configuration) || configuration.checksByDefault)
      configuration.balancedDevices.clear();
    configuration.devices = usableDevices(configuration);
    configuration.balancedDevices = balancedDevices(configuration);
    return Runtime(std::move(configuration));
  } catch (const std::exception& error) {
    reportError(error.what());
    // Not exit(), whose handlers would call back into the runtime that failed to start.
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

Runtime::Runtime(Configuration configuration, DeviceOpener opener)
    : configuration_(std::move(configuration)),
      opener_(std::move(opener)),
      contexts_(configuration_.devices.size()),
      guests_(contexts_.size()) {
  if (debug::isWanted(configuration_))
    extensions_.observers().add(debug::makeDebugger(configuration_), Observers::Term::Forever);
  if (configuration_.records)
    extensions_.observers().add(record::makeRecorder(configuration_), Observers::Term::Forever);
  if (configuration_.instruments())
    extensions_.profiler = std::make_shared<Profiler>(configuration_);
}

Runtime& Runtime::ofProcess() {
  static Runtime runtime = startProcess();
  [[maybe_unused]] static const bool hasHandlers = [] {
    const auto finishWork = [](int, void*) {
      runtime.isExiting_ = true;
      // A callback would wait for itself.
      if (!runtime.hasLostThreads_ && !Scheduler::isInCallback()) runtime.scheduler_.waitForAll();
      if (!runtime.hasLostThreads_ && runtime.extensions_.profiler)
        runtime.extensions_.profiler->finish();
    };
    on_exit(finishWork, nullptr);  // linking/keep_statics.cpp drops what atexit is given.
    pthread_atfork(nullptr, nullptr, [] {
      runtime.hasLostThreads_ = std::ranges::any_of(runtime.contexts_, &Lazy<Context>::ifMade);
    });
    return processStarted = true;
  }();
  return runtime;
}

bool Runtime::hasProcessStarted() { return processStarted; }

int& Runtime::currentDevice() { return threadBinding().device; }

Context& Runtime::context(int ordinal) {
  if (hasLostThreads_)
    throw Error(ErrorKind::InvalidConfiguration,
                "a device was used before fork, so the child cannot use one. Fork first, or exec");
  require(ordinal >= 0 && ordinal < deviceCount(), Status::InvalidDevice);
  if (Context* guest = guests_[ordinal]) return *guest;
  return contexts_[ordinal].get([&] {
    return std::make_unique<Context>(ordinal, open(ordinal), configuration_, memory_, scheduler_,
                                     extensions_);
  });
}

std::unique_ptr<Device> Runtime::open(int ordinal) {
  const std::string& name = configuration_.devices[ordinal];
  std::unique_ptr<Device> device = opener_(name, configuration_);
  if (deviceCount() == 1 && configuration_.balancedDevices.empty()) return device;
  if (device->keepsAddresses())
    return std::make_unique<SwitchingDevice>(
        name, std::move(device),
        [this](const std::string& other) { return opener_(other, configuration_); },
        configuration_);
  if (!configuration_.balancedDevices.empty())
    reportWarningOnce(fmt::format("a program cannot move from '{}', so it is not balanced", name));
  return device;
}

Context* Runtime::openedContext(int ordinal) {
  Context* guest = guests_.at(ordinal);
  return guest != nullptr ? guest : contexts_[ordinal].ifMade();
}

void Runtime::switchDevice(int to, int from) {
  if (Scheduler::isInCallback())
    throw Error(ErrorKind::Unsupported, "a callback cannot move the program");
  const std::lock_guard lock(switchMutex_);
  Context& moving = context(from);
  if (to == from) return;
  auto* device = dynamic_cast<SwitchingDevice*>(&moving.device());
  if (device == nullptr)
    throw Error(
        ErrorKind::Unsupported,
        fmt::format(
            "the program cannot move from '{}', because no other device can keep its addresses",
            moving.deviceName()));
  const Context* resident = openedContext(to);
  const auto isOfResident = [&](const Allocation& each) {
    return each.device == resident->ordinal() && !each.isVariable;
  };
  if (resident != nullptr && resident != &moving &&
      std::ranges::any_of(memory_.all(), isOfResident))
    throw Error(
        ErrorKind::Unsupported,
        fmt::format("the program cannot move to device {}, where it has memory already", to));
  scheduler_.waitForDevice(moving.ordinal());
  device->moveTo(configuration_.devices[to]);
  for (std::atomic<Context*>& guest : guests_)
    if (guest == &moving) guest = nullptr;
  guests_[to] = &moving;
}

void Runtime::free(Address address, std::initializer_list<MemoryKind> kinds) {
  scheduler_.waitForAll();  // Any device can reach the memory.
  const std::optional<MemoryKind> pooled = pools_.kindOf(address);
  if (pooled) {  // Wherever it lies, it is freed as device memory is.
    require(std::ranges::count(kinds, MemoryKind::Device) != 0);
    if (const auto block = pools_.settle(address)) return block->context.requireHealthy();
  }
  const Allocation allocation =
      pooled ? memory_.retire(address, {*pooled}) : memory_.retire(address, kinds);
  memory_.release(allocation);
  context(allocation.device).requireHealthy();
}

void Runtime::unload(const Program& program) {
  if (isExiting_) return;  // Destructors yet to run may use its managed variables.
  for (const Lazy<Context>& context : contexts_)
    if (Context* opened = context.ifMade()) opened->unload(program);
}

void Runtime::reset(int ordinal) {
  if (const Context* guest = guests_.at(ordinal)) ordinal = guest->ordinal();
  scheduler_.captures().abandon([&](const Stream& stream) { return stream.device() == ordinal; });
  scheduler_.waitForDevice(ordinal);
  pools_.reset(ordinal);
  peers_.reset(ordinal);
  if (Context* opened = contexts_[ordinal].ifMade()) opened->reset();
  graphics_.removeAll(ordinal);
  arrays_.removeAll(ordinal);
  images_.removeAll(ordinal);
  streams_.removeAll(ordinal);
  events_.removeAll(ordinal);
}

}  // namespace ocelot::executive
