// Devices by name. Each is a plugin, lib/ocelot/NAME.so, loaded when it is first opened.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "executive/device.h"
#include "ocelot/config/configuration.h"

namespace ocelot::executive {

// Where libocelot.so lies.
const std::filesystem::path& libraryDirectory();

bool isDeviceBuilt(const std::string& name);
// Throws an Error that names the devices, unless this build has at least one of them.
void requireAnyDevice(const std::vector<std::string>& names);
// Those of the configuration that this build and this machine have, with a warning for each other
// one. Throws an Error if none is left.
std::vector<std::string> usableDevices(const Configuration& configuration);
// Likewise for those that a program is balanced over.
Words balancedDevices(const Configuration& configuration);

// The configuration must outlive the device.
std::unique_ptr<Device> openDevice(const std::string& name, const Configuration& configuration);

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::string certificate;  // Paths.
  std::string key;
  unsigned maxClients = 32;
  std::uint64_t mebibytesPerClient = 4096;
};

// Offers the configuration's devices, until the process is ended. Throws an Error if it cannot.
void serve(const ServerOptions& options, const Configuration& configuration);

}  // namespace ocelot::executive
