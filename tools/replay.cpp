#include "executive/record/replay.h"

#include <fmt/format.h>

#include "ocelot/config/settings.h"
#include "ocelot/files.h"
#include "tools/commands.h"

namespace ocelot::tools {
namespace {

// Returns whether it went as recorded.
bool replay(const std::string& file) {
  config::setVariable(&Configuration::records, "false");
  record::Recording recording = record::decode(readFile(file), file);
  const std::string kernel = demangle(recording.kernel);
  const std::string recordedOn = recording.device;
  const bool hadFailed = recording.hasFailed;
  const record::Outcome outcome = record::replay(std::move(recording));

  const bool isAlike = outcome.hasFailed == hadFailed && outcome.differences.empty();
  const char* verdict = outcome.hasFailed
                            ? (hadFailed ? "fails, as it did" : "fails, as it did not")
                        : hadFailed ? "does not fail, as it did"
                        : isAlike   ? "leaves memory as it did"
                                    : "leaves other memory than it did";
  fmt::print("{}: on {}, '{}' {} on {}\n", file, outcome.device, kernel, verdict, recordedOn);
  for (const record::Difference& each : outcome.differences)
    fmt::print(
        "  {} of the {} bytes at {:#x} differ. The word at offset {}{} was {:#010x} and is "
        "{:#010x}\n",
        each.count, each.bytes, each.address, each.offset,
        each.variable.empty() ? "" : fmt::format(", in '{}',", each.variable), each.recorded,
        each.found);
  return isAlike;
}

}  // namespace

void addReplayCommand(CLI::App& app) {
  CLI::App* command = app.add_subcommand("replay", "Run a recorded launch again, and compare");
  command->footer(
      "The exit status is 1 if the outcome differs.\n\n"
      "Example:\n  ocelot run --record saved --kernel reduce ./app\n"
      "  ocelot replay --device emulated saved/check0.trace\n"
      "  ocelot check ocelot replay saved/check0.trace");
  const CLI::Option* device =
      command->add_option("--device", "The device to run on")->type_name("NAME");
  const CLI::Option* file =
      command->add_option("file", "A recording")->type_name("FILE")->required();
  command->callback([=] {
    if (device->count() != 0) overrideDevices(device->as<std::string>(), device->get_name());
    if (!replay(file->as<std::string>())) std::exit(EXIT_FAILURE);
  });
}

}  // namespace ocelot::tools
