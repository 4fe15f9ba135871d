#include "analysis/thread_walk.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/evaluate.h"
#include "ocelot/bits.h"

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::Operand;

constexpr std::size_t kMostSteps = 6000;
constexpr unsigned kGuessedTrips = 2;

struct Known {
  std::uint64_t bits = 0;
  const ir::Variable* variable = nullptr;  // In shared memory. The bits are an offset into it.
  bool isSure = true;
};
using Value = std::optional<Known>;

Graph withEnd(Graph graph) {
  for (std::vector<Node>& successors : graph)
    if (successors.empty()) successors = {static_cast<Node>(graph.size())};
  graph.emplace_back();
  return graph;
}

// Through it, a thread may learn how far another has come.
bool mayWait(const Instruction& instruction) {
  return instruction.opcode == Opcode::Fence || instruction.pick(ir::kOrders) != Mod::None ||
         (instruction.opcode == Opcode::Atom && instruction.results[0].isRegister());
}

bool synchronizes(const Instruction& instruction) {
  return mayWait(instruction) || (instruction.opcode != Opcode::Call &&
                                  (ir::effectsOf(instruction) & ir::effect::Collective) != 0);
}

}  // namespace

class ThreadWalker::Run {
 public:
  Run(const ThreadWalker& walker, Dim3 block, std::uint32_t thread)
      : walker_(walker), block_(block), thread_(thread), values_(walker.kernel_.registers.size()) {}

  Walk finish() && {
    for (Node from = kNoNode, at = 0; at != kNoNode && steps_ < kMostSteps;) {
      enter(from, at);
      from = std::exchange(at, leave(at));
    }
    return std::move(walk_);
  }

 private:
  bool isSure() const { return doubtEndsAt_ == kNoNode; }

  Value special(ir::Special which) const {
    using enum ir::Special;
    switch (which) {
      case TidX: return Known{thread_ % block_.x};
      case TidY: return Known{thread_ / block_.x % block_.y};
      case TidZ: return Known{thread_ / block_.x / block_.y};
      case NtidX: return Known{block_.x};
      case NtidY: return Known{block_.y};
      case NtidZ: return Known{block_.z};
      case LaneId: return Known{thread_ % kWarpSize};
      case WarpId: return Known{thread_ / kWarpSize};
      case CtaidX:
      case CtaidY:
      case CtaidZ: return Known{};
      default: return std::nullopt;
    }
  }

  Value read(const Operand& operand) const {
    if (operand.isRegister()) return values_[operand.id];
    if (operand.isImmediate()) return Known{operand.value};
    if (operand.isSpecial()) return special(operand.special());
    if (!operand.isSymbol()) return std::nullopt;
    const ir::Variable* variable = &walker_.module_.variableOf(walker_.kernel_, operand);
    if (variable->space != Mod::Shared) return std::nullopt;
    if (variable->size() == 0)
      variable = &*std::ranges::find_if(walker_.module_.variables, [](const ir::Variable& each) {
        return each.space == Mod::Shared && each.size() == 0;
      });
    return Known{operand.value, variable};
  }

  Value compute(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Mov) return read(instruction.sources[0]);
    if (ir::effectsOf(instruction) != ir::effect::Pure) return std::nullopt;
    if (opcode == Opcode::Selp) {
      const Value condition = read(instruction.sources[2]);
      Value chosen =
          condition ? read(instruction.sources[condition->bits != 0 ? 0 : 1]) : std::nullopt;
      if (condition && chosen) chosen->isSure &= condition->isSure;
      return chosen;
    }
    Known result;
    sources_.clear();
    for (const Operand& source : instruction.sources) {
      const Value value = read(source);
      if (!value) return std::nullopt;
      const bool keepsPointer =
          (opcode == Opcode::Add && result.variable == nullptr) ||
          (sources_.empty() && (opcode == Opcode::Sub || opcode == Opcode::Cvt ||
                                opcode == Opcode::Cvta || opcode == Opcode::Isspacep));
      if (value->variable != nullptr && !keepsPointer) return std::nullopt;
      if (value->variable != nullptr) result.variable = value->variable;
      result.isSure &= value->isSure;
      sources_.push_back(value->bits);
    }
    if (opcode == Opcode::Isspacep && result.variable != nullptr)
      return Known{instruction.has(Mod::Shared), nullptr, result.isSure};
    const std::optional<std::uint64_t> bits = opcode == Opcode::Cvta && result.variable != nullptr
                                                  ? sources_[0]
                                                  : evaluate(instruction, sources_);
    if (!bits) return std::nullopt;
    result.bits = *bits;
    return result;
  }

  void access(const Instruction& instruction) {
    const Value base = read(instruction.sources[0]);
    if (!base || base->variable == nullptr || hasLostPhase_) return;
    const unsigned elements = instruction.modifiers.vectorLength();
    SharedAccess found{&instruction,
                       thread_,
                       phase_,
                       meetings_,
                       base->variable,
                       signExtend(base->bits + instruction.sources[1].value, 32),
                       elements * ir::sizeOf(instruction.type())};
    found.isSure = isSure() && base->isSure;
    found.followsOwnStore = stored_.contains({found.variable, found.offset});
    if (instruction.opcode == Opcode::St) {
      stored_.emplace(found.variable, found.offset);
      if (const Value value = read(instruction.sources[2]); value && value->isSure && elements == 1)
        found.stored = value->bits;
    }
    walk_.accesses.push_back(found);
  }

  void arrive(const Instruction& barrier) {
    const bool hasCount = barrier.sources.size() > (barrier.has(Mod::Red) ? 2 : 1);
    const Value number = read(barrier.sources[0]);
    const Value threads = hasCount ? read(barrier.sources[1]) : Known{};
    knowsArrivals_ &= isSure() && number && threads && number->isSure && threads->isSure;
    if (knowsArrivals_ && number && threads)
      walk_.arrivals.push_back({&barrier, number->bits, threads->bits});
    hasLostPhase_ |= hasCount;
    ++phase_;
    meetings_ = 0;
    stored_.clear();
  }

  void execute(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Barrier) {
      arrive(instruction);
    } else if (opcode == Opcode::Ld || opcode == Opcode::St || opcode == Opcode::Atom) {
      if (instruction.has(Mod::Shared)) access(instruction);
    } else if (opcode == Opcode::Call) {
      const bool fails = isSure() && walker_.calleeOf(instruction) == "__assertfail";
      if (!fails && !walker_.mayHoldBarrier(instruction)) return;
      hasLostPhase_ = true;
      knowsArrivals_ = false;
    } else if (synchronizes(instruction) && !mayWait(instruction)) {
      const Value members =
          instruction.sources.empty() ? Value() : read(instruction.sources.back());
      meetings_ = meetings_ && members && members->bits == UINT32_MAX
                      ? std::optional(*meetings_ + 1)
                      : std::nullopt;
    }
    ir::forEachDefinition(
        instruction, [&](const Operand& result) { values_[result.id] = compute(instruction); });
  }

  void enter(Node from, Node at) {
    const std::vector<Instruction>& instructions = walker_.kernel_.blocks[at].instructions;
    std::vector<std::pair<ir::RegisterId, Value>> merged;
    auto next = instructions.begin();
    for (; next != instructions.end() && next->opcode == Opcode::Phi; ++next) {
      Value value = read(*std::prev(std::ranges::find(next->sources, ir::label(from))));
      if (value) value->isSure &= isSure();
      merged.emplace_back(next->results[0].id, value);
    }
    for (const auto& [id, value] : merged) values_[id] = value;
    if (at == doubtEndsAt_) doubtEndsAt_ = kNoNode;
    for (; next != instructions.end(); ++next) execute(*next);
    steps_ += instructions.size() + 1;
  }

  // kNoNode ends the walk.
  Node leave(Node at) {
    const ir::Block& block = walker_.kernel_.blocks[at];
    if (block.successors.empty()) {
      walk_.surelyExits = isSure() && knowsArrivals_;
      return kNoNode;
    }
    if (block.successors.size() == 1) return block.successors[0];
    const Value condition = read(block.terminator()->guard);
    if ((!condition || !condition->isSure) && isSure())
      doubtEndsAt_ =
          walker_.branches_[at].isQuiet ? walker_.rejoins_.parent(at) : walker_.graph_.size() - 1;
    return condition ? block.successors[condition->bits != 0 ? 0 : 1] : guess(at);
  }

  Node guess(Node at) {
    const std::vector<Node>& sides = walker_.kernel_.blocks[at].successors;
    const Loop* loop = walker_.loops_.loopOf(at);
    const auto leaves = [&](Node side) {
      return loop != nullptr && !walker_.loops_.contains(*loop, side);
    };
    if (leaves(sides[0]) == leaves(sides[1])) return walker_.branches_[at].longerSide;
    // Beyond a wait, phases no longer say what is concurrent.
    for (const Node block : loop->blocks)
      if (std::ranges::any_of(walker_.kernel_.blocks[block].instructions, mayWait)) return kNoNode;
    const bool isDone = ++trips_[at] % kGuessedTrips == 0;
    return leaves(sides[0]) == isDone ? sides[0] : sides[1];
  }

  const ThreadWalker& walker_;
  const Dim3 block_;
  const std::uint32_t thread_;
  std::vector<Value> values_;
  std::vector<std::uint64_t> sources_;
  std::map<Node, unsigned> trips_;
  std::set<std::pair<const ir::Variable*, std::int64_t>> stored_;
  Walk walk_;
  std::size_t steps_ = 0;
  Node doubtEndsAt_ = kNoNode;
  std::uint32_t phase_ = 0;
  std::optional<std::uint32_t> meetings_ = 0;
  bool hasLostPhase_ = false;
  bool knowsArrivals_ = true;
};

ThreadWalker::ThreadWalker(const ir::Module& module, const ir::Function& kernel)
    : module_(module),
      kernel_(kernel),
      graph_(withEnd(flowGraph(kernel))),
      loops_(graph_),
      rejoins_(reversed(graph_), graph_.size() - 1),
      branches_(kernel.blocks.size()) {
  for (Node block = 0; block < kernel.blocks.size(); ++block)
    if (graph_[block].size() > 1) branches_[block] = survey(block);
}

// A function that another object defines.
const std::string& ThreadWalker::calleeOf(const Instruction& call) const {
  return module_.functions[call.sources[0].id].name;
}

bool ThreadWalker::mayHoldBarrier(const Instruction& call) const {
  if (call.opcode != Opcode::Call) return false;
  const std::string& name = calleeOf(call);
  return name != "vprintf" && name != "__assertfail" && !name.starts_with("__ocelot");
}

ThreadWalker::Branch ThreadWalker::survey(Node branch) const {
  const Node end = graph_.size() - 1;
  const Node rejoin = rejoins_.parent(branch);
  Branch found{.isQuiet = rejoin < end};
  std::size_t longest = 0;
  for (const Node side : graph_[branch]) {
    std::size_t length = 1;
    std::set<Node> seen = {rejoin, end};
    for (std::vector<Node> work = {side}; !work.empty();) {
      const Node block = work.back();
      work.pop_back();
      if (!seen.insert(block).second) continue;
      length += kernel_.blocks[block].instructions.size();
      for (const Instruction& instruction : kernel_.blocks[block].instructions)
        found.isQuiet &= !synchronizes(instruction) && !mayHoldBarrier(instruction);
      work.insert(work.end(), graph_[block].begin(), graph_[block].end());
    }
    if (length > longest) found.longerSide = side;
    longest = std::max(longest, length);
  }
  return found;
}

Walk ThreadWalker::walk(Dim3 block, std::uint32_t thread) const {
  return Run(*this, block, thread).finish();
}

}  // namespace ocelot::analysis
