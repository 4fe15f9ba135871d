#include "analysis/spin_loops.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/loops.h"

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;

// Unlike an atomic that takes a ticket, these are worth repeating only to wait.
bool isPoll(const Instruction& access) {
  return access.opcode == Opcode::Ld ||
         (access.opcode == Opcode::Atom &&
          (access.has(Mod::Cas) || access.sources[2].isImmediate(0)));
}

// Follows the watched values through one loop, along data and control dependences.
class Influence {
 public:
  Influence(const ir::Function& function, const Loop& loop) {
    for (bool changed = true; changed;) {
      const auto before = state();
      for (const Node block : loop.blocks)
        for (const Instruction& instruction : function.blocks[block].instructions)
          visit(instruction, block == loop.header);
      changed = before != state();
    }
  }

  bool reaches(const Instruction& instruction) const {
    bool found = false;
    ir::forEachUse(instruction, [&](const ir::Operand& use) { found |= values_.contains(use.id); });
    return found;
  }
  bool steersBranch() const { return steersBranch_; }
  bool watchesOtherBlocks() const { return watchesOtherBlocks_; }

 private:
  std::tuple<std::size_t, bool, bool, bool, ir::Modifiers> state() const {
    return {values_.size(), steersBranch_, fenced_, mayRelay_, reachedSpaces_};
  }

  bool isWatched(const Instruction& instruction) const {
    switch (instruction.opcode) {
      case Opcode::Atom: return instruction.results[0].isRegister();
      case Opcode::Mov: return ir::effectsOf(instruction) != ir::effect::Pure;
      case Opcode::Ld:
        if (reachedSpaces_.has(instruction.space()) && !instruction.has(Mod::Nc)) return true;
        if (instruction.space() == Mod::Context) return false;
        return instruction.pick(ir::kOrders) != Mod::None ||
               (fenced_ && instruction.space() != Mod::Param && !instruction.has(Mod::Nc));
      default: return false;
    }
  }

  void visit(const Instruction& instruction, bool inHeader) {
    const bool isReached = reaches(instruction);
    fenced_ |= instruction.opcode == Opcode::Fence;
    steersBranch_ |= isReached && ir::isTerminator(instruction);
    const bool watched = isWatched(instruction);
    // One thread may poll for others, and tell them through memory. Most loops that store a ticket
    // in global memory only fill a queue, so there it takes a poll or a meeting of threads.
    mayRelay_ |=
        (watched && isPoll(instruction)) ||
        ((ir::effectsOf(instruction) & ir::effect::Collective) != 0 && !ir::isTally(instruction));
    if ((isReached || steersBranch_) && instruction.opcode == Opcode::St &&
        (mayRelay_ || instruction.space() != Mod::Global))
      reachedSpaces_ = reachedSpaces_ | instruction.space();
    watchesOtherBlocks_ |= watched && instruction.space() == Mod::Global;
    if (watched || isReached || (steersBranch_ && instruction.opcode == Opcode::Phi && !inHeader))
      ir::forEachDefinition(instruction,
                            [&](const ir::Operand& result) { values_.insert(result.id); });
  }

  std::unordered_set<ir::RegisterId> values_;
  bool steersBranch_ = false;
  bool fenced_ = false;
  bool mayRelay_ = false;
  ir::Modifiers reachedSpaces_;
  bool watchesOtherBlocks_ = false;
};

// With no store, and no branch on a value that it carries, only another thread can end a loop.
bool isStationary(const ir::Function& function, const Loop& loop, bool mayPoll) {
  std::unordered_set<ir::RegisterId> carried;
  for (const Node block : loop.blocks) {
    for (const Instruction& instruction : function.blocks[block].instructions) {
      bool changes = instruction.opcode == Opcode::Phi;
      ir::forEachUse(instruction,
                     [&](const ir::Operand& use) { changes |= carried.contains(use.id); });
      const bool writes = (ir::effectsOf(instruction) & ir::effect::Writes) != 0;
      const bool polls = !changes && (isPoll(instruction) || instruction.opcode == Opcode::Fence);
      if ((writes && !(mayPoll && polls)) || (changes && ir::isTerminator(instruction)))
        return false;
      if (changes)
        ir::forEachDefinition(instruction,
                              [&](const ir::Operand& result) { carried.insert(result.id); });
    }
  }
  return true;
}

}  // namespace

std::vector<SpinLoop> findSpinLoops(const ir::Function& function) {
  const Graph graph = flowGraph(function);
  const DominatorTree dominators(graph);
  const LoopForest forest(graph, dominators);
  std::vector<SpinLoop> found;
  for (const Loop& loop : forest.loops()) {
    const Influence influence(function, loop);
    const auto isSteeredExit = [&](Node block) {
      const auto leaves = [&](Node to) { return !forest.contains(loop, to); };
      return std::ranges::any_of(graph[block], leaves) &&
             (influence.reaches(*function.blocks[block].terminator()) ||
              !dominators.dominates(block, loop.latches.front()));
    };
    if (loop.exits.empty() ||
        (influence.steersBranch() && std::ranges::any_of(loop.blocks, isSteeredExit)))
      found.push_back({loop.header, loop.latches.front(), influence.watchesOtherBlocks(),
                       isStationary(function, loop, true)});
    else if (isStationary(function, loop, false))
      found.push_back({loop.header, loop.latches.front(), true, true});
  }
  return found;
}

}  // namespace ocelot::analysis
