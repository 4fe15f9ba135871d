#include <fmt/format.h>

#include "executive/plugins.h"
#include "ocelot/ptx/parser.h"
#include "tools/commands.h"
#include "tools/ptx_input.h"
#include "tools/static_report.h"
#include "transforms/pipeline.h"
#include "transforms/runtime_calls.h"
#include "translator/il/lower.h"
#include "translator/il/opencl.h"
#include "translator/il/print.h"

namespace ocelot::tools {
namespace {

struct Options {
  PtxInput input;
  std::string language;
  std::string kernel;
};

constexpr const char* kRemarks = "remarks";

std::string translateKernel(const ir::Module& image, const Options& options,
                            const Configuration& configuration) {
  const Dim3 block = options.input.block();
  if (options.language == "il") return il::print(il::lower(image, configuration));
  if (options.language == "opencl") return il::printOpenCl(il::lower(image, configuration), block);
  return executive::openDevice("llvm", configuration)->translate(image, options.language, block);
}

// A kernel that we cannot take must not hide the others.
void analyze(const ir::Module& image, const std::string& title, const Options& options,
             const Configuration& configuration) {
  fmt::print("{}\n", title);
  try {
    fmt::print("{}", describeKernel(image, options.input.givenBlock()));
    fmt::print("{}", translateKernel(image, options, configuration));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
    fmt::print("  not analyzed further: {}\n", error.what());
  }
}

void translate(const Options& options) {
  const Configuration configuration = loadConfiguration();
  bool isFound = false;
  for (auto& [name, text] : options.input.modules()) {
    const ptx::IndexedModule module(std::move(text), name);
    for (const ir::Function& function : module.declarations().functions) {
      const std::optional<ir::FunctionId> kernel = module.findKernel(function.name);
      const std::string title = demangle(function.name);
      if (!kernel ||
          (options.kernel != function.name && title.find(options.kernel) == std::string::npos))
        continue;
      ir::Module image = module.extract(*kernel);
      transforms::bindRuntimeCalls(image);
      transforms::runUserPasses(image, configuration);
      if (options.language == kRemarks)
        analyze(image, title, options, configuration);
      else
        fmt::print("{}", translateKernel(image, options, configuration));
      isFound = true;
    }
  }
  if (!isFound)
    throw Error(ErrorKind::InvalidImage, {options.input.name()},
                options.kernel.empty()
                    ? "it defines no kernel"
                    : fmt::format("no kernel's name contains '{}'", options.kernel));
}

CLI::App* addCommand(CLI::App& app, const std::string& name, const std::string& summary,
                     const std::shared_ptr<Options>& options) {
  CLI::App* command = app.add_subcommand(name, summary);
  options->input.addOptionsTo(*command);
  command->add_option("--kernel", options->kernel, "Only the kernels whose name contains this")
      ->type_name("NAME");
  command->callback([options] { translate(*options); });
  return command;
}

}  // namespace

void addTranslateCommand(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App* command =
      addCommand(app, "translate", "Print the code that a kernel compiles to", options);
  command
      ->add_option("--to", options->language,
                   "LLVM IR, the host's assembly, the structured IL, or OpenCL C")
      ->type_name("llvm|asm|il|opencl")
      ->check(CLI::IsMember({"llvm", "asm", "il", "opencl"}).description(""))
      ->required();
  command->footer(
      "Each kernel becomes a module of its own. configure.ocelot applies as in a run.\n\n"
      "Example:\n  ocelot translate --to asm --kernel saxpy --block 128 ./app");
}

void addAnalyzeCommand(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  options->language = kRemarks;
  addCommand(app, "analyze",
             "Find races and deadlocks in kernels, and explain how they are vectorized", options)
      ->footer(
          "For each kernel it lists uniform values, barriers, races in shared memory, and whether\n"
          "each access is contiguous or gathered. Build with -lineinfo to get source lines, and "
          "give\n"
          "--block for surer findings.\n\n"
          "Example:\n  ocelot analyze --block 16,16 ./app");
}

}  // namespace ocelot::tools
