#include "executive/plugins.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "executive/nvidia_driver.h"
#include "executive/reports.h"
#include "ocelot/config/settings.h"
#include "ocelot/diagnostics.h"

namespace ocelot::executive {
namespace {

std::filesystem::path pluginPath(const std::string& name) {
  const std::string_view family = splitDeviceName(name).family;
  return libraryDirectory() / "ocelot" / fmt::format("{}.so", isOpenCl(family) ? "opencl" : family);
}

// Never closed: threads and signal handlers of the plugin may outlive a device.
template <class Function>
Function* findInPlugin(const std::string& name, const char* symbol) {
  void* plugin = dlopen(pluginPath(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = plugin != nullptr ? dlsym(plugin, symbol) : nullptr;
  if (function == nullptr)
    throw Error(ErrorKind::System, fmt::format("cannot load the '{}' device: {}", name, dlerror()));
  return reinterpret_cast<Function*>(function);
}

std::size_t countOf(const std::string& name, const Configuration& configuration) {
  const std::string_view family = splitDeviceName(name).family;
  if (isOpenCl(family)) return findInPlugin<DeviceCounter>(name, kDeviceCounterName)(family);
  return family == "remote" ? std::max<std::size_t>(configuration.servers.size(), 1) : 1;
}

// GPU Ocelot's files turn `remote` on beside other devices, whether or not a server runs.
bool isAbsentExtra(const std::string& name, const Configuration& configuration) try {
  if (name == "remote" && configuration.servers.empty()) openDevice(name, configuration);
  return false;
} catch (const Error& error) {
  reportWarning(fmt::format("the 'remote' device is left out: {}", error.what()));
  return true;
}

// Replaces each family by its devices, and leaves out those that this machine lacks.
std::vector<std::string> expandFamilies(const std::vector<std::string>& names,
                                        const Configuration& configuration) {
  std::vector<std::string> expanded;
  std::vector<std::string> lacks;
  for (const std::string& name : names) {
    const auto [family, number] = splitDeviceName(name);
    const std::size_t count = countOf(name, configuration);
    if (count == 0)
      lacks.push_back(fmt::format(
          "the OpenCL loader finds no device for '{}'. Install libOpenCL.so.1 and {}", name,
          family == "amd" ? "AMD's OpenCL driver" : "a driver, such as Debian's pocl-opencl-icd"));
    else if (number >= count)
      lacks.push_back(
          fmt::format("there is no device '{}': the last is '{}:{}'", name, family, count - 1));
    else if (number || count == 1)
      expanded.push_back(name);
    else
      for (std::size_t i = 0; i < count; ++i) expanded.push_back(fmt::format("{}:{}", name, i));
  }
  if (expanded.empty()) throw Error(ErrorKind::InvalidConfiguration, lacks.front());
  std::ranges::for_each(lacks, reportWarning);
  return expanded;
}

// The checker is the emulator with more to it, and has to see all that happens to memory.
std::string pluginFor(const std::string& name, const Configuration& configuration) {
  if (name != "emulated" || !configuration.checksAnything()) return name;
  if (std::ranges::all_of(configuration.devices, [&](const auto& other) { return other == name; }))
    return "checker";
  reportWarningOnce("the checks are off, because they need 'emulated' as the only kind of device");
  return name;
}

}  // namespace

const std::filesystem::path& libraryDirectory() {
  static const std::filesystem::path directory = [] {
    static const char anchor = 0;
    Dl_info library;
    dladdr(&anchor, &library);
    return std::filesystem::canonical(library.dli_fname).parent_path();
  }();
  return directory;
}

bool isDeviceBuilt(const std::string& name) { return std::filesystem::exists(pluginPath(name)); }

void requireAnyDevice(const std::vector<std::string>& names) {
  if (std::ranges::any_of(names, isDeviceBuilt)) return;
  std::vector<std::string_view> built;
  for (const config::DeviceName& device : config::deviceNames())
    if (isDeviceBuilt(std::string(device.word))) built.push_back(device.word);
  const std::string cure = built.empty() ? fmt::format("{} holds no device at all",
                                                       pluginPath("").parent_path().native())
                                         : fmt::format("Choose from: {}", fmt::join(built, ", "));
  throw Error(
      ErrorKind::InvalidConfiguration,
      fmt::format("this build of Ocelot has no '{}' device. {}", fmt::join(names, "' or '"), cure));
}

std::vector<std::string> usableDevices(const Configuration& configuration) {
  std::vector<std::string> names = configuration.devices;
  requireAnyDevice(names);
  std::erase_if(names, [](const std::string& name) {
    if (isDeviceBuilt(name)) return false;
    reportWarning(fmt::format("this build of Ocelot has no '{}' device, so it is left out", name));
    return true;
  });
  names = expandFamilies(names, configuration);
  if (std::ranges::any_of(names, [](const std::string& name) { return name != "remote"; }))
    std::erase_if(names,
                  [&](const std::string& name) { return isAbsentExtra(name, configuration); });
  const auto gpus = std::ranges::count(names, "nvidia");
  if (gpus > 1)
    throw Error(ErrorKind::InvalidConfiguration,
                "only one 'nvidia' device is supported. CUDA_VISIBLE_DEVICES chooses its GPU");
  if (gpus != 0 && !findNvidiaDriver(configuration)) {
    if (names.size() == 1) throw Error(ErrorKind::InvalidConfiguration, kNoNvidiaDriver);
    reportWarning("this machine has no NVIDIA driver, so the 'nvidia' device is left out");
    std::erase(names, "nvidia");
  }
  return names;
}

Words balancedDevices(const Configuration& configuration) {
  if (configuration.balancedDevices.empty()) return {};
  for (const std::string& name : configuration.balancedDevices) requireAnyDevice({name});
  const std::vector<std::string> names =
      expandFamilies(configuration.balancedDevices, configuration);
  return {names.begin(), names.end()};
}

std::unique_ptr<Device> openDevice(const std::string& name, const Configuration& configuration) {
  requireAnyDevice({name});
  if (const auto [family, number] = splitDeviceName(name); isFamily(family))
    return std::unique_ptr<Device>(findInPlugin<NumberedDeviceFactory>(
        name, kNumberedDeviceFactoryName)(family, number.value_or(0), configuration));
  return std::unique_ptr<Device>(findInPlugin<DeviceFactory>(pluginFor(name, configuration),
                                                             kDeviceFactoryName)(configuration));
}

void serve(const ServerOptions& options, const Configuration& configuration) {
  requireAnyDevice({"remote"});
  findInPlugin<decltype(serve)>("remote", "ocelotServe")(options, configuration);
}

}  // namespace ocelot::executive
