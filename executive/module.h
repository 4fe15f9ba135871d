// A program on one device: its variables in memory, and its kernels as they come to be needed.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "executive/device.h"
#include "executive/device_module.h"
#include "executive/extensions.h"
#include "executive/lazy.h"
#include "executive/memory.h"
#include "executive/program.h"

namespace ocelot::executive {

class Module;
class Variants;

// A kernel that its device has accepted.
struct LoadedKernel {
  std::string name;  // Demangled, for messages.
  std::string symbol;
  std::string moduleName;
  Module* module = nullptr;
  std::unique_ptr<Kernel> code;
  ir::ParameterLayout parameters;
  KernelResources resources;
  std::uint32_t maxThreads = kMaxBlockThreads;
  std::optional<Dim3> requiredBlock;
  std::uint32_t constantBytes = 0;
  std::uint32_t ptxArchitecture = 0;  // Of the `.target`: 75 for sm_75.

  std::string cannotRun;  // How a message about it begins.

  std::atomic<const void*> handle = nullptr;  // What a front door last called it.

  // The program can change these.
  std::atomic<std::uint32_t> maxDynamicSharedBytes = 0;
  std::atomic<int> preferredCarveout = -1;  // A hint that no device needs.
};

// Thread-safe.
class Module {
 public:
  Module(std::shared_ptr<Program> program, Device& device, int ordinal, Memory& memory,
         const Configuration& configuration, Extensions& extensions);
  ~Module();

  Symbol variable(const std::string& name);
  // Not on a device with modules of its own.
  Placement placement() const { return {{symbols_.begin(), symbols_.end()}, constantBank_}; }
  // Parses the kernel and gives it to the device, the first time.
  LoadedKernel& kernel(const std::string& name);
  // By what a pointer to it holds in device code.
  LoadedKernel& kernelAt(Address function);
  Program& program() const { return *program_; }
  // A kernel as a device is given it. `change` runs after the user's passes.
  KernelImage imageOf(const LoadedKernel& kernel,
                      const std::function<void(ir::Module&)>& change = {}) const;
  // For a runtime with a profiler.
  Variants& variants() { return *variants_; }
  // A copy that kernels can read, made once, of a text that lives as long as the process.
  Address share(const char* text);

 private:
  // Returns the variables that are new, and so need their initial values.
  std::vector<const ir::Variable*> placeVariables();
  void initialize(const ir::Variable& variable);
  std::uint64_t resolve(const ir::Variable& owner, const ir::Relocation& relocation) const;
  Address addressOf(const ir::Variable& variable) const;
  std::unique_ptr<DeviceModule> loadWhole(DeviceModules& loader);
  std::unique_ptr<LoadedKernel> load(const std::string& name);
  void compile(LoadedKernel& kernel);
  void takeFromDevice(LoadedKernel& kernel);
  const ir::Module& declarations() const { return program_->index().declarations(); }

  const std::shared_ptr<Program> program_;
  Device& device_;
  const int ordinal_;
  Memory& memory_;
  const Configuration& configuration_;
  Extensions& extensions_;

  std::unique_ptr<DeviceModule> whole_;  // On a device with modules of its own.
  std::mutex symbolsMutex_;              // There, a variable is looked up at its first use.
  std::list<VariableStorage> storage_;
  std::unordered_map<std::string, Symbol> symbols_;
  Symbol constantBank_;

  std::mutex textsMutex_;
  std::map<const char*, VariableStorage> texts_;

  std::unique_ptr<Variants> variants_;  // After whole_, which must outlive its kernels.

  std::mutex kernelsMutex_;
  std::unordered_map<std::string, Lazy<LoadedKernel>> kernels_;
};

}  // namespace ocelot::executive
