#include "executive/switching/device.h"

#include <fmt/format.h>

#include <chrono>

#include "executive/reports.h"
#include "executive/status.h"
#include "ocelot/config/configuration.h"
#include "transforms/habits.h"

namespace ocelot::executive {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t kPieceBytes = 8 << 20;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool namesRemote(const std::vector<std::string>& names) {
  return std::ranges::any_of(
      names, [](const std::string& name) { return splitDeviceName(name).family == "remote"; });
}

}  // namespace

class SwitchingDevice::MovingKernel final : public Kernel {
 public:
  MovingKernel(SwitchingDevice& owner, KernelImage image)
      : owner_(owner), image_(std::move(image)) {
    const std::shared_lock stays(owner_.moveMutex_);
    loadOn(owner_.current());
    resources_ = code().resources();
    if (!owner_.balanced_.empty() && transforms::Habits(image_.module).mayWait)
      owner_.hasWaitingKernel_ = true;
    const std::lock_guard lock(owner_.kernelsMutex_);
    owner_.kernels_.insert(this);
  }
  ~MovingKernel() override {
    const std::lock_guard lock(owner_.kernelsMutex_);
    owner_.kernels_.erase(this);
  }

  void loadOn(Device& device) {
    if (!codes_.contains(&device)) codes_.emplace(&device, device.load(image_));
  }

  KernelResources resources() const override { return resources_; }
  void prepare(const Launch& launch) override {
    const std::shared_lock stays(owner_.moveMutex_);
    code().prepare(launch);
  }
  std::optional<Fault> run(const Launch& launch) override {
    if (!owner_.balanced_.empty()) owner_.balance();
    const std::shared_lock stays(owner_.moveMutex_);
    if (codes_.size() > 1) code().prepare(launch);  // It may have been prepared elsewhere.
    if (owner_.balanced_.empty()) return code().run(launch);

    Launch timed = launch;
    timed.mayTrail = false;
    const Clock::time_point start = Clock::now();
    std::optional<Fault> fault = code().run(timed);
    const std::lock_guard lock(owner_.balancerMutex_);
    if (owner_.balanced_[owner_.balancer_.wanted()] == owner_.currentName())
      owner_.balancer_.launched({this, launch.grid.volume(), launch.block.volume()},
                                secondsSince(start));
    return fault;
  }

 private:
  Kernel& code() const { return *codes_.at(&owner_.current()); }

  SwitchingDevice& owner_;
  const KernelImage image_;
  std::map<const Device*, std::unique_ptr<Kernel>> codes_;
  KernelResources resources_;
};

SwitchingDevice::SwitchingDevice(const std::string& name, std::unique_ptr<Device> first,
                                 Opener opener, const Configuration& configuration)
    : opener_(std::move(opener)),
      mayBeDistant_(namesRemote(configuration.devices) ||
                    namesRemote(configuration.balancedDevices)),
      // Other kinds of device might not run them.
      keepsTallies_(first->keepsTallies() && configuration.balancedDevices.empty() &&
                    std::ranges::all_of(configuration.devices,
                                        [&](const auto& other) { return other == name; })),
      current_(&*devices_.emplace(name, std::move(first)).first),
      balanced_(configuration.balancedDevices),
      balancer_(balanced_.size() + 1) {
  if (!balanced_.empty()) balanced_.insert(balanced_.begin(), name);
}

std::unique_ptr<Kernel> SwitchingDevice::load(KernelImage image) {
  return std::make_unique<MovingKernel>(*this, std::move(image));
}

void SwitchingDevice::copy(void* to, const void* from, std::size_t bytes) {
  const std::shared_lock stays(moveMutex_);
  current().copy(to, from, bytes);
}

bool SwitchingDevice::copyRows(const Place& to, const Place& from, const Extent& extent) {
  const std::shared_lock stays(moveMutex_);
  return current().copyRows(to, from, extent);
}

void SwitchingDevice::fill(void* to, std::uint8_t value, std::size_t bytes) {
  const std::shared_lock stays(moveMutex_);
  current().fill(to, value, bytes);
}

void SwitchingDevice::map(const Allocation& allocation) {
  const std::lock_guard lock(allocationsMutex_);
  if (Distant* away = current().distant()) away->map(allocation);
  allocations_[allocation.address] = allocation;
}

void SwitchingDevice::unmap(const Allocation& allocation) {
  const std::lock_guard lock(allocationsMutex_);
  if (Distant* away = current().distant()) away->unmap(allocation);
  allocations_.erase(allocation.address);
}

void SwitchingDevice::settle() {
  const std::shared_lock stays(moveMutex_);
  if (Distant* away = current().distant()) away->settle();
}

void SwitchingDevice::moveTo(const std::string& name) {
  const std::lock_guard lock(moveMutex_);
  move(name);
}

void SwitchingDevice::move(const std::string& name) try {
  if (name == currentName()) return;
  std::unique_ptr<Device>& opened = devices_[name];
  if (!opened) opened = opener_(name);
  Device& from = current();
  Device& to = *opened;
  if (!to.keepsAddresses())
    throw Error(ErrorKind::Unsupported, "that device cannot keep its addresses");
  {
    const std::lock_guard lock(kernelsMutex_);
    for (MovingKernel* kernel : kernels_) kernel->loadOn(to);
  }
  const auto unmapAll = [&](Device& device) {
    if (device.distant() != nullptr)
      for (const auto& [address, allocation] : allocations_) device.distant()->unmap(allocation);
  };
  const std::lock_guard lock(allocationsMutex_);
  try {
    moveMemory(from, to);
  } catch (const std::exception&) {
    unmapAll(to);
    throw;
  }
  unmapAll(from);
  current_ = &*devices_.find(name);
} catch (const Refusal&) {
  throw Error(ErrorKind::OutOfResources,
              fmt::format("the program cannot move to '{}', which has too little memory", name));
} catch (const Error& error) {
  throw Error(error.kind(), fmt::format("the program cannot move to '{}': {}", name, error.what()));
}

// What the old device holds stays as it is.
void SwitchingDevice::moveMemory(Device& from, Device& to) {
  if (from.sharesHostMemory() && to.sharesHostMemory()) return;
  if (Distant* away = from.distant()) away->settle();
  if (Distant* away = to.distant())
    for (const auto& [address, allocation] : allocations_) away->map(allocation);
  const auto between = std::make_unique_for_overwrite<std::byte[]>(kPieceBytes);
  for (const auto& [address, allocation] : allocations_) {
    for (std::uint64_t at = 0; !allocation.isHostVisible() && at < allocation.bytes;
         at += kPieceBytes) {
      const std::uint64_t bytes = std::min(kPieceBytes, allocation.bytes - at);
      from.copy(between.get(), reinterpret_cast<void*>(address + at), bytes);
      to.copy(reinterpret_cast<void*>(address + at), between.get(), bytes);
    }
  }
  if (Distant* away = to.distant()) away->settle();
}

void SwitchingDevice::balance() {
  const std::lock_guard balancing(balancerMutex_);
  // Remote and OpenCL devices run one kernel at a time, so a wait might never end there.
  const auto isUnfit = [&](const std::string& name) {
    return hasWaitingKernel_ && name != balanced_[0] && isFamily(splitDeviceName(name).family);
  };
  if (isUnfit(balanced_[balancer_.wanted()])) balancer_.staysOn(0);
  const std::string& wanted = balanced_[balancer_.wanted()];
  if (wanted == currentName()) return;
  // Elsewhere, a running kernel might be waiting for the one about to start.
  std::unique_lock lock(moveMutex_, std::defer_lock);
  if (isUnfit(currentName()))
    lock.lock();
  else if (!lock.try_lock())
    return;
  const Clock::time_point start = Clock::now();
  try {
    move(wanted);
  } catch (const Error& error) {
    reportWarningOnce(error.what());
    balancer_.staysOn((std::ranges::find(balanced_, currentName()) - balanced_.begin()) %
                      balanced_.size());
  }
  balancer_.spent(secondsSince(start));
}

}  // namespace ocelot::executive
