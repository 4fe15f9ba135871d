#include "executive/multicore/kernel.h"

#include <fmt/format.h>

#include <cstring>

#include "executive/multicore/worker.h"
#include "transforms/pass_runner.h"
#include "transforms/ssa.h"

namespace ocelot::multicore {

namespace {

analysis::ParameterRoles rolesOf(ir::Function kernel, bool streams,
                                 const Configuration& configuration) {
  if (configuration.optimizationLevel != OptimizationLevel::Full) return {};
  transforms::toSsa(kernel);
  return analysis::findParameterRoles(kernel, streams);
}

}  // namespace

transforms::MemoryLayout admit(ir::Module& module, const Toolchain& toolchain,
                               const executive::HostFunctions& hostFunctions) {
  transforms::MemoryLayout memory =
      transforms::lowerToCore(module, toolchain.target.vectors(), toolchain.configuration);
  for (const ir::Block& block : module.functions[0].blocks) {
    for (const ir::Instruction& call : block.instructions) {
      if (call.opcode != ir::Opcode::Call) continue;
      const std::string& name = module.functions[call.sources[0].id].name;
      if ((!translator::serviceNamed(name) && !hostFunctions.contains(call.sources[0].id)) ||
          call.sources.size() > 1 + translator::kMaxServiceArguments)
        throw Error(
            ErrorKind::Unsupported, module.positionOf(call),
            fmt::format("the function {} is neither defined in the linked PTX nor provided by "
                        "the llvm device",
                        demangle(name)));
    }
  }
  return memory;
}

Kernel::Kernel(executive::KernelImage image, std::shared_ptr<Toolchain> toolchain,
               cpu::WorkerPool& pool)
    : image_(std::move(image)),
      toolchain_(std::move(toolchain)),
      pool_(pool),
      imageHandles_(analysis::findImageHandles(image_.module.functions[0])),
      asksToStream_(analysis::asksToStream(image_.module.functions[0])),
      memory_(admit(image_.module, *toolchain_, image_.hostFunctions)),
      specializer_(rolesOf(image_.module.functions[0], asksToStream_, toolchain_->configuration),
                   imageHandles_) {}

executive::KernelResources Kernel::resources() const {
  return {.staticSharedBytes = memory_.declaredSharedBytes, .localBytes = memory_.localBytes};
}

Variant& Kernel::variantFor(const executive::Launch& launch) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [launches, variant] : variants_)
    if (specializer_.suits(launches, launch)) return *variant;
  const transforms::LaunchClass launches = specializer_.nextClass(launch);
  return *variants_
              .emplace_back(launches, std::make_unique<Variant>(*toolchain_, image_.module, memory_,
                                                                launches))
              .second;
}

std::optional<executive::Fault> Kernel::run(const executive::Launch& launch) {
  static std::atomic<std::uint64_t> launchCount = 0;
  Variant& variant = variantFor(launch);

  // A parameter may ask for this much alignment, and a kernel may take its address.
  struct alignas(64) Line {
    std::array<std::uint64_t, 8> words;
  };
  const std::size_t hidden = memory_.hiddenParametersOffset / sizeof(std::uint64_t);
  std::vector<Line> buffer(
      (hidden + transforms::kFirstVariableAddress + image_.addresses.size()) / 8 + 1);
  auto* words = reinterpret_cast<std::uint64_t*>(buffer.data());
  std::ranges::copy(launch.parameters, reinterpret_cast<std::byte*>(words));
  words[hidden + transforms::kParametersAddress] = reinterpret_cast<std::uintptr_t>(words);
  words[hidden + transforms::kConstantBank] = image_.constantBank;
  std::ranges::copy(image_.addresses, words + hidden + transforms::kFirstVariableAddress);

  const Job job{.launch = launch,
                .variant = variant,
                .memory = memory_,
                .hostFunctions = image_.hostFunctions,
                .parameters = reinterpret_cast<const std::byte*>(words),
                .number = ++launchCount,
                .poolSize = pool_.size()};
  const unsigned workers = launch.workersOf(pool_.size());
  cpu::Grid grid(launch, variant.spins() ? Seating::seatsFor(launch, workers) : workers,
                 variant.spins());
  if (variant.spins()) {
    Seating seating(launch, grid, workers,
                    [&](unsigned seat) { Worker(job, grid, seat, &seating).run(); });
    pool_.run(workers, [&](unsigned thread) { seating.serve(thread); });
  } else {
    pool_.run(workers, [&](unsigned thread) { Worker(job, grid, thread).run(); });
  }
  if (launch.serialBlocks != nullptr) *launch.serialBlocks = grid.serialBlocks;
  if (grid.serialBlocks != 0 && transforms::isDumped(toolchain_->configuration, "serial-blocks"))
    fmt::print(stderr, "// {}: {} of {} blocks finished in serial form\n",
               demangle(image_.module.functions[0].name), grid.serialBlocks.load(),
               launch.grid.volume());
  return grid.fault();
}

}  // namespace ocelot::multicore
