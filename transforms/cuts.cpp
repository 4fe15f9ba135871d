#include "transforms/cuts.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <unordered_set>
#include <utility>

#include "analysis/definitions.h"
#include "analysis/divergence.h"
#include "analysis/liveness.h"
#include "ocelot/bits.h"
#include "transforms/place_cuts.h"
#include "transforms/ssa.h"

namespace ocelot::transforms {
namespace {

using analysis::kBlockSpan;
using analysis::Node;
using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::RegisterId;

// A slot costs a store and a load for each vector. A scalar operation costs an eighth of one.
constexpr unsigned kVectorCost = 8;
constexpr unsigned kMaxRecomputeCost = 12 * kVectorCost;
constexpr std::uint32_t kArrayAlignment = 64;

Cut::Kind kindOf(const Instruction& operation) {
  if (operation.opcode == Opcode::Barrier) return Cut::Kind::Barrier;
  if (operation.opcode != Opcode::Cut) return Cut::Kind::Collective;
  const auto mark = static_cast<CutMark>(operation.sources[0].value);
  return mark == CutMark::Yield ? Cut::Kind::Yield : Cut::Kind::Pause;
}

// Marks what `graph` leads to from `work`, without going past a node for which `stops` holds.
std::vector<bool> flood(const analysis::Graph& graph, std::vector<Node> work,
                        const std::function<bool(Node)>& stops) {
  std::vector<bool> reached(graph.size());
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    if (!stops(node)) work.insert(work.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

// Registers that a phi joins.
using Merges = std::vector<std::pair<RegisterId, RegisterId>>;

// Values that a phi joins share an array unless one cut keeps both. A sum that is carried around a
// loop of barriers then stays where it is.
class SlotSharing {
 public:
  SlotSharing(const CutKernel& kernel, const Merges& merges)
      : leaders_(kernel.function.registers.size()), cuts_(leaders_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (std::uint32_t cut = 0; cut < kernel.cuts.size(); ++cut)
      for (const RegisterId id : kernel.cuts[cut].kept) cuts_[id].insert(cut);
    for (const auto& [first, second] : merges) {
      RegisterId large = leaderOf(first);
      RegisterId small = leaderOf(second);
      if (cuts_[large].size() < cuts_[small].size()) std::swap(large, small);
      if (large == small ||
          std::ranges::any_of(cuts_[small], [&](auto cut) { return cuts_[large].contains(cut); }))
        continue;
      cuts_[large].merge(cuts_[small]);
      leaders_[small] = large;
    }
  }

  RegisterId leaderOf(RegisterId id) {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }

 private:
  std::vector<RegisterId> leaders_;
  std::vector<std::set<std::uint32_t>> cuts_;  // That keep a member, for each leader.
};

class Cutter {
 public:
  Cutter(CutKernel& kernel, const CutOptions& options)
      : kernel_(kernel), function_(kernel.function), options_(options), flow_(function_) {}

  void run() {
    findCuts();
    // First on what is certain. Failing that, on what is likely, which the scheduler will check.
    for (const bool scheduled : {false, true}) {
      divergence_ = std::make_unique<analysis::Divergence>(
          function_, &flow_, analysis::Divergence::Options{options_.layout, scheduled});
      kernel_.isScheduled = scheduled;
      classifyCuts();
      if (std::ranges::all_of(kernel_.cuts, needsNoScheduler)) break;
    }
    if (kernel_.cuts.size() > 1) chooseRecipes();
    const Merges merges = findMerges();
    fromSsa(function_);
    assignSlots(merges);
  }

 private:
  static bool needsNoScheduler(const Cut& cut) {
    if (cut.kind == Cut::Kind::Collective) return !cut.mayLackLanes;
    return cut.isWholeBlock && cut.operation.results.empty();
  }

  void findCuts() {
    kernel_.cuts.push_back({.isWholeBlock = true});
    std::vector<Node> blocks;
    const analysis::Graph predecessors = analysis::reversed(analysis::flowGraph(function_));
    const analysis::Definitions definitions(function_);
    for (const Node block : flow_.dominators().order()) {
      if (block == flow_.end()) continue;
      const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
      if (instructions.empty() || !isCutPoint(instructions[0])) continue;
      Cut cut{.kind = kindOf(instructions[0]), .block = block, .operation = instructions[0]};
      cut.waitsForNone =
          cut.kind == Cut::Kind::Collective &&
          (takesLanesPresent(cut.operation) || namesLanesPresent(cut, predecessors, definitions));
      if (!cut.waitsForNone) blocks.push_back(block);
      kernel_.cuts.push_back(std::move(cut));
    }
    kernel_.reachesCut = flood(predecessors, blocks, [](Node /*block*/) { return false; });
  }

  // Whether its members come from an activemask, with no branch or join in between.
  bool namesLanesPresent(const Cut& cut, const analysis::Graph& predecessors,
                         const analysis::Definitions& definitions) const {
    const ir::Operand& members = cut.operation.sources.back();
    const Instruction* source = definitions.of(members);
    if (source == nullptr || source->opcode != Opcode::Activemask) return false;
    for (Node block = cut.block; block != definitions.blockOf(members);) {
      if (predecessors[block].size() != 1) return false;
      block = predecessors[block][0];
      if (function_.blocks[block].successors.size() != 1) return false;
    }
    return true;
  }

  void classifyCuts() {
    if (kernel_.cuts.size() == 1) return;
    // A thread that can reach no further cut is as good as exited.
    using Role = analysis::AcyclicFlow::Role;
    std::vector<Role> roles(flow_.graph().size(), Role::Gone);
    for (Node block = 0; block < function_.blocks.size(); ++block)
      if (kernel_.reachesCut[block]) roles[block] = Role::Ordinary;
    for (const Cut& cut : kernel_.cuts)
      if (!cut.waitsForNone) roles[cut.block] = Role::Stop;
    const std::vector<unsigned> ofLivingThreads = divergence_->controlSpans(roles);
    const std::vector<unsigned> ofAllThreads = divergence_->controlSpans();

    std::vector<Node> partings;  // Cuts at which only a part of a warp may stop.
    std::vector<bool> isBarrier(roles.size());
    for (Cut& cut : std::span(kernel_.cuts).subspan(1)) {
      const Instruction& operation = cut.operation;
      const std::size_t plainSources = operation.has(Mod::Red) ? 2 : 1;
      const bool waitsForAll = cut.kind == Cut::Kind::Barrier && !operation.has(Mod::Arrive) &&
                               operation.sources.size() == plainSources;
      cut.isWholeBlock =
          ofAllThreads[cut.block] == kBlockSpan && (waitsForAll || cut.kind == Cut::Kind::Pause);
      isBarrier[cut.block] =
          cut.kind == Cut::Kind::Barrier && ofLivingThreads[cut.block] >= analysis::kWarpSpan;
      if (ofLivingThreads[cut.block] < analysis::kWarpSpan && !cut.waitsForNone)
        partings.push_back(cut.block);
    }
    // The scheduler lets only whole warps go on from a barrier in fused form.
    const std::vector<bool> parted = flood(analysis::flowGraph(function_), partings,
                                           [&](Node block) { return isBarrier[block]; });
    for (Cut& cut : kernel_.cuts) cut.mayLackLanes = parted[cut.block] && !cut.waitsForNone;
  }

  static bool isRepeatable(const Instruction& instruction) {
    if (instruction.opcode == Opcode::Ld)
      return instruction.has(Mod::Param) && instruction.sources[0].isImmediate();
    return instruction.opcode != Opcode::Phi && ir::effectsOf(instruction) == ir::effect::Pure;
  }

  // Keeping a strided index would lose its shape, so that is recomputed whatever the cost. Other
  // values are, when they follow cheaply from the launch and from values that the block shares.
  void chooseRecipes() {
    const std::vector<analysis::Shape> guesses = divergence_->guessShapes();
    std::vector<unsigned> costs(function_.registers.size());
    for (const Node block : flow_.dominators().order()) {
      if (block == flow_.end()) continue;
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        if (!isRepeatable(instruction) || !instruction.results[0].isRegister()) continue;
        const ir::Operand result = instruction.results[0];
        const bool isShared = divergence_->uniformSpan(result) == kBlockSpan;
        const bool isIndex = !guesses[result.id].isVarying() && !ir::isFloat(instruction.type());
        const bool isSlow = instruction.opcode == Opcode::Div ||
                            instruction.opcode == Opcode::Rem || ir::isFloat(instruction.type());
        unsigned cost = isIndex || isShared ? 1 : isSlow ? kMaxRecomputeCost : kVectorCost;
        bool isAvailable = true;
        ir::forEachUse(instruction, [&](const ir::Operand& use) {
          const unsigned span = divergence_->uniformSpan(use);
          cost += costs[use.id];
          isAvailable &= kernel_.recipes.contains(use.id) ||
                         (!isShared && (span == kBlockSpan || (isIndex && span != 0)));
        });
        const bool isStrided = isIndex && divergence_->uniformSpan(result) == 0;
        if (!isAvailable || cost > (isStrided ? 8 : 1) * kMaxRecomputeCost) continue;
        costs[result.id] = cost;
        kernel_.recipes.emplace(result.id, instruction);
      }
    }
  }

  void require(Cut& cut, RegisterId id, std::unordered_set<RegisterId>& seen) const {
    if (!seen.insert(id).second) return;
    const auto recipe = kernel_.recipes.find(id);
    if (recipe == kernel_.recipes.end()) {
      cut.kept.push_back(id);
      return;
    }
    ir::forEachUse(recipe->second, [&](const ir::Operand& use) { require(cut, use.id, seen); });
    cut.recomputed.push_back(id);
  }

  Merges findMerges() const {
    Merges merges;
    for (const ir::Block& block : function_.blocks)
      for (const Instruction& phi : block.instructions)
        if (phi.opcode == Opcode::Phi && divergence_->uniformSpan(phi.results[0]) == 0)
          ir::forEachUse(phi, [&](const ir::Operand& use) {
            if (divergence_->uniformSpan(use) == 0) merges.emplace_back(phi.results[0].id, use.id);
          });
    return merges;
  }

  void assignSlots(const Merges& merges) {
    ContextLayout& context = kernel_.context;
    context.threads = options_.contextThreads;
    const auto addArray = [&](std::uint32_t elementSize) {
      return std::exchange(context.size,
                           alignUp(context.size + elementSize * context.threads, kArrayAlignment));
    };
    addArray(options_.localBytes);
    context.states = addArray(sizeof(ThreadState));
    std::size_t operands = 1;  // None has more results than that, or than sources.
    for (const Cut& cut : kernel_.cuts) operands = std::max(operands, cut.operation.sources.size());
    context.exchange = addArray(2 * operands * sizeof(std::uint64_t));
    if (kernel_.cuts.size() == 1) return;

    const analysis::Liveness liveness(function_);
    for (Cut& cut : std::span(kernel_.cuts).subspan(1)) {
      std::unordered_set<RegisterId> seen;
      ir::forEachDefinition(cut.operation,
                            [&](const ir::Operand& result) { seen.insert(result.id); });
      for (const RegisterId id : liveness.liveIn(function_.blocks[cut.block].successors[0]))
        require(cut, id, seen);
    }
    SlotSharing sharing(kernel_, merges);
    std::unordered_map<RegisterId, std::uint32_t> arrays;
    for (const Cut& cut : kernel_.cuts) {
      for (const RegisterId id : cut.kept) {
        if (kernel_.slots.contains(id)) continue;
        const ir::Type type = function_.registers[id].type;
        Slot slot{.size = type == ir::Type::Pred ? 4 : ir::sizeOf(type),
                  .uniformSpan = divergence_->uniformSpan(ir::reg(id))};
        const auto [array, isNew] = arrays.try_emplace(sharing.leaderOf(id));
        if (isNew) array->second = addArray(slot.size);
        slot.offset = array->second;
        if (slot.isUniform())
          slot.cell = std::exchange(context.cellsSize, context.cellsSize + kCellBytes);
        kernel_.slots.emplace(id, slot);
      }
    }
  }

  CutKernel& kernel_;
  ir::Function& function_;
  const CutOptions& options_;
  const analysis::AcyclicFlow flow_;
  std::unique_ptr<analysis::Divergence> divergence_;
};

}  // namespace

CutKernel cutKernel(ir::Function function, const CutOptions& options) {
  toClosedSsa(function);
  placeCuts(function, options.layout, options.subkernelSize);
  toClosedSsa(function);
  CutKernel kernel{.function = std::move(function)};
  kernel.wholeSpan = options.threads == 0 ? 0 : std::countr_zero(options.threads);
  Cutter(kernel, options).run();
  return kernel;
}

}  // namespace ocelot::transforms
