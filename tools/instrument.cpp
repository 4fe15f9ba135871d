#include "tools/instrument.h"

#include <fmt/format.h>

#include <filesystem>

#include "executive/profile/profiler.h"
#include "ocelot/config/settings.h"

namespace ocelot::tools {

InstrumentOptions::InstrumentOptions(CLI::App& command) {
  const auto addList = [&](const char* flag, std::vector<std::string>& list, const char* type,
                           const std::string& help) {
    return command.add_option(flag, list, help)->type_name(type)->allow_extra_args(false);
  };
  addList("--instrument", tools_, "TOOL",
          fmt::format("Measure kernels with a specification (.c), a plugin (.so), or: {}",
                      fmt::join(instrumentation::builtInToolNames(), ", ")))
      ->delimiter(',');
  addList("--kernel", kernels_, "PATTERN",
          "Only the kernels whose name contains this; * is any text");
  addList("--launches", launches_, "3,5-9,100-", "Only these launches of theirs, from 0")
      ->delimiter(',');
  addList("--report", reports_, "FILE", "Write the results as .json or .html");
  command.add_option("--timeline", timeline_, "Write launches and copies as JSON for Perfetto")
      ->type_name("FILE");
}

void InstrumentOptions::apply(bool records) const {
  if (records && !kernels_.empty()) overrideWords(&Configuration::recordedKernels, kernels_);
  if (records && !launches_.empty()) overrideWords(&Configuration::recordedLaunches, launches_);
  for (const auto& [field, words] : {std::pair(&Configuration::tools, &tools_),
                                     {&Configuration::instrumentedKernels, &kernels_},
                                     {&Configuration::instrumentedLaunches, &launches_},
                                     {&Configuration::reports, &reports_}})
    if (!words->empty()) overrideWords(field, *words);
  if (!timeline_.empty()) config::setVariable(&Configuration::timeline, timeline_);
}

void startInstrumentation(const Configuration& configuration) {
  using namespace instrumentation;
  using std::filesystem::absolute;
  if (!configuration.instruments()) {
    if (!configuration.records &&
        (!configuration.instrumentedKernels.empty() || !configuration.instrumentedLaunches.empty()))
      reportWarning("kernels or launches are chosen, but no tool is. Add --instrument");
    return;
  }
  const Selection checked(configuration.instrumentedKernels, configuration.instrumentedLaunches);
  Words tools = configuration.tools;
  Words reports = configuration.reports;
  Words specifications;  // A plugin's own code runs only in the program.
  for (std::string& tool : tools) {
    if (!isBuiltInTool(tool) && (isPlugin(tool) || tool.ends_with(".c"))) {
      if (!std::filesystem::exists(tool))
        throw Error(ErrorKind::System, {tool}, "there is no such tool");
      tool = absolute(tool).lexically_normal();
    }
    if (!isPlugin(tool) && !isBuiltInTool(tool)) specifications.push_back(tool);
  }
  executive::loadTools(specifications, configuration);
  Reporter::forgetParent();
  const Reporter started(configuration);

  for (std::string& report : reports) report = absolute(report);
  overrideWords(&Configuration::tools, tools);
  overrideWords(&Configuration::reports, reports);
  if (!configuration.timeline.empty())
    config::setVariable(&Configuration::timeline, absolute(configuration.timeline));
}

}  // namespace ocelot::tools
