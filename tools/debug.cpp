// `ocelot debug` becomes the program, whose own runtime then starts the debugger.
#include "ocelot/config/settings.h"
#include "tools/commands.h"
#include "tools/program.h"

namespace ocelot::tools {

void addDebugCommand(CLI::App& app, std::span<char*> commandLine) {
  CLI::App* command = app.add_subcommand("debug", "Step through a CUDA program's kernels");
  command->footer(
      "The prompt comes before the first launch, and takes gdb's commands from standard input;\n"
      "'help' lists them. Compile with -lineinfo for source lines.\n\n"
      "Example:\n  nvcc -arch=sm_80 -lineinfo app.cu -o app && ocelot debug ./app");
  const auto words = addProgramArguments(*command, commandLine);

  command->callback([=] {
    config::setVariable(&Configuration::promptsAtStart, "true");
    prepareToRun(words()[0]);
    execute(words());
  });
}

}  // namespace ocelot::tools
