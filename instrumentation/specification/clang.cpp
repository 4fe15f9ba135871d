#include "instrumentation/specification/clang.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

#include "instrumentation/specification/tokens.h"
#include "ocelot/diagnostics.h"
#include "ocelot/files.h"

namespace ocelot::instrumentation {
namespace {

constexpr const char* kClang = "clang-22";

// A file without a name, which leaves nothing behind.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  ~Scratch() { close(descriptor); }

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor); }

  const int descriptor = memfd_create("ocelot-specification", MFD_CLOEXEC);
};

// Returns an errno.
int runAndWait(std::vector<std::string> words, const Scratch (&streams)[3]) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const Scratch& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.descriptor, number++);
  pid_t child = 0;
  const int error = posix_spawnp(&child, kClang, &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  // The program may reap the child itself, so its output tells how it went.
  while (error == 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  return error;
}

std::string runClang(const char* stage, std::string_view code, const std::string& file) {
  std::istringstream flags(OCELOT_SPECIFICATION_FLAGS);
  std::vector<std::string> words{std::istream_iterator<std::string>(flags), {}};
  words.insert(words.begin(), kClang);
  words.insert(words.end(),
               {"-iquote", std::filesystem::absolute(file).parent_path(), "-Qunused-arguments",
                "-fno-caret-diagnostics", stage, "-", "-o", "-"});
  const Scratch streams[3];
  const auto& [input, output, messages] = streams;
  std::ofstream(input.path()) << code;
  if (const int error = runAndWait(std::move(words), streams); error != 0)
    throw Error(ErrorKind::System, {file},
                fmt::format("a specification needs {} on the PATH, which cannot be run: {}", kClang,
                            std::strerror(error)));
  std::string result = readFile(output.path());
  std::string said = readFile(messages.path());
  if (said.ends_with('\n')) said.pop_back();
  if (result.empty() || said.find("error: ") != std::string::npos)
    throw Error(ErrorKind::InvalidConfiguration, "the specification does not compile:\n" + said);
  if (!said.empty()) reportWarning(said);
  return result;
}

}  // namespace

std::string preprocess(std::string_view text, const std::string& file) {
  text = checkedText(text, file);
  if (text.find('#') == std::string_view::npos) return std::string(text);
  return runClang("-E", lineMarker(1, file) + std::string(text), file);
}

std::string identityOf(const Specification& specification) {
  return fmt::format("{} {}\n{}", kClang, OCELOT_SPECIFICATION_FLAGS, specification.code);
}

std::string compileToPtx(const Specification& specification) {
  return runClang("-S", specification.code, specification.file);
}

}  // namespace ocelot::instrumentation
