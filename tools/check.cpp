// `ocelot check` runs the program on the emulator with the checks on. The program's processes print
// their findings and append them to a log, from which come the summary and the exit status. So
// those are right however the program ends.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "executive/check/suppressions.h"
#include "ocelot/config/settings.h"
#include "ocelot/diagnostics.h"
#include "tools/commands.h"
#include "tools/program.h"

namespace ocelot::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFirstSignalStatus = 128;

struct Check {
  const char* name;
  std::optional<bool> Configuration::* field;
};

constexpr std::array kChecks = {Check{"memory", &Configuration::checksMemory},
                                Check{"uninitialized", &Configuration::checksInitialization},
                                Check{"leaks", &Configuration::checksLeaks},
                                Check{"races", &Configuration::checksRaces},
                                Check{"deadlocks", &Configuration::checksDeadlocks}};

struct Options {
  std::vector<std::string> only;
  std::vector<std::string> skipped;
  std::vector<std::string> kernels;
  std::string suppressions;
  std::string json;
  std::optional<std::uint32_t> seed;
};

[[noreturn]] void fail(const std::string& deed) {
  throw Error(ErrorKind::System, fmt::format("cannot {}: {}", deed, std::strerror(errno)));
}

// Through the environment, which beats the file and reaches the program's children too.
void configure(const Options& options, const std::string& log) {
  const Configuration given = loadConfiguration();
  bequeathConfiguration();
  const std::vector<std::string_view> devices(given.devices.size(), "emulated");
  config::setVariable(&Configuration::devices, fmt::to_string(fmt::join(devices, ",")));
  config::setVariable(&Configuration::checksByDefault, "true");
  config::setVariable(&Configuration::findingsLog, log);
  if (!options.kernels.empty()) overrideWords(&Configuration::checkedKernels, options.kernels);
  if (options.seed)
    config::setVariable(&Configuration::scheduleSeed, std::to_string(*options.seed));
  for (const auto& [name, field] : kChecks) {
    if (!options.only.empty())
      config::setVariable(field, std::ranges::count(options.only, name) ? "true" : "false");
    if (std::ranges::count(options.skipped, name) != 0) config::setVariable(field, "false");
  }
  if (!loadConfiguration().checksAnything())
    throw Error(ErrorKind::InvalidConfiguration, "every check is off");

  const std::string& path =
      options.suppressions.empty() ? given.suppressions : options.suppressions;
  const check::Suppressions readBeforeTheRun(path);
  if (!path.empty())
    config::setVariable(&Configuration::suppressions, std::filesystem::absolute(path));
}

// Returns the status that a shell would give.
int runAndWait(char* const* words) {
  static pid_t child = 0;
  std::fflush(nullptr);
  child = fork();
  if (child < 0) fail("start the program");
  if (child == 0) execute(words);
  // The terminal sends its own signals to the program as well.
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  for (const int signal : {SIGTERM, SIGHUP}) std::signal(signal, [](int got) { kill(child, got); });
  int status = 0;
  if (waitpid(child, &status, 0) < 0) fail("wait for the program");
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  reportError(fmt::format("the program was ended by a signal: {}", strsignal(WTERMSIG(status))));
  return kFirstSignalStatus + WTERMSIG(status);
}

// Each finding with its last count.
std::vector<Json> readFindings(const std::string& log) {
  std::vector<Json> findings;
  std::map<std::pair<int, int>, std::size_t> places;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    Json entry = Json::parse(line);
    const std::pair<int, int> key = {entry["process"], entry["number"]};
    entry.erase("number");
    if (entry.contains("kind")) {
      places[key] = findings.size();
      findings.push_back(std::move(entry));
    } else if (places.contains(key)) {  // A forked child also counts its parent's.
      findings[places[key]]["count"] = entry["count"];
    }
  }
  return findings;
}

void printSummary(const std::vector<Json>& findings, std::size_t suppressed) {
  std::string text = findings.empty() ? "no findings"
                                      : fmt::format("{} finding{}", findings.size(),
                                                    findings.size() == 1 ? "" : "s");
  if (suppressed != 0) text += fmt::format(", and {} suppressed", suppressed);
  for (const Json& finding : findings) {
    text += "\n  " + finding["kind"].get<std::string>();
    if (const Json& frames = finding["notes"][0]["frames"];
        !frames.empty() && frames.back()["line"] != 0)
      text += fmt::format(" at {}:{}", frames.back()["file"].get<std::string>(),
                          frames.back()["line"].get<int>());
    const std::uint64_t count = finding["count"];
    text += count == 1 ? ", once" : fmt::format(", {} times", count);
  }
  fmt::print(stderr, "ocelot: check: {}\n", text);
}

int checkProgram(const Options& options, char* const* words) {
  // A file with no name leaves nothing behind.
  const int descriptor = memfd_create("ocelot-findings", MFD_CLOEXEC);
  if (descriptor < 0) fail("make a log for the findings");
  const std::string log = fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
  configure(options, log);
  prepareToRun(words[0]);
  if (!options.json.empty() && !std::ofstream(options.json, std::ios::app))
    fail("write " + options.json);

  const int status = runAndWait(words);
  std::vector<Json> findings = readFindings(log);
  const std::size_t suppressed = std::erase_if(
      findings, [](const Json& finding) { return finding["suppressed"].get<bool>(); });
  for (Json& finding : findings) finding.erase("suppressed");
  printSummary(findings, suppressed);
  const Json report = {{"status", status}, {"suppressed", suppressed}, {"findings", findings}};
  if (!options.json.empty() && !(std::ofstream(options.json) << report.dump(2) << '\n'
                                                             << std::flush))
    fail("write " + options.json);
  return status != 0 || findings.empty() ? status : EXIT_FAILURE;
}

}  // namespace

void addCheckCommand(CLI::App& app, std::span<char*> commandLine) {
  CLI::App* command =
      app.add_subcommand("check", "Find memory errors, races and deadlocks in a CUDA program");
  command->footer(
      "The exit status is the program's, or 1 if that is 0 and there are findings. Compile with\n"
      "-lineinfo for source lines in kernels, and with -g for those on the host.\n\n"
      "Example:\n  nvcc -arch=sm_80 -lineinfo -g app.cu -o app && ocelot check ./app");
  const auto options = std::make_shared<Options>();
  std::vector<std::string> names;
  names.reserve(kChecks.size());
  for (const Check& each : kChecks) names.emplace_back(each.name);
  const auto addList = [&](const char* flag, std::vector<std::string>& list, const char* help) {
    command->add_option(flag, list, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(names));
  };
  addList("--only", options->only, "Run just these checks, with commas between");
  addList("--skip", options->skipped, "Leave these checks out");
  command
      ->add_option(
          "--kernel", options->kernels,
          "Check only the kernels whose name contains this, and run the others at full speed")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  command
      ->add_option("--suppressions", options->suppressions, "Leave out the findings that it lists")
      ->type_name("FILE");
  command->add_option("--json", options->json, "Also write the findings as JSON")
      ->type_name("FILE");
  command->add_option("--seed", options->seed, "Interleave threads at random, alike for one seed")
      ->type_name("N");
  const auto words = addProgramArguments(*command, commandLine);
  command->callback([=] { std::exit(checkProgram(*options, words())); });
}

}  // namespace ocelot::tools
