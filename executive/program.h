#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "executive/lazy.h"
#include "executive/memory.h"
#include "executive/reports.h"
#include "ocelot/ptx/parser.h"

namespace ocelot::executive {

class RunningGrid;

// In the PTX of that library. No other object calls into the driver by such names.
inline constexpr std::string_view kMarkOfNvidiaDeviceRuntime = "__cuda_syscall_cnpv2";

// Device code as a program hands it over while it runs, and the PTX in it.
struct GivenCode {
  std::string image;
  std::vector<ptx::Source> objects;
};

struct Symbol {
  Address address = 0;
  std::uint64_t bytes = 0;
};

// Where a module has its variables.
struct Placement {
  std::map<std::string, Symbol> variables;
  Symbol constantBank;
};

// A PTX module, apart from any device. Its text is fetched and indexed at the first use, so device
// code that a run never touches costs nothing and cannot fail it. It serves one runtime, and must
// not outlive it.
class Program {
 public:
  using Source = ptx::Source;
  // Answers the calls that kernels make of the API which the program was built for.
  using FrontDoor = std::uint64_t (*)(RunningGrid& grid, std::uint64_t function,
                                      std::span<const std::uint64_t> arguments);

  explicit Program(const std::function<Source()>& fetch)
      : fetch_([fetch] { return std::vector{fetch()}; }) {}
  // For separately compiled objects, which are linked.
  Program(std::function<std::vector<Source>()> fetch, FrontDoor door)
      : fetch_(std::move(fetch)), frontDoor_(door) {}

  FrontDoor frontDoor() const { return frontDoor_; }
  std::vector<Source> objects() const { return fetch_(); }

  // What the compiler's start-up code registered, if it did. A real GPU can take that as it is.
  const void* fatbinWrapper = nullptr;
  // Likewise for code that was loaded later. objects() may hold parts that only we can run.
  std::shared_ptr<const GivenCode> given;
  // For a replay, whose variables are in memory already.
  std::optional<Placement> placement;

  const ptx::IndexedModule& index() {
    return index_.get([&] {
      std::vector<Source> objects = fetch_();
      return explainingFailure("the device code cannot be loaded", [&] {
        return std::make_unique<ptx::IndexedModule>(std::move(objects));
      });
    });
  }

 private:
  friend class Module;

  const std::function<std::vector<Source>()> fetch_;
  const FrontDoor frontDoor_ = nullptr;
  Lazy<ptx::IndexedModule> index_;

  // Managed variables are one for all devices, and outlast a reset.
  std::mutex managedMutex_;
  std::map<std::string, std::unique_ptr<VariableStorage>> managed_;
};

}  // namespace ocelot::executive
