#include "api/ocelot.h"

#include <fmt/format.h>

#include <istream>
#include <iterator>

#include "api/generator_adapter.h"
#include "api/pass.h"
#include "executive/architecture.h"
#include "executive/launch.h"
#include "executive/runtime.h"

namespace ocelot {
namespace {

using executive::Context;
using executive::Program;
using executive::Runtime;

Runtime& runtime() { return Runtime::ofProcess(); }
executive::Extensions& extensions() { return runtime().extensions(); }

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(ErrorKind::InvalidConfiguration,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

Context& contextOf(int ordinal) {
  if (ordinal == -1) ordinal = Runtime::currentDevice();
  if (ordinal < 0 || ordinal >= runtime().deviceCount())
    refuse("there is no device {}; the last is {}", ordinal, runtime().deviceCount() - 1);
  return runtime().context(ordinal);
}

class NamedModules {
 public:
  void add(const std::string& name, std::shared_ptr<Program> program) {
    const std::lock_guard lock(mutex_);
    if (!programs_.emplace(name, std::move(program)).second)
      refuse("a module named '{}' is already registered", name);
  }
  std::shared_ptr<Program> find(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return entryOf(name)->second;
  }
  void remove(const std::string& name) {
    const std::lock_guard lock(mutex_);
    runtime().unload(*programs_.extract(entryOf(name)).mapped());
  }
  void clear() {
    const std::lock_guard lock(mutex_);
    programs_.clear();
  }

 private:
  using Programs = std::map<std::string, std::shared_ptr<Program>>;

  Programs::iterator entryOf(const std::string& name) {
    const auto found = programs_.find(name);
    if (found == programs_.end()) refuse("no module named '{}' is registered", name);
    return found;
  }

  std::mutex mutex_;
  Programs programs_;
};

NamedModules& modules() {
  static NamedModules all;
  return all;
}

std::vector<const void*> match(const executive::LoadedKernel& kernel,
                               const std::vector<Argument>& arguments) {
  const std::vector<std::uint32_t>& sizes = kernel.parameters.sizes;
  if (arguments.size() != sizes.size())
    refuse("kernel '{}' takes {} arguments, not {}", kernel.name, sizes.size(), arguments.size());
  std::vector<const void*> addresses;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (arguments[i].bytes != sizes[i])
      refuse("argument {} of kernel '{}' must have {} bytes, not {}", i + 1, kernel.name, sizes[i],
             arguments[i].bytes);
    addresses.push_back(arguments[i].address);
  }
  return addresses;
}

void spread(int (&fields)[3], Dim3 extent) {
  std::ranges::copy(std::array{extent.x, extent.y, extent.z}, fields);
}

}  // namespace

void addTraceGenerator(::trace::TraceGenerator& generator, bool persistent) {
  using Term = executive::Observers::Term;
  extensions().observers().add(std::make_shared<api::GeneratorAdapter>(generator),
                               persistent ? Term::UntilCleared : Term::NextLaunch);
}

void clearTraceGenerators() { extensions().observers().clear(); }

void addPTXPass(::transforms::Pass& pass) {
  extensions().addPass({.owner = &pass, .name = pass.name, .run = [&pass](ir::Module& module) {
                          pass.runOnModule(module);
                        }});
}

void removePTXPass(::transforms::Pass& pass) {
  if (!extensions().removePass(&pass)) refuse("the pass '{}' has not been added", pass.name);
}

void clearPTXPasses() { extensions().clearPasses(); }

void registerPTXModule(std::istream& ptx, const std::string& name) {
  if (!ptx) refuse("the PTX of module '{}' cannot be read", name);
  registerPTXModule(std::string(std::istreambuf_iterator<char>(ptx), {}), name);
}

void registerPTXModule(const std::string& ptx, const std::string& name) {
  auto program = std::make_shared<Program>([=] { return Program::Source{name, ptx}; });
  program->index();  // So that this call reports what is wrong outside the bodies.
  modules().add(name, std::move(program));
}

void unregisterModule(const std::string& name) { modules().remove(name); }

void launch(const std::string& module, const std::string& kernel,
            const LaunchConfiguration& configuration, const std::vector<Argument>& arguments) {
  const std::shared_ptr<Program> program = modules().find(module);
  if (!program->index().findKernel(kernel))
    refuse("module '{}' has no kernel '{}'", module, kernel);
  Context& context = contextOf(-1);
  const auto& [grid, block, sharedBytes] = configuration;
  try {
    context.requireHealthy();
    const auto loaded = context.kernel(program, kernel);
    executive::launch(context, context.legacyStream(), loaded,
                      {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes},
                      match(*loaded, arguments).data());
  } catch (const executive::Refusal& refusal) {
    using enum executive::Status;
    refuse("kernel '{}' did not run: {}", kernel,
           context.fault() != Success         ? "a kernel has failed; see clearErrors"
           : refusal.status() == OutOfMemory  ? "the device is out of memory"
           : refusal.status() == NotPermitted ? "a stream's callback may not launch"
                                              : "its grid, block or shared memory is out of range");
  }
}

void limitWorkerThreads(unsigned limit) {
  if (limit == 0) refuse("kernels need at least one worker thread");
  extensions().limitWorkers(limit);
}

PointerMap contextSwitch(unsigned to, unsigned from) {
  if (const unsigned count = runtime().deviceCount(); std::max(to, from) >= count)
    refuse("there is no device {}; the last is {}", std::max(to, from), count - 1);
  runtime().switchDevice(static_cast<int>(to), static_cast<int>(from));
  return {};
}

void getDeviceProperties(::executive::DeviceProperties& properties, int device) {
  Context& context = contextOf(device);
  const executive::DeviceProperties& own = context.device().properties();
  properties = {.ISA = context.deviceName(),
                .name = own.name,
                .totalMemory = own.memoryBytes,
                .multiprocessorCount = own.multiprocessors,
                .maxThreadsPerBlock = kMaxBlockThreads,
                .maxThreadsPerMultiProcessor = executive::kMultiprocessorThreads,
                .sharedMemPerBlock = executive::kDefaultSharedBytes,
                .totalConstantMemory = executive::kConstantBankBytes,
                .SIMDWidth = kWarpSize,
                .regsPerBlock = executive::kMultiprocessorRegisters,
                .clockRate = static_cast<int>(own.clockKilohertz),
                .major = static_cast<int>(own.architecture / 10),
                .minor = static_cast<int>(own.architecture % 10),
                .stackSize = context.preferences().stackBytes,
                .printfFIFOSize = context.preferences().printfBufferBytes};
  spread(properties.maxThreadsDim, executive::kMaxBlock);
  spread(properties.maxGridSize, executive::kMaxGrid);
}

void clearErrors() {
  runtime().scheduler().waitForAll();
  for (int ordinal = 0; ordinal < runtime().deviceCount(); ++ordinal)
    if (Context* context = runtime().openedContext(ordinal)) context->clearFault();
}

void reset() {
  for (int ordinal = 0; ordinal < runtime().deviceCount(); ++ordinal) runtime().reset(ordinal);
  modules().clear();
  extensions().clear();
}

}  // namespace ocelot
