// The code of a module's kernels with the tools' changes, or for another device.
#pragma once

#include <map>
#include <mutex>
#include <variant>

#include "executive/device_module.h"
#include "executive/lazy.h"
#include "instrumentation/plan.h"

namespace ocelot::executive {

struct LoadedKernel;
class Profiler;

struct Variant {
  std::unique_ptr<Kernel> code;
  std::shared_ptr<const instrumentation::Plan> plan;
};

// Thread-safe, once the module is loaded.
class Variants {
 public:
  Variants(Profiler& profiler, Device& device) : profiler_(profiler), device_(device) {}

  // A device that loads whole programs cannot add a kernel later, since that would have variables
  // of its own. So there each chosen kernel gets a twin beforehand.
  void addTwins(const ptx::IndexedModule& linked, ir::Module& whole,
                const std::function<void(ir::Module&)>& passes);
  void findTwinsIn(DeviceModule& loaded) { whole_ = &loaded; }

  // Null is the module's own device.
  const Variant& of(const LoadedKernel& kernel, bool isInstrumented, Device* device = nullptr);

 private:
  Variant compile(const LoadedKernel& kernel, bool isInstrumented, Device& device);
  Variant twinOf(const LoadedKernel& kernel);

  Profiler& profiler_;
  Device& device_;
  DeviceModule* whole_ = nullptr;
  std::map<std::string, std::variant<instrumentation::Plan, Error>> twins_;  // By symbol.

  std::mutex mutex_;
  std::map<std::tuple<const LoadedKernel*, bool, Device*>, Lazy<Variant>> variants_;
};

}  // namespace ocelot::executive
