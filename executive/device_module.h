// For a device whose driver loads whole programs, and gives their variables their memory.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "executive/memory.h"
#include "ocelot/ptx/parser.h"

namespace ocelot::executive {

class Program;

class DeviceModule {
 public:
  struct KernelFacts {
    ir::ParameterLayout parameters;
    std::uint32_t maxThreads = 0;
    std::uint32_t constantBytes = 0;
    std::uint32_t ptxArchitecture = 0;
  };

  virtual ~DeviceModule() = default;

  // What messages call it.
  virtual std::string name() const = 0;
  // Its address, size and kind.
  virtual std::optional<Allocation> findVariable(const std::string& name) = 0;
  // Null if there is none. The module must outlive it.
  virtual std::unique_ptr<Kernel> findKernel(const std::string& name, KernelFacts& facts) = 0;
};

class DeviceModules {
 public:
  // With neither, the device gets the code as its compiler left it.
  struct Changes {
    std::function<void(ir::Module& object)> passes;
    // It needs each kernel's callees, so the objects are linked into one first.
    std::function<void(const ptx::IndexedModule& linked, ir::Module& whole)> additions;

    bool any() const { return passes || additions; }
  };

  virtual std::unique_ptr<DeviceModule> loadModule(Program& program, const Changes& changes) = 0;

 protected:
  ~DeviceModules() = default;
};

}  // namespace ocelot::executive
