#include "ocelot/config/settings.h"

#include <algorithm>
#include <cstdlib>

namespace ocelot::config {
namespace {

constexpr Setting kSettings[] = {
    {"executive.devices", "OCELOT_DEVICE", &Configuration::devices,
     "The devices that programs see, in the order of their ordinals."},
    {"executive.asynchronousKernelLaunch", nullptr, &Configuration::asynchronousKernelLaunch,
     "Whether a launch returns before its kernel has finished."},
    {"executive.optimizationLevel", nullptr, &Configuration::optimizationLevel,
     "How kernels are compiled: `none`, `basic`, `full`, `memory` (adds bounds checks) or `debug` "
     "(unoptimized, with line tables)."},
    {"executive.workerThreadLimit", nullptr, &Configuration::workerThreadLimit,
     "The most threads that run a kernel's blocks. Below 1: one for each usable core."},
    {"executive.warpSize", nullptr, &Configuration::warpSize,
     "1 runs a block one thread at a time (the serial form); any other value runs warps as vectors "
     "(the fused form). Programs always see 32 lanes."},
    {"executive.hostCpu", "OCELOT_HOST_CPU", &Configuration::hostCpu,
     "The CPU to compile for: `native`, or an LLVM name such as `x86-64-v3` (AVX2)."},
    {"executive.scheduleSeed", "OCELOT_SCHEDULE_SEED", &Configuration::scheduleSeed,
     "Other than 0: the emulator interleaves warps and blocks at random, on one worker, and the "
     "same way for the same seed."},
    {"executive.cacheMebibytes", "OCELOT_CACHE_MEBIBYTES", &Configuration::cacheMebibytes,
     "The size of the cache of compiled kernels, under `XDG_CACHE_HOME`. 0 turns it off."},
    {"executive.perfMap", "OCELOT_PERF_MAP", &Configuration::perfMap,
     "Writes `/tmp/perf-PID.map`, from which `perf` takes the names of kernels."},
    {"executive.nvidiaDriver", "OCELOT_NVIDIA_DRIVER", &Configuration::nvidiaDriver,
     "The path of the driver library behind the [`nvidia` device](nvidia.md). Empty: the "
     "machine's `libcuda.so.1`."},
    {"executive.openclSharesMemory", "OCELOT_OPENCL_SHARES_MEMORY",
     &Configuration::openclSharesMemory,
     "Whether an [OpenCL device](opencl.md#memory) that can use the host's memory does so."},
    {"executive.balance", "OCELOT_BALANCE", &Configuration::balancedDevices,
     "Other devices that a program [moves to](switching.md#balancing) while they are faster."},
    {"executive.host", nullptr, &Configuration::host,
     "The server of the [`remote` device](remote.md)."},
    {"executive.port", "OCELOT_PORT", &Configuration::port, "Its port, also for `ocelot serve`."},
    {"executive.servers", "OCELOT_REMOTE", &Configuration::servers,
     "In place of those: `HOST:PORT` for each remote device."},
    {"executive.secretFile", "OCELOT_SECRET_FILE", &Configuration::secretFile,
     "What a server and its clients must both know. Empty: `ocelot/secret` under "
     "`XDG_CONFIG_HOME`."},
    {"executive.serverCertificate", "OCELOT_SERVER_CERTIFICATE", &Configuration::serverCertificate,
     "A PEM file with the certificates of the servers, or of their signers. Turns TLS on."},
    {"checkpoint.enabled", "OCELOT_RECORD", &Configuration::records,
     "Saves launches for [replay](replay.md)."},
    {"checkpoint.path", "OCELOT_RECORD_DIRECTORY", &Configuration::recordDirectory,
     "The directory for them."},
    {"checkpoint.prefix", nullptr, &Configuration::recordPrefix,
     "What a file's name has before its number."},
    {"checkpoint.suffix", nullptr, &Configuration::recordSuffix, "And after it."},
    {"checkpoint.kernelFilter", "OCELOT_RECORD_KERNELS", &Configuration::recordedKernels,
     "Only the kernels whose name contains one of these patterns."},
    {"checkpoint.launches", "OCELOT_RECORD_LAUNCHES", &Configuration::recordedLaunches,
     "Only these launches of those kernels, as in `instrument.launches`."},
    {"optimizations.subkernelSize", nullptr, &Configuration::subkernelSize,
     "Also cuts a kernel wherever a region grows past this many instructions. 0 is off."},
    {"optimizations.simplifyCFG", nullptr, &Configuration::simplifyCFG,
     "Merges and removes basic blocks before the device sees a kernel."},
    {"optimizations.hoistSpecialValues", nullptr, &Configuration::hoistSpecialValues,
     "Reads each constant special register once, at the entry, before the device sees a kernel."},
    {"optimizations.predicateToSelect", nullptr, &Configuration::predicateToSelect,
     "Turns guarded instructions into selects before the device sees a kernel."},
    {"optimizations.functionInlining", nullptr, &Configuration::functionInlining,
     "Inlines calls before the device sees a kernel."},
    {"optimizations.structuralTransform", nullptr, &Configuration::structuralTransform,
     "[Removes unstructured jumps](opencl.md#the-structural-transform) before the device sees a "
     "kernel."},
    {"optimizations.syncElimination", nullptr, &Configuration::syncElimination,
     "[Removes barriers that order nothing](analysis.md#removing-barriers) before the device sees "
     "a kernel."},
    {"optimizations.linearScanAllocation", nullptr, &Configuration::linearScanAllocation,
     "[Reallocates registers](nvidia.md#register-reallocation) before the device sees a kernel."},
    {"optimizations.maxRegisters", nullptr, &Configuration::maxRegisters,
     "The 32-bit registers that a function may then use. Other values go to local memory."},
    {"instrument.tools", "OCELOT_INSTRUMENT", &Configuration::tools,
     "The [tools](instrumentation.md) that measure kernels: built-in ones, `.c` files and "
     "plugins."},
    {"instrument.kernels", "OCELOT_INSTRUMENT_KERNELS", &Configuration::instrumentedKernels,
     "Only the kernels whose name contains one of these patterns."},
    {"instrument.launches", "OCELOT_INSTRUMENT_LAUNCHES", &Configuration::instrumentedLaunches,
     "Only these launches of those kernels, counted from 0: `3`, `\"5-9\"` or `\"100-\"`."},
    {"instrument.reports", "OCELOT_REPORT", &Configuration::reports,
     "The `.json` and `.html` files that the results go to."},
    {"instrument.timeline", "OCELOT_TIMELINE", &Configuration::timeline,
     "A file for Perfetto, with every launch and copy."},
    {"trace.debugger.enabled", nullptr, &Configuration::isDebugged,
     "Runs kernels on the emulator under the [debugger](debugging.md), which stops at a fault."},
    {"trace.debugger.kernelFilter", nullptr, &Configuration::debuggerKernel,
     "The debugger also stops at the start of this kernel, named plainly or mangled."},
    {"trace.debugger.alwaysAttach", nullptr, &Configuration::debugsEveryKernel,
     "The debugger also stops at the start of every kernel."},
    {"", "OCELOT_DEBUG", &Configuration::promptsAtStart,
     "Turns the debugger on and prompts before the first launch, as `ocelot debug` does."},
    {"trace.kernelTimer.enabled", nullptr, &Configuration::timesKernels,
     "Appends a line of JSON for each launch, with its `kernelRuntime` in seconds."},
    {"trace.kernelTimer.outputFile", nullptr, &Configuration::kernelTimerFile,
     "Where those lines go."},
    {"trace.memoryChecker.enabled", "OCELOT_CHECK_MEMORY", &Configuration::checksMemory,
     "Checks accesses, frees and copies on the emulator. `auto` is on under `ocelot check`, and "
     "otherwise off."},
    {"trace.memoryChecker.checkInitialization", "OCELOT_CHECK_INITIALIZATION",
     &Configuration::checksInitialization, "Likewise for the use of uninitialized values."},
    {"trace.memoryChecker.checkLeaks", "OCELOT_CHECK_LEAKS", &Configuration::checksLeaks,
     "Likewise for memory that is never freed."},
    {"trace.raceDetector.enabled", "OCELOT_CHECK_RACES", &Configuration::checksRaces,
     "Likewise for races in shared and global memory."},
    {"trace.raceDetector.ignoreIrrelevantWrites", nullptr, &Configuration::ignoreIrrelevantWrites,
     "Forgives a store that leaves memory as it was."},
    {"trace.deadlockDetector.enabled", "OCELOT_CHECK_DEADLOCKS", &Configuration::checksDeadlocks,
     "Checks for deadlocks and divergent barriers. `auto` as above."},
    {"trace.checkedKernels", "OCELOT_CHECK_KERNELS", &Configuration::checkedKernels,
     "Checks only the kernels whose name contains one of these patterns. The others run on "
     "`llvm`."},
    {"trace.suppressions", "OCELOT_SUPPRESSIONS", &Configuration::suppressions,
     "A file that lists findings to leave out."},
    {"", "OCELOT_CHECK", &Configuration::checksByDefault,
     "What `auto` means for the checks. `ocelot check` sets it."},
    {"", "OCELOT_FINDINGS_LOG", &Configuration::findingsLog,
     "A file to which findings are appended as lines of JSON. `ocelot check` sets it."},
    {"", "OCELOT_VERIFY", &Configuration::verifyPasses,
     "Verifies the IR after each pass, and names the pass that breaks it."},
    {"", "OCELOT_DUMP", &Configuration::dumpPasses,
     "Prints the IR to standard error after these passes: names with commas between, or `all`."},
};

constexpr LevelName kLevelNames[] = {
    {"none", OptimizationLevel::None},    {"basic", OptimizationLevel::Basic},
    {"full", OptimizationLevel::Full},    {"memory", OptimizationLevel::Memory},
    {"debug", OptimizationLevel::Debug},  {"aggressive", OptimizationLevel::Full},
    {"space", OptimizationLevel::Basic},  {"memcheck", OptimizationLevel::Memory},
    {"report", OptimizationLevel::Debug}, {"instrument", OptimizationLevel::None},
};

constexpr DeviceName kDeviceNames[] = {
    {"nvidia", "executive.enableNVIDIA"}, {"emulated", "executive.enableEmulated"},
    {"llvm", "executive.enableLLVM"},     {"opencl", ""},
    {"amd", "executive.enableAMD"},       {"remote", "executive.enableRemote"},
};

constexpr std::string_view kInertKeys[] = {
    "trace.database",
    "trace.inPlaceTraces",
    "checkpoint.verify",
    "cuda",
    "executive.reconvergenceMechanism",
    "executive.preferredISA",
    "executive.defaultDeviceID",
    "executive.required",
    "optimizations.mimdThreadScheduling",
    "optimizations.enforceLockStepExecution",
};

constexpr std::string_view kLabelKeys[] = {"ocelot", "version"};

}  // namespace

std::span<const Setting> settings() { return kSettings; }
void setVariable(Setting::Field field, const std::string& value) {
  setenv(std::ranges::find(kSettings, field, &Setting::field)->variable, value.c_str(), 1);
}
std::span<const LevelName> levelNames() { return kLevelNames; }
std::span<const DeviceName> deviceNames() { return kDeviceNames; }
std::span<const std::string_view> inertKeys() { return kInertKeys; }
std::span<const std::string_view> labelKeys() { return kLabelKeys; }

}  // namespace ocelot::config
