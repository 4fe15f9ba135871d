// The `emulated` device with checks.
#include <unistd.h>

#include <cstdlib>

#include "executive/check/monitor.h"
#include "executive/cpu/escape.h"
#include "executive/emulator/device.h"
#include "executive/plugins.h"
#include "instrumentation/selection.h"

namespace ocelot::check {
namespace {

// Devices share their memory and their streams' order, so they share one checker.
struct Shared {
  std::mutex mutex;
  std::weak_ptr<Checker> checker;
  pid_t process = 0;
  std::atomic<bool> hasChosenKernel = false;
};

Shared& shared() {
  static auto* const instance = new Shared;  // It is needed after all destructors.
  return *instance;
}

std::shared_ptr<Checker> openChecker(const Configuration& configuration) {
  const std::lock_guard lock(shared().mutex);
  std::shared_ptr<Checker> checker = shared().checker.lock();
  if (checker != nullptr) return checker;
  shared().checker = checker = std::make_shared<Checker>(configuration);
  shared().process = getpid();
  cpu::witnessHostFaults([](std::uintptr_t address, bool isWrite) {
    if (const auto witness = shared().checker.lock()) witness->hostFaulted(address, isWrite);
  });
  return checker;
}

// The destructors of the program and its libraries may still free memory. A handler that is
// registered while libraries are being finalized runs after the last of them.
[[gnu::destructor]] void finishAfterAllElse() {
  const auto finish = [](int /*status*/, void* /*data*/) {
    const auto checker = shared().checker.lock();
    if (checker == nullptr || getpid() != shared().process) return;
    if (!checker->hidesAddresses() && !shared().hasChosenKernel)
      reportWarning("none of the chosen kernels was launched, so no kernel was checked");
    checker->reportLeaks();
    checker->reporter().flush();
  };
  on_exit(finish, nullptr);
}

class Device final : public emulator::Device {
 public:
  explicit Device(const Configuration& configuration)
      : emulator::Device(configuration),
        checker_(openChecker(configuration)),
        checked_(configuration.checkedKernels),
        unchecked_(configuration.checkedKernels.empty()
                       ? nullptr
                       : executive::openDevice("llvm", configuration)) {}

  std::unique_ptr<executive::Kernel> load(executive::KernelImage image) override {
    const std::string& symbol = image.module.functions[0].name;
    if (!checked_.has({demangle(symbol), symbol})) return unchecked_->load(std::move(image));
    shared().hasChosenKernel = true;
    return emulator::Device::load(std::move(image));
  }

  executive::RuntimeObserver* observer() override { return checker_.get(); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    checker_->transfer(reinterpret_cast<Address>(to), reinterpret_cast<Address>(from), bytes);
    emulator::Device::copy(executive::reveal(to), executive::reveal(from), bytes);
  }

  void fill(void* to, std::uint8_t value, std::size_t bytes) override {
    checker_->transfer(reinterpret_cast<Address>(to), 0, bytes);
    emulator::Device::fill(executive::reveal(to), value, bytes);
  }

 private:
  std::unique_ptr<emulator::KernelMonitor> makeMonitor() override {
    return check::makeMonitor(*checker_);
  }

  const std::shared_ptr<Checker> checker_;
  const instrumentation::Selection checked_;
  const std::unique_ptr<executive::Device> unchecked_;
};

}  // namespace
}  // namespace ocelot::check

extern "C" ocelot::executive::Device* ocelotCreateDevice(
    const ocelot::Configuration& configuration) {
  return new ocelot::check::Device(configuration);
}
