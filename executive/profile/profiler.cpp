#include "executive/profile/profiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "executive/context.h"
#include "executive/kernel_cache.h"
#include "executive/plugins.h"
#include "executive/profile/buffers.h"
#include "executive/profile/variants.h"
#include "instrumentation/insert.h"
#include "instrumentation/specification/clang.h"
#include "ocelot/ir/verifier.h"
#include "transforms/pass_runner.h"

namespace ocelot::executive {
namespace {

using instrumentation::LoadedTool;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string spell(Dim3 extent) { return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z); }

// A report with no tool named would be empty.
Words toolsOf(const Configuration& configuration) {
  if (configuration.tools.empty() && !configuration.reports.empty()) return {"kernel-time"};
  return configuration.tools;
}

bool usesHostMemory(Device& device) {
  return device.sharesHostMemory() && device.observer() == nullptr;
}

void quoteSites(instrumentation::Plan& plan, const ptx::IndexedModule& linked) {
  std::map<const char*, std::vector<std::string_view>> linesOfTexts;
  for (instrumentation::Site& site : plan.sites) {
    std::string_view text = linked.textOf(plan.functions[site.function]);
    std::vector<std::string_view>& lines = linesOfTexts[text.data()];
    if (lines.empty())
      for (; !text.empty(); text.remove_prefix(std::min(lines.back().size() + 1, text.size())))
        lines.push_back(text.substr(0, text.find('\n')));
    const std::string_view line =
        site.ptxLine - 1 < lines.size() ? lines[site.ptxLine - 1] : site.opcode;
    site.text = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  }
}

}  // namespace

std::vector<LoadedTool> loadTools(std::span<const std::string> words,
                                  const Configuration& configuration) {
  KernelCache cache(KernelCache::usersDirectory(),
                    std::uint64_t{configuration.cacheMebibytes} << 20);
  return instrumentation::loadTools(
      words, [&](const instrumentation::Specification& specification) {
        const std::string identity = identityOf(specification);
        if (std::optional<std::string> cached = cache.findMadeFrom(identity)) return *cached;
        const std::string ptx = compileToPtx(specification);
        cache.storeMadeFrom(identity, ptx);
        return ptx;
      });
}

Profiler::Profiler(const Configuration& configuration)
    : configuration_(configuration),
      selection_(configuration.instrumentedKernels, configuration.instrumentedLaunches),
      tools_(loadTools(toolsOf(configuration), configuration)),
      reporter_(configuration) {}

bool Profiler::changesAnyCode() const {
  return std::ranges::any_of(tools_, &LoadedTool::changesCode);
}

const Profiler::Choice& Profiler::choiceFor(const lynx::Kernel& kernel) {
  const std::lock_guard lock(mutex_);
  if (const auto found = choices_.find(kernel.symbol); found != choices_.end())
    return found->second;
  Choice choice{.isSelected = selection_.has(kernel)};
  for (std::uint32_t i = 0; choice.isSelected && i < tools_.size(); ++i) {
    if (!callTool(tools_[i], [&](lynx::Tool& tool) { return tool.wants(kernel); })) continue;
    choice.tools.push_back(i);
    choice.changesCode |= tools_[i].changesCode();
  }
  return choices_[kernel.symbol] = std::move(choice);
}

instrumentation::Plan Profiler::instrument(ir::Module& module, const lynx::Kernel& kernel,
                                           const ptx::IndexedModule& linked, const Device& device) {
  std::vector<const instrumentation::Probes*> probes(tools_.size());
  for (const std::uint32_t number : choiceFor(kernel).tools) {
    probes[number] = tools_[number].probes.get();
    const std::lock_guard lock(mutex_);
    callTool(tools_[number], [&](lynx::Tool& tool) {
      if (!tool.transforms()) return;
      const ir::ParameterLayout before = ir::layOutParameters(module.functions[0]);
      tool.transform(module);
      if (module.functions.empty() || module.functions[0].name != kernel.symbol ||
          ir::layOutParameters(module.functions[0]).sizes != before.sizes)
        throw std::runtime_error("the kernel must stay first, and keep its parameters");
      ir::verify(module);
    });
  }
  instrumentation::Plan plan =
      insertProbes(module, probes, {device.keepsTallies(), reporter_.showsSites()});
  transforms::PassRunner(module, configuration_).after("instrument", module.functions[0]);
  if (reporter_.showsSites()) quoteSites(plan, linked);
  return plan;
}

void Profiler::prepare(const LoadedKernel& kernel, const Launch& launch) {
  const bool isLikely =
      configuration_.instrumentedLaunches.empty() && changes({kernel.name, kernel.symbol});
  (isLikely ? kernel.module->variants().of(kernel, true).code : kernel.code)->prepare(launch);
}

Device& Profiler::deviceFor(Context& context, const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Device>& device = otherDevices_[name];
  if (!device && name != "nvidia") device = openDevice(name, configuration_);
  if (!device || !usesHostMemory(*device) || !usesHostMemory(context.device()))
    throw Error(
        ErrorKind::Unsupported,
        fmt::format("a tool cannot move a launch from '{}' to '{}', since they share no memory",
                    context.deviceName(), name));
  return *device;
}

std::optional<Fault> Profiler::run(Context& context, const LoadedKernel& kernel,
                                   const Launch& launch) {
  ProfiledLaunch profiled{launch, {{kernel.name, kernel.symbol}, context.deviceName()}};
  instrumentation::Measurement& measured = profiled.measured;
  const Choice& choice = choiceFor(measured.kernel);
  std::vector<ToolView> views;
  if (choice.isSelected) {
    const std::lock_guard lock(mutex_);
    profiled.number = launches_++;
    hasChosenLaunch_ |= selection_.hasLaunch(profiled.number);
    if (selection_.hasLaunch(profiled.number))
      for (const std::uint32_t tool : choice.tools)
        views.emplace_back(profiled, tools_[tool], tool);
    for (ToolView& view : views) view.begin();
  }
  const bool isInstrumented = std::ranges::any_of(
      views, [](const ToolView& view) { return view.takesPart() && view.loaded().changesCode(); });
  Device* other =
      measured.device != context.deviceName() ? &deviceFor(context, measured.device) : nullptr;

  Launch changed = launch;
  changed.serialBlocks = &profiled.serialBlocks;
  Kernel* code = kernel.code.get();
  std::optional<Buffers> buffers;
  explainingFailure(kernel.cannotRun, [&] {
    if (isInstrumented || other != nullptr) {
      const Variant& variant = kernel.module->variants().of(kernel, isInstrumented, other);
      code = variant.code.get();
      measured.plan = variant.plan;
    }
    if (isInstrumented) buffers.emplace(context, measured, views, changed);
    code->prepare(changed);
  });
  const double start = now();
  std::optional<Fault> fault = code->run(changed);
  measured.seconds = now() - start;
  if (buffers && !fault) buffers->read();

  const std::lock_guard lock(mutex_);
  if (reporter_.hasTimeline())
    reporter_.add({"kernel",
                   kernel.name,
                   measured.device,
                   Scheduler::runningStream(),
                   start,
                   measured.seconds,
                   {{"grid", spell(launch.grid)}, {"block", spell(launch.block)}}});
  if (!fault) report(measured, views);
  return fault;
}

void Profiler::report(instrumentation::Measurement& measured, std::vector<ToolView>& views) {
  for (ToolView& view : views) {
    if (view.takesPart()) {
      view.end();
      measured.tools.push_back(std::move(view.result));
      continue;
    }
    for (std::size_t slot = 0; slot < measured.slots.size(); ++slot)
      if (measured.plan->slots[slot].tool == view.result.tool) measured.slots[slot] = 0;
  }
  if (measured.tools.empty()) return;
  reporter_.add(measured, views[0].number(), views[0].grid(), views[0].block());
  // A destructor may launch kernels after the summary. They get one of their own.
  if (!std::exchange(awaitsSummary_, true))
    on_exit([](int, void* self) { static_cast<Profiler*>(self)->finish(); }, this);
}

std::function<void()> Profiler::timed(std::function<void()> work, instrumentation::Span span) {
  if (!reporter_.hasTimeline()) return work;
  return [this, timed = std::move(work), described = std::move(span)] {
    instrumentation::Span taken = described;
    taken.stream = Scheduler::runningStream();
    taken.start = now();
    timed();
    taken.seconds = now() - taken.start;
    const std::lock_guard lock(mutex_);
    reporter_.add(taken);
  };
}

void Profiler::finish() {
  const std::lock_guard lock(mutex_);
  awaitsSummary_ = false;
  reporter_.summarize();
  if (std::exchange(hasFinished_, true)) return;
  if (launches_ == 0 && !choices_.empty() && !configuration_.instrumentedKernels.empty())
    reportWarning(fmt::format("no kernel whose name contains '{}' was launched",
                              fmt::join(configuration_.instrumentedKernels, "' or '")));
  if (launches_ != 0 && !hasChosenLaunch_)
    reportWarning(fmt::format("there was no launch {}: the last was number {}",
                              fmt::join(configuration_.instrumentedLaunches, " or "),
                              launches_ - 1));
  for (const LoadedTool& loaded : tools_) {
    try {
      callTool(loaded, [](lynx::Tool& tool) { tool.finish(); });
    } catch (const Error& error) {
      reportError(error.what());
    }
  }
}

}  // namespace ocelot::executive
