// `ocelot run` sets up the environment and becomes the program, which so keeps its own output,
// signals and exit status.
#include "ocelot/config/configuration.h"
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
  const auto instrumenting = std::make_shared<InstrumentOptions>(*command);
  const auto words = addProgramArguments(*command, commandLine);

  command->callback([=] {
    instrumenting->apply();
    if (device->count() != 0) overrideDevices(device->as<std::string>(), device->get_name());
    prepareToRun(words()[0]);
    execute(words());
  });
}

}  // namespace ocelot::tools
