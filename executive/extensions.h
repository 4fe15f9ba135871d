// What a program adds to its runtime through the C++ API.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "executive/observers.h"

namespace ocelot::executive {

class Profiler;

// Thread-safe.
class Extensions {
 public:
  struct Pass {
    const void* owner = nullptr;
    std::string name;
    std::function<void(ir::Module&)> run;
  };
  // Gives the code for a function as a module declares it, or throws an Error.
  using Binder = std::function<HostFunction(const ir::Function& declaration)>;

  Observers& observers() { return observers_; }
  // Null unless the configuration asks for instrumentation. It is set before any device opens.
  std::shared_ptr<Profiler> profiler;

  void addPass(Pass pass);
  // Returns whether there was one.
  bool removePass(const void* owner);
  void clearPasses();

  // Each returns false if it changed nothing.
  bool addHostFunction(const std::string& name, Binder binder);
  bool removeHostFunction(const std::string& name);
  bool hasHostFunction(const std::string& name);

  // Runs the passes on a kernel that is about to be loaded, and binds its host functions.
  void applyTo(KernelImage& image);

  // For a device that loads whole programs: runs the passes on an object, and refuses one that
  // calls host functions.
  void applyTo(ir::Module& object);
  bool changesCode();

  void limitWorkers(unsigned workers) { workerLimit_ = workers; }
  unsigned workerLimit() const { return workerLimit_; }

  void clear();

 private:
  Observers observers_;
  std::atomic<unsigned> workerLimit_ = kAnyWorkers;

  std::recursive_mutex mutex_;  // A pass may register the functions that it makes kernels call.
  std::vector<Pass> passes_;
  std::map<std::string, Binder> binders_;
};

}  // namespace ocelot::executive
