// The settings of a run: configure.ocelot, overridden by the environment. docs/configuration.md
// says what each one does, and settings.cpp ties it to its key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ocelot {

enum class OptimizationLevel { None, Basic, Full, Memory, Debug };

// Names or paths. In the environment they have commas between them, or else line ends.
struct Words : std::vector<std::string> {
  using vector::vector;
};

struct Configuration {
  std::vector<std::string> devices = {"llvm"};  // By ordinal.
  bool asynchronousKernelLaunch = true;
  OptimizationLevel optimizationLevel = OptimizationLevel::Full;
  int workerThreadLimit = -1;      // Below 1: one worker for each usable core.
  int warpSize = 32;               // 1 picks the serial form, and any other value the fused one.
  std::string hostCpu = "native";  // Or one of LLVM's names for a CPU.
  std::uint32_t cacheMebibytes = 512;
  bool perfMap = false;
  std::uint32_t scheduleSeed = 0;
  std::string nvidiaDriver;  // A path.
  bool openclSharesMemory = true;
  Words balancedDevices;

  std::string host = "127.0.0.1";
  std::uint32_t port = 2011;
  Words servers;
  std::string secretFile;
  std::string serverCertificate;  // A path.

  bool records = false;
  std::string recordDirectory = "trace";
  std::string recordPrefix = "check";
  std::string recordSuffix = ".trace";
  Words recordedKernels;
  Words recordedLaunches;

  std::uint32_t subkernelSize = 0;  // 0: cut only where the kernel needs it.
  bool simplifyCFG = false;
  bool hoistSpecialValues = false;
  bool predicateToSelect = false;
  bool functionInlining = false;
  bool structuralTransform = false;
  bool syncElimination = false;
  bool linearScanAllocation = false;
  std::uint32_t maxRegisters = 64;

  Words tools;
  Words instrumentedKernels;
  Words instrumentedLaunches;
  Words reports;
  std::string timeline;  // A path.

  bool isDebugged = false;
  std::string debuggerKernel;
  bool debugsEveryKernel = false;
  bool promptsAtStart = false;
  bool timesKernels = false;
  std::string kernelTimerFile = "traceKernelTimer.json";

  // The emulator's checks. One that is not set follows `checksByDefault`.
  bool checksByDefault = false;
  std::optional<bool> checksMemory;
  std::optional<bool> checksInitialization;
  std::optional<bool> checksLeaks;
  std::optional<bool> checksRaces;
  std::optional<bool> checksDeadlocks;
  bool ignoreIrrelevantWrites = true;
  Words checkedKernels;
  std::string suppressions;  // A path.
  std::string findingsLog;   // Where `ocelot check` collects the findings of all processes.

  bool verifyPasses = false;
  std::string dumpPasses;  // Names of passes with commas between them, or "all".

  bool instruments() const { return !tools.empty() || !reports.empty() || !timeline.empty(); }
  bool isOn(std::optional<bool> check) const { return check.value_or(checksByDefault); }
  bool checksAnything() const {
    return isOn(checksMemory) || isOn(checksInitialization) || isOn(checksLeaks) ||
           isOn(checksRaces) || isOn(checksDeadlocks);
  }
  bool operator==(const Configuration&) const = default;
};

// `opencl`, `amd` and `remote` each stand for several devices, and `opencl:1` for one of them.
inline bool isOpenCl(std::string_view family) { return family == "opencl" || family == "amd"; }
inline bool isFamily(std::string_view name) { return isOpenCl(name) || name == "remote"; }

struct DeviceChoice {
  std::string_view family;
  std::optional<std::size_t> number;
};
DeviceChoice splitDeviceName(std::string_view name);

// Reads the text of a configure.ocelot, which messages call `file`. Adds a located warning for each
// key without effect. Throws a located Error for bad syntax or a bad value.
Configuration parseConfiguration(std::string_view text, const std::string& file,
                                 std::vector<std::string>& warnings);

// The file at OCELOT_CONFIG, or else the configure.ocelot of the working directory if there is one,
// with the environment on top. Reports the warnings.
Configuration loadConfiguration();

// Overrides the devices for this process and its children. `names` has commas between them, and
// `flag` is what a message calls their source.
void overrideDevices(const std::string& names, const std::string& flag);

// Likewise for a list, whatever its words hold.
void overrideWords(Words Configuration::* field, const std::vector<std::string>& words);

// Makes child processes read the same file wherever they run, without repeating its warnings.
void bequeathConfiguration();

// The keys, their defaults and their effects, as the Markdown tables of docs/configuration.md.
std::string describeConfiguration();

}  // namespace ocelot
