// Runs a runtime's launches under the tools of Lynx (instrumentation/), and keeps its timeline.
//
// A launch is measured where it runs, in its stream, so the program need not wait for it, and
// graphs and child grids are covered like any other.
#pragma once

#include <map>
#include <mutex>

#include "executive/device.h"
#include "instrumentation/reports/reporter.h"
#include "instrumentation/selection.h"
#include "instrumentation/toolbox.h"
#include "ocelot/ptx/parser.h"

namespace ocelot::executive {

class Context;
struct LoadedKernel;
class ToolView;

// Compiles what the cache lacks. Throws an Error.
std::vector<instrumentation::LoadedTool> loadTools(std::span<const std::string> words,
                                                   const Configuration& configuration);

// Thread-safe.
class Profiler {
 public:
  // Throws an Error for a bad tool, selection or report.
  explicit Profiler(const Configuration& configuration);

  // Does the compiling that the launch will most likely need.
  void prepare(const LoadedKernel& kernel, const Launch& launch);
  std::optional<Fault> run(Context& context, const LoadedKernel& kernel, const Launch& launch);
  // The same work, which also appears on the timeline, if there is one.
  std::function<void()> timed(std::function<void()> work, instrumentation::Span span);
  // At the program's exit.
  void finish();

  // For Variants.
  bool changesAnyCode() const;
  bool changes(const lynx::Kernel& kernel) { return choiceFor(kernel).changesCode; }
  // `linked` has the text of the kernel's PTX.
  instrumentation::Plan instrument(ir::Module& module, const lynx::Kernel& kernel,
                                   const ptx::IndexedModule& linked, const Device& device);

 private:
  struct Choice {
    bool isSelected = false;
    std::vector<std::uint32_t> tools;  // Those that want it.
    bool changesCode = false;
  };

  const Choice& choiceFor(const lynx::Kernel& kernel);
  Device& deviceFor(Context& context, const std::string& name);
  void report(instrumentation::Measurement& measured, std::vector<ToolView>& views);

  const Configuration& configuration_;
  const instrumentation::Selection selection_;
  const std::vector<instrumentation::LoadedTool> tools_;

  std::mutex mutex_;  // Also for every call of a tool.
  instrumentation::Reporter reporter_;
  std::map<std::string, Choice> choices_;  // By symbol.
  std::map<std::string, std::unique_ptr<Device>> otherDevices_;
  std::uint64_t launches_ = 0;
  bool hasChosenLaunch_ = false;
  bool hasFinished_ = false;
  bool awaitsSummary_ = true;
};

}  // namespace ocelot::executive
