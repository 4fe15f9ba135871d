// The subcommands of `ocelot`, one a file. Each adds its options and a callback, which does the
// work and throws an Error to fail.
#pragma once

#include <CLI/App.hpp>
#include <span>

namespace ocelot::tools {

// `commandLine` is main's whole argv.
void addRunCommand(CLI::App& app, std::span<char*> commandLine);
void addCheckCommand(CLI::App& app, std::span<char*> commandLine);
void addDebugCommand(CLI::App& app, std::span<char*> commandLine);
void addDevicesCommand(CLI::App& app);
void addExtractCommand(CLI::App& app);
void addAnalyzeCommand(CLI::App& app);
void addCacheCommand(CLI::App& app);
void addOptCommand(CLI::App& app);
void addReplayCommand(CLI::App& app);
void addServeCommand(CLI::App& app);
void addTranslateCommand(CLI::App& app);

}  // namespace ocelot::tools
