#include "instrumentation/toolbox.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "instrumentation/specification/clang.h"
#include "instrumentation/specification/splitter.h"
#include "ocelot/files.h"

namespace ocelot::instrumentation {

// X(name, stem): tools/STEM.c, which the build has embedded with its PTX.
#define OCELOT_SPECIFIED_TOOLS(X)           \
  X("instruction-count", instruction_count) \
  X("basic-block-count", basic_block_count) \
  X("branch-divergence", branch_divergence) \
  X("activity-factor", activity_factor)     \
  X("memory-efficiency", memory_efficiency) \
  X("bank-conflicts", bank_conflicts)       \
  X("barrier-count", barrier_count)         \
  X("clock-cycles", clock_cycles)

#define OCELOT_DECLARE_TOOL(name, stem) extern const char *const kText_##stem, *const kPtx_##stem;
OCELOT_SPECIFIED_TOOLS(OCELOT_DECLARE_TOOL)
extern const char* const kPrelude;

namespace {

constexpr std::string_view kKernelTime = "kernel-time";

struct BuiltIn {
  std::string_view name;
  const char* text;
  const char* ptx;
};

#define OCELOT_LIST_TOOL(name, stem) {name, kText_##stem, kPtx_##stem},
const BuiltIn kBuiltIns[] = {OCELOT_SPECIFIED_TOOLS(OCELOT_LIST_TOOL)};

class SpecifiedTool final : public lynx::Tool {
 public:
  SpecifiedTool(std::string name, std::string text)
      : name_(std::move(name)), text_(std::move(text)) {}

  std::string name() const override { return name_; }
  std::string specification() const override { return text_; }

 private:
  const std::string name_;
  const std::string text_;
};

class KernelTime final : public lynx::Tool {
 public:
  std::string name() const override { return std::string(kKernelTime); }
  void end(lynx::Launch& launch) override {
    launch.reportReal("seconds", launch.seconds());
    launch.reportCount("serial_blocks", launch.serialBlocks());
  }
};

// Never closed, since the tool lasts as long as the process.
std::unique_ptr<lynx::Tool> openPlugin(const std::string& path) {
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw Error(ErrorKind::System, fmt::format("cannot load the plugin: {}", dlerror()));
  const auto create = reinterpret_cast<lynx::Tool* (*)(unsigned)>(dlsym(library, "lynxCreateTool"));
  std::unique_ptr<lynx::Tool> tool(create != nullptr ? create(lynx::kInterfaceVersion) : nullptr);
  if (!tool)
    throw Error(ErrorKind::InvalidConfiguration, {path},
                create == nullptr ? "this is no plugin. Name its tool with LYNX_PLUGIN"
                                  : "this plugin was built for another version of Ocelot");
  return tool;
}

std::unique_ptr<lynx::Tool> openTool(const std::string& word) {
  if (word == kKernelTime) return std::make_unique<KernelTime>();
  if (const BuiltIn* found = std::ranges::find(kBuiltIns, word, &BuiltIn::name);
      found != std::end(kBuiltIns))
    return std::make_unique<SpecifiedTool>(word, found->text);
  if (isPlugin(word)) return openPlugin(word);
  if (!word.ends_with(".c"))
    throw Error(ErrorKind::InvalidConfiguration,
                fmt::format("there is no tool '{}'. Give a .c file, a plugin's .so, or one of: {}",
                            word, fmt::join(builtInToolNames(), ", ")));
  return std::make_unique<SpecifiedTool>(std::filesystem::path(word).stem(), readFile(word));
}

std::unique_ptr<Probes> probesOf(const std::string& text, const std::string& file,
                                 const Compiler& compile) {
  if (text.empty()) return nullptr;
  Specification specification = split(preprocess(text, file), file, kPrelude);
  const BuiltIn* known = std::ranges::find(kBuiltIns, text, &BuiltIn::text);
  const std::string ptx = known != std::end(kBuiltIns) ? known->ptx : compile(specification);
  return std::make_unique<Probes>(std::move(specification), ptx);
}

}  // namespace

std::vector<std::string_view> builtInToolNames() {
  std::vector<std::string_view> names;
  for (const BuiltIn& tool : kBuiltIns) names.push_back(tool.name);
  names.push_back(kKernelTime);
  return names;
}

bool isBuiltInTool(std::string_view word) {
  return std::ranges::count(builtInToolNames(), word) != 0;
}

bool isPlugin(std::string_view word) { return word.ends_with(".so"); }

std::vector<LoadedTool> loadTools(std::span<const std::string> words, const Compiler& compile) {
  std::vector<LoadedTool> tools;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (std::find(words.begin(), word, *word) != word) continue;
    LoadedTool loaded{openTool(*word)};
    loaded.name = loaded.tool->name();
    if (std::ranges::count(tools, loaded.name, &LoadedTool::name) != 0)
      throw Error(ErrorKind::InvalidConfiguration, {*word},
                  fmt::format("another tool is called '{}' too", loaded.name));
    loaded.probes = probesOf(loaded.tool->specification(),
                             isPlugin(*word) ? *word + " (its specification)" : *word, compile);
    tools.push_back(std::move(loaded));
  }
  return tools;
}

}  // namespace ocelot::instrumentation
