#include "executive/module.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "executive/architecture.h"
#include "executive/profile/profiler.h"
#include "executive/profile/variants.h"
#include "executive/stacked_kernel.h"
#include "executive/status.h"
#include "ocelot/bits.h"
#include "ocelot/ptx/printer.h"
#include "transforms/pass_runner.h"
#include "transforms/pipeline.h"
#include "transforms/runtime_calls.h"

namespace ocelot::executive {
namespace {

bool isInDeviceMemory(const ir::Variable& variable) {
  return variable.space == ir::Mod::Global || variable.space == ir::Mod::Const;
}

std::uint32_t architectureOf(const ir::Module& module) {
  constexpr std::string_view kPrefix = "sm_";
  std::uint32_t number = kArchitecture;
  for (const std::string& target : module.target)
    if (target.starts_with(kPrefix))
      std::from_chars(target.data() + kPrefix.size(), target.data() + target.size(), number);
  return number;
}

[[noreturn]] void failForLackOf(const LoadedKernel& kernel) {
  throw Error(ErrorKind::NoPtx, {kernel.moduleName},
              fmt::format("the PTX has no kernel '{}'. Make sure that __CUDA_ARCH__ does not "
                          "decide which kernels exist",
                          kernel.name));
}

}  // namespace

Module::Module(std::shared_ptr<Program> program, Device& device, int ordinal, Memory& memory,
               const Configuration& configuration, Extensions& extensions)
    : program_(std::move(program)),
      device_(device),
      ordinal_(ordinal),
      memory_(memory),
      configuration_(configuration),
      extensions_(extensions) {
  if (extensions.profiler) variants_ = std::make_unique<Variants>(*extensions.profiler, device);
  if (DeviceModules* loader = device.ownModules()) {
    whole_ = loadWhole(*loader);
    if (variants_) variants_->findTwinsIn(*whole_);
    return;
  }
  if (const std::optional<Placement>& given = program_->placement) {
    symbols_.insert(given->variables.begin(), given->variables.end());
    constantBank_ = given->constantBank;
    return;
  }
  const std::lock_guard lock(program_->managedMutex_);
  for (const ir::Variable* variable : placeVariables()) initialize(*variable);
}

Module::~Module() = default;

std::unique_ptr<DeviceModule> Module::loadWhole(DeviceModules& loader) {
  DeviceModules::Changes changes;
  if (transforms::hasUserPasses(configuration_) || extensions_.changesCode())
    changes.passes = [this](ir::Module& object) {
      transforms::runUserPasses(object, configuration_);
      extensions_.applyTo(object);
    };
  if (variants_ && extensions_.profiler->changesAnyCode())
    changes.additions = [&](const ptx::IndexedModule& linked, ir::Module& whole) {
      variants_->addTwins(linked, whole, changes.passes);
      if (transforms::isDumped(configuration_, "twins"))
        fmt::print(stderr, "{}", ptx::print(whole));
    };
  return loader.loadModule(*program_, changes);
}

std::vector<const ir::Variable*> Module::placeVariables() {
  const auto request = [&](std::uint64_t bytes, MemoryKind kind) {
    return Allocation{.bytes = std::max<std::uint64_t>(bytes, 1),
                      .kind = kind,
                      .device = ordinal_,
                      .isVariable = true};
  };
  std::vector<const ir::Variable*> fresh;
  std::vector<Symbol*> constants;
  std::uint32_t bankAlignment = 1;
  // The program gets these only once all variables have their memory.
  decltype(Program::managed_) managed;

  for (const ir::Variable& variable : declarations().variables) {
    if (!isInDeviceMemory(variable) || variable.linkage == ir::Linkage::Extern) continue;
    Symbol& symbol = symbols_[variable.name];
    symbol.bytes = variable.size();
    if (const auto old = program_->managed_.find(variable.name); old != program_->managed_.end()) {
      symbol.address = old->second->address();
      continue;
    }
    fresh.push_back(&variable);
    if (variable.space == ir::Mod::Const) {
      symbol.address = alignUp(constantBank_.bytes, variable.alignment());
      if (symbol.address > kConstantBankBytes || symbol.bytes > kConstantBankBytes - symbol.address)
        throw Error(ErrorKind::OutOfResources, {declarations().name},
                    fmt::format("'{}' does not fit in the {} bytes of constant memory. Make it a "
                                "__device__ variable",
                                demangle(variable.name), kConstantBankBytes));
      constantBank_.bytes = symbol.address + symbol.bytes;
      bankAlignment = std::max(bankAlignment, variable.alignment());
      constants.push_back(&symbol);
    } else if (variable.managed) {
      managed[variable.name] = std::make_unique<VariableStorage>(
          memory_, request(symbol.bytes, MemoryKind::Managed), variable.alignment());
      symbol.address = managed[variable.name]->address();
    } else {
      storage_.emplace_back(memory_, request(symbol.bytes, MemoryKind::Device),
                            variable.alignment());
      symbol.address = storage_.back().address();
    }
  }

  if (!constants.empty()) {
    storage_.emplace_back(memory_, request(constantBank_.bytes, MemoryKind::Device), bankAlignment);
    constantBank_.address = storage_.back().address();
    for (Symbol* constant : constants) constant->address += constantBank_.address;
  }
  program_->managed_.merge(managed);
  return fresh;
}

void Module::initialize(const ir::Variable& variable) {
  void* target = reinterpret_cast<void*>(addressOf(variable));
  device_.fill(target, 0, variable.size());
  if (!variable.initializer) return;

  std::vector<std::uint8_t> bytes = variable.initializer->bytes;
  for (const ir::Relocation& relocation : variable.initializer->relocations) {
    const std::uint64_t value = resolve(variable, relocation) >> 8 * relocation.firstByte;
    bytes.resize(std::max(bytes.size(), relocation.offset + relocation.byteCount));
    std::memcpy(&bytes[relocation.offset], &value, relocation.byteCount);
  }
  device_.copy(target, bytes.data(), std::min(bytes.size(), variable.size()));
}

std::uint64_t Module::resolve(const ir::Variable& owner, const ir::Relocation& relocation) const {
  const auto& functions = declarations().functions;
  const auto function = std::ranges::find(functions, relocation.symbol, &ir::Function::name);
  if (function != functions.end()) return function->address + relocation.addend;

  const auto& variables = declarations().variables;
  const auto variable = std::ranges::find(variables, relocation.symbol, &ir::Variable::name);
  if (variable == variables.end() || !isInDeviceMemory(*variable))
    throw Error(ErrorKind::InvalidPtx, {declarations().name},
                fmt::format("the initializer of '{}' names '{}', which is not in .global or .const",
                            owner.name, relocation.symbol));
  const bool isBankOffset = variable->space == ir::Mod::Const && !relocation.generic;
  return addressOf(*variable) - (isBankOffset ? constantBank_.address : 0) + relocation.addend;
}

Address Module::addressOf(const ir::Variable& variable) const {
  if (!isInDeviceMemory(variable)) return 0;
  const auto symbol = symbols_.find(variable.name);
  if (symbol == symbols_.end())
    throw Error(ErrorKind::InvalidPtx, {declarations().name},
                fmt::format("'{}' is declared, but no linked PTX defines it. Build the file that "
                            "does with -rdc=true and with PTX",
                            demangle(variable.name)));
  return symbol->second.address;
}

Symbol Module::variable(const std::string& name) {
  const std::lock_guard lock(symbolsMutex_);
  if (auto found = whole_ && !symbols_.contains(name) ? whole_->findVariable(name) : std::nullopt) {
    found->device = ordinal_;
    found->isVariable = found->isBorrowed = true;
    storage_.emplace_back(memory_, *found, 1);
    symbols_[name] = {found->address, found->bytes};
  }
  const auto symbol = symbols_.find(name);
  require(symbol != symbols_.end(), Status::UnknownSymbol);
  return symbol->second;
}

LoadedKernel& Module::kernel(const std::string& name) {
  std::unique_lock lock(kernelsMutex_);
  Lazy<LoadedKernel>& kernel = kernels_[name];
  lock.unlock();
  return kernel.get([&] { return load(name); });
}

LoadedKernel& Module::kernelAt(Address function) {
  const auto& functions = declarations().functions;
  const auto found = std::ranges::lower_bound(functions, function, {}, &ir::Function::address);
  require(found != functions.end() && found->address == function && found->isKernel,
          Status::UnknownSymbol);
  return kernel(found->name);
}

Address Module::share(const char* text) {
  const Allocation request{.bytes = std::strlen(text) + 1, .device = ordinal_, .isVariable = true};
  const std::lock_guard lock(textsMutex_);
  const auto [entry, isNew] = texts_.try_emplace(text, memory_, request, 1);
  const Address address = entry->second.address();
  if (isNew) device_.copy(reinterpret_cast<void*>(address), text, request.bytes);
  return address;
}

std::unique_ptr<LoadedKernel> Module::load(const std::string& name) {
  auto kernel = std::make_unique<LoadedKernel>();
  kernel->name = demangle(name);
  kernel->symbol = name;
  kernel->module = this;
  kernel->cannotRun = fmt::format("kernel '{}' cannot run", kernel->name);
  if (whole_)
    takeFromDevice(*kernel);
  else
    compile(*kernel);

  kernel->resources = kernel->code->resources();
  const std::uint32_t staticShared = kernel->resources.staticSharedBytes;
  if (staticShared > kDefaultSharedBytes)
    throw Error(ErrorKind::OutOfResources, {kernel->moduleName},
                fmt::format("kernel '{}' declares {} bytes of shared memory, and the limit is {}. "
                            "Use dynamic shared memory",
                            kernel->name, staticShared, kDefaultSharedBytes));
  kernel->maxDynamicSharedBytes = kDefaultSharedBytes - staticShared;
  return kernel;
}

void Module::takeFromDevice(LoadedKernel& kernel) {
  DeviceModule::KernelFacts facts;
  kernel.moduleName = whole_->name();
  kernel.code = whole_->findKernel(kernel.symbol, facts);
  if (!kernel.code) failForLackOf(kernel);
  kernel.parameters = std::move(facts.parameters);
  kernel.maxThreads = facts.maxThreads;
  kernel.constantBytes = facts.constantBytes;
  kernel.ptxArchitecture = facts.ptxArchitecture;
}

KernelImage Module::imageOf(const LoadedKernel& kernel,
                            const std::function<void(ir::Module&)>& change) const {
  const ptx::IndexedModule& index = program_->index();
  const auto id = index.findKernel(kernel.symbol);
  if (!id) failForLackOf(kernel);

  KernelImage image{.constantBank = constantBank_.address};
  explainingFailure(kernel.cannotRun, [&] {
    image.module = index.extract(*id);
    transforms::bindRuntimeCalls(image.module);
    transforms::runUserPasses(image.module, configuration_);
    extensions_.applyTo(image);
  });
  if (change) change(image.module);
  for (const ir::Variable& variable : image.module.variables)
    image.addresses.push_back(addressOf(variable));
  return image;
}

void Module::compile(LoadedKernel& kernel) {
  kernel.moduleName = declarations().name;
  KernelImage image = imageOf(kernel);
  const ir::Function& entry = image.module.functions.front();
  kernel.parameters = ir::layOutParameters(entry);
  kernel.requiredBlock = entry.requiredThreads;
  if (const auto bound = entry.requiredThreads ? entry.requiredThreads : entry.maxThreads)
    kernel.maxThreads = std::min<std::uint64_t>(bound->volume(), kMaxBlockThreads);
  kernel.constantBytes = constantBank_.bytes;
  kernel.ptxArchitecture = architectureOf(declarations());
  kernel.code = explainingFailure(kernel.cannotRun,
                                  [&] { return loadForAnyStack(device_, std::move(image)); });
}

}  // namespace ocelot::executive
