#include "transforms/pipeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/divergence.h"
#include "ocelot/bits.h"
#include "transforms/canonical_loops.h"
#include "transforms/check_bounds.h"
#include "transforms/dead_code.h"
#include "transforms/eliminate_barriers.h"
#include "transforms/flatten_remainders.h"
#include "transforms/fold_constants.h"
#include "transforms/hoist_special_values.h"
#include "transforms/infer_address_spaces.h"
#include "transforms/inline_calls.h"
#include "transforms/legalize.h"
#include "transforms/linear_scan.h"
#include "transforms/lower_memory.h"
#include "transforms/lower_switches.h"
#include "transforms/make_reducible.h"
#include "transforms/mask.h"
#include "transforms/pass_runner.h"
#include "transforms/predicate_to_select.h"
#include "transforms/prefetch_ahead.h"
#include "transforms/promote_variables.h"
#include "transforms/simplify_cfg.h"
#include "transforms/specialize_block.h"
#include "transforms/split_inductions.h"
#include "transforms/split_sign_tests.h"
#include "transforms/ssa.h"
#include "transforms/structurize.h"
#include "transforms/subkernels.h"
#include "transforms/unroll_loops.h"
#include "transforms/version_full_gangs.h"

namespace ocelot::transforms {
namespace {

using Needs = NamedPass::Needs;

analysis::ThreadLayout layoutOf(const PassContext& context) {
  return {.threads = static_cast<unsigned>(alignUp(context.block.volume(), kWarpSize))};
}

template <auto Pass>
void alone(const PassContext& /*context*/, ir::Function& function) {
  Pass(function);
}

template <auto Pass>
void withModule(const PassContext& context, ir::Function& function) {
  Pass(context.module, function);
}

template <auto Pass>
void forWarps(const PassContext& context, ir::Function& function) {
  Pass(function, layoutOf(context), kWarpSize);
}

void nothing(const PassContext& /*context*/, ir::Function& /*function*/) {}

void lowerMemoryFor(const PassContext& context, ir::Function& kernel) {
  lowerMemory(context.module, kernel, layOutMemory(context.module, kernel),
              layoutOf(context).threads);
}

// The kernel becomes its first subkernel, and the others join the module.
void formSubkernels(const PassContext& context, ir::Function& function) {
  const MemoryLayout memory = layOutMemory(context.module, function);
  toSsa(function);
  inferAddressSpaces(context.module, function);
  lowerSwitches(function);
  makeReducible(function);
  specializeBlock(function, context.block);
  lowerMemoryFor(context, function);
  toSsa(function);
  foldConstants(function);
  const CutKernel kernel =
      cutKernel(std::move(function), {.layout = layoutOf(context),
                                      .threads = static_cast<std::uint32_t>(context.block.volume()),
                                      .contextThreads = layoutOf(context).threads,
                                      .localBytes = memory.localBytes,
                                      .subkernelSize = context.configuration.subkernelSize});
  if (context.configuration.warpSize == 1) {
    function = formSerialSubkernels(kernel);
    return;
  }
  function = formFusedSubkernel(kernel, 0);
  for (std::uint32_t cut = 1; cut < kernel.cuts.size(); ++cut)
    if (kernel.cuts[cut].kind != Cut::Kind::Collective)
      context.module.functions.push_back(formFusedSubkernel(kernel, cut));
}

void printShapes(const PassContext& context, ir::Function& function) {
  const analysis::AcyclicFlow flow(function);
  const analysis::Divergence divergence(function, &flow, {.layout = layoutOf(context)});
  const std::vector<analysis::Shape> guesses = divergence.guessShapes();
  for (const ir::Block& block : function.blocks)
    for (const ir::Instruction& instruction : block.instructions)
      ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
        const ir::Register& declared = function.registers[result.id];
        if (declared.name.empty()) return;
        const bool isGuess = divergence.shapeOf(result) != guesses[result.id];
        fmt::print("// {}: {} {}: {}{}\n", function.name, ir::spelling(instruction.opcode),
                   declared.name, isGuess ? "likely " : "",
                   divergence.algebra(declared.type).describe(guesses[result.id]));
      });
}

constexpr NamedPass kPasses[] = {
    {"inline", "Replace calls by their callees' bodies, or by jumps to them", Needs::Variables,
     withModule<inlineCalls>},
    {"promote-variables", "Keep arguments and small local variables in registers", Needs::Variables,
     alone<promoteVariables>},
    {"predicate-to-select", "Replace guards by selects and branches", Needs::Variables,
     alone<predicateToSelect>},
    {"hoist-special-values", "Read special registers once, at the entry", Needs::Variables,
     alone<hoistSpecialValues>},
    {"simplify-cfg", "Bypass empty blocks and join chains of blocks", Needs::Variables,
     alone<simplifyCfg>},
    {"lower-switches", "Replace brx.idx by a binary search", Needs::Variables,
     alone<lowerSwitches>},
    {"make-reducible", "Give each cycle a single entry", Needs::Variables, alone<makeReducible>},
    {"canonical-loops", "Give each loop a preheader and one latch", Needs::Variables,
     alone<canonicalizeLoops>},
    {"dedicate-exits", "The same, and an exit of its own", Needs::Variables, alone<dedicateExits>},
    {"structurize", "Leave only if, else, loops, break and continue", Needs::Variables,
     alone<structurize>},
    {"sync-elimination", "Remove barriers that order nothing", Needs::Variables,
     withModule<eliminateBarriers>},
    {"linear-scan", "Reuse registers, and spill what passes --max-registers", Needs::Variables,
     [](const PassContext& context, ir::Function& function) {
       allocateByLinearScan(context.module, function, context.configuration.maxRegisters);
     }},
    {"legalize", "Rewrite a kernel into the core instructions", Needs::Core, nothing},
    {"ssa", "Put a kernel into SSA form, printed with phi instructions", Needs::Ssa, nothing},
    {"closed-ssa", "The same, with a phi for each value that leaves a loop", Needs::ClosedSsa,
     nothing},
    {"fold-constants", "Fold integer constants, copies and decided branches", Needs::Ssa,
     [](const PassContext&, ir::Function& function) { foldConstants(function); }},
    {"dead-code", "Remove what no effect depends on", Needs::Ssa, alone<removeDeadCode>},
    {"infer-address-spaces", "Give generic accesses a state space", Needs::Ssa,
     withModule<inferAddressSpaces>},
    {"check-bounds", "Call a checker before each access", Needs::Core, withModule<checkBounds>},
    {"specialize-block", "Derive thread indices from the flat %thread", Needs::Core,
     [](const PassContext& context, ir::Function& function) {
       specializeBlock(function, context.block);
     }},
    {"lower-memory", "Replace variables and windows by offsets", Needs::Core, lowerMemoryFor},
    {"shapes", "Print how each named register varies between threads", Needs::ClosedSsa,
     printShapes},
    {"unroll-loops", "Unroll short loops whose counter doubles or halves", Needs::ClosedSsa,
     [](const PassContext&, ir::Function& function) {
       std::size_t budget = kUnrollingBudget;
       unrollLoops(function, budget);
     }},
    {"split-sign-tests", "Part (a | b) < 0 into two tests", Needs::Ssa, alone<splitSignTests>},
    {"prefetch-ahead", "Prefetch what a later block will access", Needs::ClosedSsa,
     [](const PassContext& context, ir::Function& function) {
       prefetchAhead(function, layoutOf(context), false);
     }},
    {"prefetch-trips", "Prefetch what a loop will walk into", Needs::ClosedSsa,
     [](const PassContext& context, ir::Function& function) {
       prefetchTrips(function, layoutOf(context));
     }},
    {"split-inductions", "Part a strided induction variable into a start and a uniform advance",
     Needs::ClosedSsa,
     [](const PassContext& context, ir::Function& function) {
       splitInductions(function, layoutOf(context));
     }},
    {"flatten-remainders", "Run the last trips of an unrolled loop without branches",
     Needs::ClosedSsa, alone<flattenRemainders>},
    {"subkernels", "Cut a kernel at its barriers and spin loops", Needs::Core, formSubkernels},
    {"version-full-gangs", "Add a path for warps that pass their bounds tests whole",
     Needs::ClosedSsa, forWarps<versionFullGangs>},
    {"mask", "Turn divergent control flow into masks", Needs::ClosedSsa, forWarps<maskDivergence>},
};

void prepare(ir::Function& function, Needs needs) {
  if (needs == Needs::Ssa) {
    toSsa(function);
    return;
  }
  fromSsa(function);
  if (needs != Needs::ClosedSsa) return;
  lowerSwitches(function);
  makeReducible(function);
  toClosedSsa(function);
}

std::vector<std::string> userPasses(const Configuration& configuration) {
  std::vector<std::string> names;
  if (configuration.functionInlining) names.emplace_back("inline");
  if (configuration.syncElimination) names.emplace_back("sync-elimination");
  if (configuration.predicateToSelect) names.emplace_back("predicate-to-select");
  if (configuration.hoistSpecialValues) names.emplace_back("hoist-special-values");
  if (configuration.simplifyCFG) names.emplace_back("simplify-cfg");
  if (configuration.structuralTransform) names.emplace_back("structurize");
  if (configuration.linearScanAllocation) names.emplace_back("linear-scan");
  return names;
}

}  // namespace

std::span<const NamedPass> namedPasses() { return kPasses; }

void runPasses(const PassContext& context, std::span<const std::string> names) {
  std::vector<ir::Function>& functions = context.module.functions;
  const PassRunner runner(context.module, context.configuration);
  bool isCore = false;
  for (const std::string& name : names) {
    const NamedPass* pass = std::ranges::find(kPasses, name, &NamedPass::name);
    if (pass == std::end(kPasses))
      throw Error(ErrorKind::InvalidConfiguration,
                  fmt::format("there is no pass '{}'; `ocelot opt --help` lists them", name));
    const bool needsCore = pass->needs != Needs::Variables;
    const std::size_t count = functions.size();
    for (std::size_t id = 0; id < count; ++id) {
      if (functions[id].blocks.empty() || (needsCore && !functions[id].isKernel)) continue;
      ir::Function function = functions[id];  // A pass may add to the module.
      if (needsCore && !isCore && !function.isSsa) legalize(context.module, function);
      prepare(function, pass->needs);
      pass->run(context, function);
      runner.after(name, function);
      functions[id] = std::move(function);
    }
    isCore |= needsCore;
  }
  if (names.empty() ||
      std::ranges::find_if(names, [](auto& n) { return n.ends_with("ssa"); }) != names.end())
    return;
  std::ranges::for_each(functions, fromSsa);
}

bool hasUserPasses(const Configuration& configuration) {
  return !userPasses(configuration).empty();
}

void runUserPasses(ir::Module& module, const Configuration& configuration) {
  runPasses({module, configuration}, userPasses(configuration));
}

}  // namespace ocelot::transforms
