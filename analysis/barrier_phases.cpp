#include "analysis/barrier_phases.h"

#include <algorithm>
#include <utility>

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::Operand;

constexpr Operand kAnyVariable = ir::imm(0);

// It behaves differently if the threads no longer meet before it.
bool feelsTiming(const Instruction& instruction) {
  return instruction.opcode == Opcode::Activemask || instruction.has(Mod::Volatile) ||
         (instruction.opcode == Opcode::Mov && ir::effectsOf(instruction) != ir::effect::Pure);
}

bool isSeenByOthers(const Instruction& instruction) {
  if (feelsTiming(instruction)) return true;
  if (instruction.opcode == Opcode::BarWarp) return false;
  return (ir::effectsOf(instruction) & (ir::effect::Reads | ir::effect::Writes)) != 0 &&
         instruction.pick({Mod::Local, Mod::Const, Mod::Param}) == Mod::None;
}

Operand rootOf(const std::vector<Operand>& roots, Operand operand) {
  if (operand.isRegister()) return roots[operand.id];
  operand.value = 0;
  return operand.isSymbol() ? operand : Operand();
}

// Whether the result points into the variable that this source does. A difference of pointers, or
// a multiple of one, may be added to any other.
bool carriesPointer(const Instruction& instruction, std::size_t source) {
  switch (instruction.opcode) {
    case Opcode::Mov:
    case Opcode::Cvt:
    case Opcode::Cvta:
    case Opcode::Add: return true;
    case Opcode::Sub: return source == 0;
    case Opcode::Mad: return source == 2;
    default: return false;
  }
}

// None for a number, and kAnyVariable where several meet.
std::vector<Operand> findRoots(const ir::Function& function) {
  std::vector<Operand> roots(function.registers.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::Block& block : function.blocks) {
      for (const Instruction& instruction : block.instructions) {
        const bool isPure = ir::effectsOf(instruction) == ir::effect::Pure;
        // What comes from memory may be an offset, but where it is chosen it is a pointer.
        const bool chooses =
            instruction.opcode == Opcode::Phi || instruction.opcode == Opcode::Selp;
        ir::forEachDefinition(instruction, [&](const Operand& result) {
          Operand root = roots[result.id];
          for (std::size_t i = 0; isPure && !chooses && i < instruction.sources.size(); ++i)
            if (const Operand other = rootOf(roots, instruction.sources[i]); !other.isNone())
              root = (root.isNone() || root == other) && carriesPointer(instruction, i)
                         ? other
                         : kAnyVariable;
          if (chooses && std::ranges::any_of(instruction.sources, [&](const Operand& source) {
                return !rootOf(roots, source).isNone();
              }))
            root = kAnyVariable;
          changed |= std::exchange(roots[result.id], root) != root;
        });
      }
    }
  }
  return roots;
}

}  // namespace

struct BarrierPhases::Footprint {
  // Variables in shared memory, and global memory as a whole, which is an empty operand.
  std::set<Operand> reads;
  std::set<Operand> writes;
  bool isEmpty = true;
  bool synchronizes = false;  // So it may pass on the order that a barrier gives.
  bool feelsTiming = false;

  bool clobbers(const Footprint& other) const {
    if (synchronizes && !other.isEmpty) return true;
    const auto meets = [&](const Operand& place) {
      return std::ranges::any_of(writes, [&](const Operand& written) {
        return written == place || (!written.isNone() && !place.isNone() &&
                                    (written == kAnyVariable || place == kAnyVariable));
      });
    };
    return std::ranges::any_of(other.reads, meets) || std::ranges::any_of(other.writes, meets);
  }
};

bool isPlainBarrier(const Instruction& instruction) {
  return instruction.opcode == Opcode::Barrier && instruction.has(Mod::Sync) &&
         instruction.sources.size() == 1 && instruction.sources[0].isImmediate();
}

BarrierPhases::BarrierPhases(const ir::Function& function, const AcyclicFlow& flow,
                             const Divergence& divergence)
    : function_(function), roots_(findRoots(function)) {
  std::vector<Node> firsts;
  std::vector<Node> homes;
  for (Node block = 0; block < function.blocks.size(); ++block) {
    firsts.push_back(stretches_.size());
    stretches_.emplace_back();
    for (const Instruction& instruction : function.blocks[block].instructions) {
      if (instruction.opcode != Opcode::Barrier) {
        if (isSeenByOthers(instruction)) stretches_.back().accesses.push_back(&instruction);
        continue;
      }
      stretches_.back().endsAt = barriers_.size();
      stretchBefore_.push_back(stretches_.size() - 1);
      barriers_.push_back({&instruction});
      homes.push_back(block);
      stretches_.emplace_back();
    }
  }
  forward_.resize(stretches_.size());
  for (Node block = 0; block < function.blocks.size(); ++block) {
    Node last = firsts[block];
    for (; stretches_[last].endsAt; ++last) forward_[last] = {last + 1};
    for (const Node next : function.blocks[block].successors)
      forward_[last].push_back(firsts[next]);
  }
  backward_ = reversed(forward_);
  classify(flow, divergence, homes);
}

void BarrierPhases::classify(const AcyclicFlow& flow, const Divergence& divergence,
                             const std::vector<Node>& homes) {
  using Role = AcyclicFlow::Role;
  Graph predecessors = reversed(flowGraph(function_));
  predecessors.push_back(homes);
  AcyclicFlow::Roles roles(flow.graph().size(), Role::Gone);
  for (const Node block : reversePostOrder(predecessors, flow.end()))
    if (block != flow.end()) roles[block] = Role::Ordinary;
  for (const Node block : homes) roles[block] = Role::Stop;
  const std::vector<unsigned> ofAll = divergence.controlSpans();
  const std::vector<unsigned> ofLiving = divergence.controlSpans(roles);
  for (std::size_t i = 0; i < homes.size(); ++i)
    barriers_[i].reach = ofAll[homes[i]] == kBlockSpan      ? Reach::All
                         : ofLiving[homes[i]] == kBlockSpan ? Reach::Living
                                                            : Reach::Some;
}

BarrierPhases::Accesses BarrierPhases::gather(Node start, bool isForward,
                                              const std::set<std::size_t>& removed) const {
  Accesses accesses;
  std::set<Node> seen = {start};
  for (std::vector<Node> work = {start}; !work.empty();) {
    const Node stretch = work.back();
    work.pop_back();
    accesses.insert(accesses.end(), stretches_[stretch].accesses.begin(),
                    stretches_[stretch].accesses.end());
    for (const Node next : (isForward ? forward_ : backward_)[stretch]) {
      const std::optional<std::size_t> barrier = stretches_[isForward ? stretch : next].endsAt;
      const bool stops = barrier && !removed.contains(*barrier) &&
                         !barriers_[*barrier].instruction->has(Mod::Arrive);
      if (!stops && seen.insert(next).second) work.push_back(next);
    }
  }
  return accesses;
}

BarrierPhases::Accesses BarrierPhases::after(std::size_t barrier) const {
  return gather(stretchBefore_[barrier] + 1, true, {});
}

BarrierPhases::Accesses BarrierPhases::afterEntry() const { return gather(0, true, {}); }

BarrierPhases::Footprint BarrierPhases::footprintOf(const Accesses& accesses) const {
  Footprint footprint{.isEmpty = accesses.empty()};
  for (const Instruction* access : accesses) {
    footprint.feelsTiming |= feelsTiming(*access);
    const bool isPlain = (access->opcode == Opcode::Ld || access->opcode == Opcode::St) &&
                         access->pick(ir::kOrders) == Mod::None;
    footprint.synchronizes |= !isPlain;
    if (!isPlain) continue;
    Operand place;
    if (access->has(Mod::Shared)) place = rootOf(roots_, access->sources[0]);
    // The module's variables may be `.extern`, and those all lie at one address.
    if (access->has(Mod::Shared) && place.isNone()) place = kAnyVariable;
    if (place.kind == Operand::Kind::Global) place.id = 0;
    (access->opcode == Opcode::St ? footprint.writes : footprint.reads).insert(place);
  }
  return footprint;
}

std::vector<std::size_t> BarrierPhases::idleBarriers(
    const std::function<bool(const Barrier&)>& mayGo) const {
  // Otherwise one may be what another is waiting for.
  const auto isOwn = [](const Barrier& barrier) {
    const Instruction& instruction = *barrier.instruction;
    return barrier.reach == Reach::All &&
           (isPlainBarrier(instruction) ||
            (instruction.has(Mod::Red) && instruction.sources.size() == 2));
  };
  if (!std::ranges::all_of(barriers_, isOwn)) return {};
  std::set<std::size_t> removed;
  for (std::size_t i = 0; i < barriers_.size(); ++i) {
    if (!isPlainBarrier(*barriers_[i].instruction) || !mayGo(barriers_[i])) continue;
    const Footprint before = footprintOf(gather(stretchBefore_[i], false, removed));
    const Footprint behind = footprintOf(gather(stretchBefore_[i] + 1, true, removed));
    if (!behind.feelsTiming && !before.clobbers(behind) && !behind.clobbers(before))
      removed.insert(i);
  }
  return {removed.begin(), removed.end()};
}

}  // namespace ocelot::analysis
