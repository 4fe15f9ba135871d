#include "transforms/multicore_pipeline.h"

#include "ocelot/bits.h"
#include "ocelot/ir/builder.h"
#include "transforms/canonical_loops.h"
#include "transforms/check_bounds.h"
#include "transforms/dead_code.h"
#include "transforms/flatten_remainders.h"
#include "transforms/flow_edits.h"
#include "transforms/gang_width.h"
#include "transforms/infer_address_spaces.h"
#include "transforms/lower_switches.h"
#include "transforms/make_reducible.h"
#include "transforms/mask.h"
#include "transforms/pass_runner.h"
#include "transforms/prefetch_ahead.h"
#include "transforms/simplify_cfg.h"
#include "transforms/specialize_block.h"
#include "transforms/split_inductions.h"
#include "transforms/split_sign_tests.h"
#include "transforms/ssa.h"
#include "transforms/subkernels.h"
#include "transforms/thread_order.h"
#include "transforms/unroll_loops.h"
#include "transforms/version_full_gangs.h"
#include "transforms/write_backs.h"

namespace ocelot::transforms {
namespace {

// Conditional barriers can put one block into many subkernels.
constexpr std::size_t kMaxFusedGrowth = 8;
constexpr std::size_t kFusedAllowance = 20'000;
// In instructions times chunks: the largest subkernel that is worth compiling twice.
constexpr std::size_t kVersioningBudget = 1200;

constexpr std::size_t kGangUnrollingBudget = 300;  // In instructions times the block's chunks.
constexpr std::size_t kMaxUnrolledSubkernels = 24;
// In instructions. Beyond it, wider gangs and second versions take longer to compile than they
// save.
constexpr std::size_t kMaxTunedKernel = 8000;
// The axes of a block trade places only for whole vectors, and a clear gain.
constexpr std::uint32_t kMinTransposedRow = 8;
constexpr double kMinTransposedGain = 1.5;
// Rows of a power of two would all fall into the same sets of the cache.
constexpr std::uint32_t kContextPadding = 16;

analysis::ThreadLayout layOutThreads(Dim3 block, unsigned lanes) {
  const std::uint32_t threads = block.volume();
  // Half a vector that stays within a row beats a whole one that does not.
  const bool hasRows = block.y != 1 || block.z != 1;
  const bool halves = hasRows && lanes > 8 && block.x % lanes == lanes / 2;
  return {.chunk = halves ? lanes / 2 : lanes,
          .threads =
              threads == 0 ? kMaxBlockThreads : static_cast<unsigned>(alignUp(threads, kWarpSize))};
}

// The last gang may reach past the block's last thread.
void skipPadding(ir::Function& body, std::uint32_t threads) {
  const ir::BlockId start = prependEntry(body);
  const ir::BlockId leave = body.addBlock();
  body.blocks[leave].instructions = {{.opcode = ir::Opcode::Ret}};
  body.blocks[0].successors = {start, leave};
  ir::Builder build(body, body.blocks[0].instructions);
  ir::Operand count = ir::imm(threads);
  if (threads == 0) {
    count = build.read(ir::Special::NtidX);
    for (const ir::Special extent : {ir::Special::NtidY, ir::Special::NtidZ})
      count = build.mul(ir::Type::U32, count, build.read(extent));
  }
  build.branch(build.compare(ir::Mod::Lt, ir::Type::U32, build.read(ir::Special::Thread), count));
}

}  // namespace

MemoryLayout lowerToCore(ir::Module& module, const VectorMachine& machine,
                         const Configuration& configuration) {
  const PassRunner passes(module, configuration);
  ir::Function kernel = module.functions[0];
  legalize(module, kernel, machine.isNative);
  passes.after("legalize", kernel);
  passes.run("ssa", kernel, toSsa);
  passes.run("fold-constants", kernel, foldConstants, LaunchBounds());
  passes.run("dead-code", kernel, removeDeadCode);
  inferAddressSpaces(module, kernel);
  passes.after("infer-address-spaces", kernel);
  if (configuration.optimizationLevel == OptimizationLevel::Memory) {
    checkBounds(module, kernel);
    passes.after("check-bounds", kernel);
  }
  passes.run("lower-switches", kernel, lowerSwitches);
  passes.run("simplify-cfg", kernel, simplifyCfg);
  passes.run("make-reducible", kernel, makeReducible);
  module.functions[0] = std::move(kernel);
  return layOutMemory(module, module.functions[0]);
}

MulticorePipeline::MulticorePipeline(const ir::Module& core, const MemoryLayout& memory,
                                     const LaunchClass& launches, const VectorMachine& machine,
                                     const Configuration& configuration)
    : module_(core),
      machine_(machine),
      configuration_(configuration),
      threads_(launches.block.volume()),
      layout_(layOutThreads(launches.block, machine.lanes)),
      bounds_{.threads = layout_.threads} {
  if (!launches.hasHugeGrid) bounds_.blocksX = LaunchClass::kMaxOrdinaryBlocksX;
  const PassRunner passes(module_, configuration_);
  ir::Function kernel = specialize(core.functions[0], memory, launches);
  if (configuration.optimizationLevel == OptimizationLevel::Full)
    transposeIfFaster(kernel, memory, launches);
  passes.run("split-sign-tests", kernel, splitSignTests);
  std::size_t budget =
      configuration.optimizationLevel == OptimizationLevel::Full ? kUnrollingBudget : 0;
  for (bool unrolled = budget != 0; unrolled;) {
    toClosedSsa(kernel);
    unrolled = unrollLoops(kernel, budget);
    passes.after("unroll-loops", kernel);
    if (unrolled) clean(kernel);
  }
  // Before the cuts, which would have to store each induction variable for each thread.
  passes.run("closed-ssa", kernel, toClosedSsa);
  passes.run("split-inductions", kernel, splitInductions, layout_);
  clean(kernel);
  kernel_ = cutKernel(std::move(kernel), {.layout = layout_,
                                          .threads = threads_,
                                          .contextThreads = layout_.threads + kContextPadding,
                                          .localBytes = memory.localBytes,
                                          .subkernelSize = configuration.subkernelSize});
  passes.after("cuts", kernel_.function);
}

ir::Function MulticorePipeline::specialize(ir::Function kernel, const MemoryLayout& memory,
                                           const LaunchClass& launches) const {
  const PassRunner passes(module_, configuration_);
  passes.run("specialize-block", kernel, specializeBlock, launches.block);
  lowerMemory(module_, kernel, memory, layout_.threads + kContextPadding);
  passes.after("lower-memory", kernel);
  clean(kernel);
  if (launches.arguments != KnownArguments()) {
    passes.run("specialize-arguments", kernel, specializeArguments, launches.arguments);
    clean(kernel);
  }
  return kernel;
}

void MulticorePipeline::transposeIfFaster(ir::Function& kernel, const MemoryLayout& memory,
                                          LaunchClass launches) {
  ir::Function transposed = module_.functions[0];
  if (threads_ == 0 || launches.block.y % kMinTransposedRow != 0 ||
      kernel.instructionCount() > kMaxTunedKernel || !ignoresThreadOrder(transposed))
    return;
  transposeBlock(transposed);
  std::swap(launches.block.x, launches.block.y);
  transposed = specialize(std::move(transposed), memory, launches);
  const analysis::ThreadLayout layout = layOutThreads(launches.block, machine_.lanes);
  toClosedSsa(kernel);
  toClosedSsa(transposed);
  if (kMinTransposedGain * estimateCycles(transposed, layout) > estimateCycles(kernel, layout_))
    return;
  kernel = std::move(transposed);
  layout_ = layout;
}

void MulticorePipeline::clean(ir::Function& function) const {
  const PassRunner passes(module_, configuration_);
  passes.run("ssa", function, toSsa);
  passes.run("fold-constants", function, foldConstants, bounds_);
  passes.run("dead-code", function, removeDeadCode);
}

Subkernel MulticorePipeline::vectorize(std::uint32_t cut, ir::Function body) const {
  const PassRunner passes(module_, configuration_);
  const auto normalize = [&] {
    clean(body);
    fromSsa(body);
    passes.run("simplify-cfg", body, simplifyCfg);
    passes.run("make-reducible", body, makeReducible);
    passes.run("dedicate-exits", body, dedicateExits);
    passes.run("closed-ssa", body, toClosedSsa);
  };
  passes.after("subkernels", body);
  if (cut != 0) {
    clean(body);
    passes.run("write-backs", body, removeWriteBacks);
  }
  normalize();
  const bool tunes = configuration_.optimizationLevel == OptimizationLevel::Full &&
                     kernel_.function.instructionCount() <= kMaxTunedKernel;
  const unsigned gang = tunes ? chooseGang(body, layout_, machine_.registers)
                        : needsWarp(body) || countsWarps(body) ? kWarpSize
                                                               : layout_.chunk;
  if (gang > 1) {
    if (tunes) passes.run("prefetch-ahead", body, prefetchAhead, layout_, kernel_.spins());
    const bool testsState = kernel_.isScheduled && !kernel_.cuts[cut].isWholeBlock;
    if (!testsState && (threads_ == 0 || threads_ % gang != 0)) {
      fromSsa(body);
      skipPadding(body, threads_);
      normalize();
    }
    if (tunes && body.instructionCount() * (gang / layout_.chunk) <= kVersioningBudget) {
      passes.run("version-full-gangs", body, versionFullGangs, layout_, gang);
      normalize();
    }
    passes.run("mask", body, maskDivergence, layout_, gang);
    passes.run("simplify-cfg", body, simplifyCfg);
  } else {
    passes.run("prefetch-trips", body, prefetchTrips, layout_);
    passes.run("flatten-remainders", body, flattenRemainders);
  }
  clean(body);
  passes.after("final", body);
  return {cut, kernel_.cuts[cut].operation.origin, std::move(body), gang};
}

std::optional<BlockProgram> MulticorePipeline::fusedForm() const {
  BlockProgram program{.isScheduled = kernel_.isScheduled, .layout = layout_, .threads = threads_};
  std::size_t budget = kMaxFusedGrowth * kernel_.function.instructionCount() + kFusedAllowance;
  for (std::uint32_t cut = 0; cut < kernel_.cuts.size(); ++cut) {
    if (kernel_.cuts[cut].kind == Cut::Kind::Collective) continue;
    Subkernel subkernel = vectorize(cut, formFusedSubkernel(kernel_, cut));
    const std::size_t size = subkernel.body.instructionCount();
    if (size > budget) return std::nullopt;
    budget -= size;
    program.subkernels.push_back(std::move(subkernel));
  }
  // With constant thread numbers, the tests on them fold away, and so do the idle gangs.
  if (configuration_.optimizationLevel == OptimizationLevel::Full && threads_ != 0 &&
      program.subkernels.size() <= kMaxUnrolledSubkernels)
    for (Subkernel& subkernel : program.subkernels)
      subkernel.isUnrolled = subkernel.gang > 1 && subkernel.body.instructionCount() *
                                                           (layout_.threads / layout_.chunk) <=
                                                       kGangUnrollingBudget;
  return program;
}

BlockProgram MulticorePipeline::serialForm() const {
  const PassRunner passes(module_, configuration_);
  ir::Function body = formSerialSubkernels(kernel_);
  passes.run("simplify-cfg", body, simplifyCfg);
  clean(body);
  passes.after("final", body);
  return {.subkernels = {{.body = std::move(body)}},
          .isSerial = true,
          .isScheduled = true,
          .layout = layout_,
          .threads = threads_};
}

}  // namespace ocelot::transforms
