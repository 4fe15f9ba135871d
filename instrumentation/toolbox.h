// The tools of a run: built-in ones, specifications in files, and plugins.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "instrumentation/lynx.h"
#include "instrumentation/probes.h"

namespace ocelot::instrumentation {

struct LoadedTool {
  std::unique_ptr<lynx::Tool> tool;
  std::string name;
  std::unique_ptr<const Probes> probes;  // Null without a specification.

  bool changesCode() const { return probes || tool->transforms(); }
};

// Gives the PTX.
using Compiler = std::function<std::string(const Specification&)>;

std::vector<std::string_view> builtInToolNames();
// Otherwise the word is a path.
bool isBuiltInTool(std::string_view word);
bool isPlugin(std::string_view word);

// Throws an Error that names the first one at fault.
std::vector<LoadedTool> loadTools(std::span<const std::string> words, const Compiler& compile);

}  // namespace ocelot::instrumentation
