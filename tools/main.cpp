#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "ocelot/diagnostics.h"
#include "tools/commands.h"

namespace ocelot::tools {
namespace {

constexpr int kUsageStatus = 2;

int dispatch(std::span<char*> commandLine) {
  CLI::App app("Runs CUDA programs without a GPU, and works on the PTX inside them.", "ocelot");
  app.set_version_flag("--version", "ocelot " OCELOT_VERSION);
  app.require_subcommand(0, 1);

  addRunCommand(app, commandLine);
  addCheckCommand(app, commandLine);
  addDebugCommand(app, commandLine);
  addReplayCommand(app);
  addServeCommand(app);
  addDevicesCommand(app);
  addExtractCommand(app);
  addOptCommand(app);
  addTranslateCommand(app);
  addAnalyzeCommand(app);
  addCacheCommand(app);

  app.footer("'ocelot SUBCOMMAND --help' tells more. Settings come from configure.ocelot.");
  try {
    app.parse(static_cast<int>(commandLine.size()), commandLine.data());
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    reportError(fmt::format("{}. See 'ocelot {}--help'", error.what(),
                            chosen.empty() ? "" : chosen.front()->get_name() + ' '));
    return kUsageStatus;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kUsageStatus;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error(ErrorKind::System, fmt::format("cannot write the output: {}", strerror(errno)));
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace ocelot::tools

int main(int argc, char** argv) {
  try {
    return ocelot::tools::dispatch({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& error) {
    ocelot::reportError(error.what());
    return EXIT_FAILURE;
  }
}
