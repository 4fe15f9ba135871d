#include "tools/program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "executive/plugins.h"
#include "executive/record/recorder.h"
#include "ocelot/binary/elf_file.h"
#include "ocelot/config/configuration.h"
#include "tools/instrument.h"

namespace ocelot::tools {
namespace {

// The statuses that a shell gives.
constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;

std::string join(std::string_view first, std::string_view second) {
  return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ":", second);
}

std::string_view environment(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

void redirectCudaRuntime() {
  const std::string directory = executive::libraryDirectory();
  if (directory.find_first_of(":;") != std::string::npos)
    throw Error(ErrorKind::System, {directory},
                "the dynamic loader cannot use a path with ':' or ';'. Move Ocelot elsewhere");
  setenv("LD_LIBRARY_PATH", join(directory, environment("LD_LIBRARY_PATH")).c_str(), 1);

  // LD_PRELOAD splits at spaces too, but finds a plain name on the path above. Ours goes last,
  // because a sanitizer's library insists on being first.
  const std::string preload = directory.find(' ') == std::string::npos
                                  ? directory + "/" OCELOT_PRELOAD_FILE
                                  : OCELOT_PRELOAD_FILE;
  setenv("LD_PRELOAD", join(environment("LD_PRELOAD"), preload).c_str(), 1);
}

// Unless the user has chosen, clients that would hand the driver bare machine code keep their PTX.
void askClientsForPtx() {
  setenv("PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", 0);
  setenv("CUPY_COMPILE_WITH_PTX", "1", 0);
  setenv("CUPY_ACCELERATORS", "", 0);  // Its own CUB has PTX only for the newest GPUs.
}

bool isPath(const char* program) { return std::strchr(program, '/') != nullptr; }

void refuseIfFullyStatic(const char* program) {
  const auto file = binary::ElfFile::open(program);
  if (file && !file->hasInterpreter() && !file->fatbinSections().empty())
    throw Error(ErrorKind::Unsupported, {program},
                "this is not a dynamically linked program, so Ocelot cannot be loaded into it. "
                "Link it without -static");
}

}  // namespace

void prepareToRun(const char* program) {
  // A bad configuration must stop the run before the program starts.
  const Configuration configuration = loadConfiguration();
  executive::requireAnyDevice(configuration.devices);
  for (const std::string& name : configuration.balancedDevices) executive::requireAnyDevice({name});
  if (configuration.records) record::makeRecorder(configuration);
  bequeathConfiguration();
  if (isPath(program)) refuseIfFullyStatic(program);
  startInstrumentation(configuration);
  redirectCudaRuntime();
  askClientsForPtx();
}

void execute(char* const* words) {
  execvp(words[0], words);
  const int error = errno;
  const bool isHere = !isPath(words[0]) && access(words[0], X_OK) == 0;
  reportError(fmt::format("cannot run '{}': {}{}", words[0], std::strerror(error),
                          isHere ? fmt::format(". Did you mean './{}'?", words[0]) : ""));
  std::exit(error == ENOENT ? kNotFoundStatus : kCannotRunStatus);
}

std::function<char* const*()> addProgramArguments(CLI::App& command, std::span<char*> commandLine) {
  const CLI::Option* words = command.add_option("program", "The program and its arguments")
                                 ->type_name("PROGRAM [ARGS]")
                                 ->expected(1, -1)
                                 ->allow_extra_args()
                                 ->required();
  command.positionals_at_end();
  // From argv itself, because the parser would take an argument like "[a,b]" apart.
  return [&command, commandLine, words] {
    return commandLine.last(std::ranges::count(command.parse_order(), words)).data();
  };
}

}  // namespace ocelot::tools
