// `ocelot run` sets up the environment and becomes the program, which so keeps its own output,
// signals and exit status.
#include "ocelot/config/settings.h"
#include "tools/commands.h"
#include "tools/instrument.h"
#include "tools/program.h"

namespace ocelot::tools {

void addRunCommand(CLI::App& app, std::span<char*> commandLine) {
  CLI::App* command = app.add_subcommand("run", "Run a CUDA program, unmodified");
  command->footer(
      "All that follows the program's name goes to the program. Its output, signals and exit\n"
      "status stay its own, and the programs that it starts run on Ocelot too.\n\n"
      "Example:\n  nvcc -arch=sm_80 app.cu -o app && ocelot run ./app input.dat\n"
      "  ocelot run --instrument instruction-count,memory-efficiency --report app.html ./app");
  const CLI::Option* device =
      command->add_option("--device", "The device to run on; several with commas between")
          ->type_name("NAME");
  const CLI::Option* balance =
      command
          ->add_option("--balance", "Move the program to these other devices while they are faster")
          ->type_name("NAME");
  const CLI::Option* record =
      command->add_option("--record", "Save launches there, for 'ocelot replay'")
          ->type_name("DIR")
          ->check(
              [](const std::string& path) { return path.empty() ? "a directory is needed" : ""; });
  const auto instrumenting = std::make_shared<InstrumentOptions>(*command);
  const auto words = addProgramArguments(*command, commandLine);

  command->callback([=] {
    if (record->count() != 0) {
      config::setVariable(&Configuration::records, "true");
      config::setVariable(&Configuration::recordDirectory,
                          std::filesystem::absolute(record->as<std::string>()));
    }
    if (balance->count() != 0)
      config::setVariable(&Configuration::balancedDevices, balance->as<std::string>());
    instrumenting->apply(record->count() != 0);
    if (device->count() != 0) overrideDevices(device->as<std::string>(), device->get_name());
    prepareToRun(words()[0]);
    execute(words());
  });
}

}  // namespace ocelot::tools
