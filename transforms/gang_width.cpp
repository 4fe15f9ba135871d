#include "transforms/gang_width.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/access_groups.h"
#include "analysis/divergence.h"
#include "analysis/rarity.h"
#include "ocelot/bits.h"
#include "transforms/place_cuts.h"

namespace ocelot::transforms {
namespace {

using analysis::Node;
using ir::Instruction;
using ir::Mod;
using ir::Opcode;

// Rough cycles on a current x86 core.
constexpr double kScalarCycles = 0.3;
constexpr double kVectorCycles = 0.5;
constexpr double kFloatLatency = 3;
constexpr double kDivisionLatency = 11;
constexpr double kDivisionCycles = 3;
constexpr double kGatheredLaneCycles = 1.8;  // Neighbouring elements cost less than each alone.
constexpr double kScatteredLaneCycles = 3;
constexpr double kMispredictionCycles = 12;
constexpr double kAssumedTrips = 8;
constexpr double kUnevenLoopWaste = 2;  // The longest lane of a chunk, over the average one.

constexpr std::uint64_t kLongStride = 1024;  // In bytes.

constexpr unsigned kMaxJam = 4;
constexpr std::size_t kLeanLoop = 32;  // In instructions.
// In instructions times chunks. Past these, more chunks cost compile time and gain nothing.
constexpr std::size_t kLoopBudget = 600;
constexpr std::size_t kStraightBudget = 800;

bool isAccess(const Instruction& instruction) {
  return instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::St;
}

class Estimate {
 public:
  Estimate(const ir::Function& function, analysis::ThreadLayout layout)
      : function_(function),
        layout_(layout),
        flow_(function),
        divergence_(function, &flow_, {.layout = layout}),
        guesses_(divergence_.guessShapes()),
        isRare_(analysis::findRareBlocks(function)),
        isChained_(function.registers.size()) {
    for (const analysis::Loop& loop : flow_.loops().loops())
      if (!isRare_[loop.header]) loops_.push_back(&loop);
    findChains();
  }

  bool hasLoops() const { return !loops_.empty(); }

  // In instructions. Rare code costs only compile time.
  std::size_t size() const {
    std::size_t eighths = 0;
    for (Node block = 0; block < function_.blocks.size(); ++block)
      eighths += function_.blocks[block].instructions.size() * (isRare_[block] ? 1 : 8);
    return eighths / 8;
  }

  // For each thread: alone, and in vectors.
  std::pair<double, double> cycles() const {
    double scalar = 0;
    double vector = 0;
    for (Node block = 0; block < function_.blocks.size(); ++block) {
      if (isRare_[block]) continue;
      const analysis::Loop* loop = flow_.loops().loopOf(block);
      const double runs = std::pow(kAssumedTrips, flow_.loops().depthOf(block));
      scalar += runs * scalarCycles(block);
      vector += runs * vectorCycles(block) * (isUneven(loop) ? kUnevenLoopWaste : 1);
    }
    return {scalar, vector};
  }

  // The most chunks whose values fit the registers, and whose loops keep their uniform branches.
  unsigned loopChunks(unsigned vectorRegisters) const {
    unsigned chunks = isLean() ? 2 * kMaxJam : kMaxJam;
    for (const analysis::Loop* loop : loops_) {
      unsigned carried = 0;
      for (const Instruction& phi : function_.blocks[loop->header].instructions)
        if (phi.opcode == Opcode::Phi && divergence_.shapeOf(phi.results[0]).isVarying())
          carried += ir::widthOf(phi.type()) == 64 ? 2 : 1;
      while (chunks > 1 && chunks * carried > vectorRegisters * 3 / 4) chunks /= 2;
      for (const Node block : loop->blocks)
        if (const unsigned span = divergence_.branchSpan(block); span != 0 && exits(*loop, block))
          chunks = std::min(chunks, (1U << span) / layout_.chunk);
    }
    return chunks;
  }

 private:
  // What a phi leads to without a load. Other arithmetic overlaps from trip to trip.
  void findChains() {
    for (const Node block : flow_.dominators().order()) {
      if (block == flow_.end()) continue;
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        bool waits = instruction.opcode == Opcode::Phi;
        ir::forEachUse(instruction, [&](const ir::Operand& use) { waits |= isChained_[use.id]; });
        ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
          isChained_[result.id] = waits && instruction.opcode != Opcode::Ld;
        });
      }
    }
  }

  // Short loops without masks leave room for more chunks than the mask registers would.
  bool isLean() const {
    return std::ranges::all_of(loops_, [&](const analysis::Loop* loop) {
      std::size_t size = 0;
      for (const Node block : loop->blocks) {
        if (divergence_.branchSpan(block) < analysis::kMaxGangSpan) return false;
        size += function_.blocks[block].instructions.size();
      }
      return size <= kLeanLoop;
    });
  }

  bool exits(const analysis::Loop& loop, Node block) const {
    return std::ranges::any_of(function_.blocks[block].successors,
                               [&](Node next) { return !flow_.loops().contains(loop, next); });
  }

  bool isScattered(const ir::Operand& value) const {
    return value.isRegister() && guesses_[value.id].isVarying();
  }

  // A long stride has a shape, but its lanes are gathered all the same.
  bool isFarFlung(const ir::Operand& address) const {
    if (!address.isRegister()) return false;
    const std::uint64_t spacing =
        divergence_.algebra(function_.typeOf(address)).spacing(guesses_[address.id]);
    return isScattered(address) || spacing >= kLongStride;
  }

  bool dependsOnData(Node block) const {
    const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    const ir::Operand condition = instructions.back().guard;
    const auto test = std::ranges::find_if(instructions, [&](const Instruction& instruction) {
      return !instruction.results.empty() && instruction.results[0] == condition;
    });
    return test == instructions.end() ||
           std::ranges::any_of(test->sources, [&](const auto& side) { return isScattered(side); });
  }

  bool isUneven(const analysis::Loop* loop) const {
    return loop != nullptr && std::ranges::any_of(loop->blocks, [&](Node block) {
             return divergence_.branchSpan(block) == 0 && exits(*loop, block) &&
                    dependsOnData(block);
           });
  }

  double scalarCycles(Node block) const {
    const std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    const double issue = kScalarCycles * static_cast<double>(instructions.size());
    // Alone, a thread must guess each branch on its data; that of a loop goes wrong about once.
    if (divergence_.branchSpan(block) == 0 && dependsOnData(block))
      return issue + kMispredictionCycles / kAssumedTrips;
    // It also has nothing to do while each step of a sum waits for the last.
    double waits = 0;
    for (const Instruction& instruction : instructions) {
      if (!ir::isFloat(instruction.type())) continue;
      if (instruction.opcode == Opcode::Fma || instruction.opcode == Opcode::Add)
        waits += kFloatLatency;
      if (instruction.opcode == Opcode::Div || instruction.opcode == Opcode::Sqrt)
        waits += isChained_[instruction.results[0].id] ? kDivisionLatency : kDivisionCycles;
    }
    const bool repeats = flow_.loops().loopOf(block) != nullptr;
    return std::max(issue, repeats ? waits : 0);
  }

  double vectorCycles(Node id) const {
    const ir::Block& block = function_.blocks[id];
    double cycles = kVectorCycles / layout_.chunk * static_cast<double>(block.instructions.size());
    const auto room = [&](const ir::Operand& base) { return isFarFlung(base) ? lowBits(64) : 0; };
    for (const analysis::AccessGroup& group : analysis::groupAccesses(block, room))
      if (isFarFlung(group.lowest->sources[0]))
        cycles += group.lowest->opcode == Opcode::Ld
                      ? kGatheredLaneCycles * std::sqrt(group.elements.size())
                      : kScatteredLaneCycles * static_cast<double>(group.elements.size());
    return cycles;
  }

  const ir::Function& function_;
  const analysis::ThreadLayout layout_;
  const analysis::AcyclicFlow flow_;
  const analysis::Divergence divergence_;
  const std::vector<analysis::Shape> guesses_;
  const std::vector<bool> isRare_;
  std::vector<bool> isChained_;               // For each register.
  std::vector<const analysis::Loop*> loops_;  // But the rare ones.
};

}  // namespace

bool needsWarp(const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [](const Instruction& instruction) {
      return (isCutPoint(instruction) && !ir::isTally(instruction)) ||
             instruction.opcode == Opcode::Stalled ||
             (isAccess(instruction) && instruction.pick(ir::kOrders) != Mod::None);
    });
  });
}

bool countsWarps(const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [](const Instruction& instruction) {
      return ir::isTally(instruction) && instruction.opcode != Opcode::Tally;
    });
  });
}

double estimateCycles(const ir::Function& function, analysis::ThreadLayout layout) {
  const auto [scalar, vector] = Estimate(function, layout).cycles();
  return std::min(scalar, vector);
}

unsigned chooseGang(const ir::Function& function, analysis::ThreadLayout layout,
                    unsigned vectorRegisters) {
  if (needsWarp(function)) return kWarpSize;
  const Estimate estimate(function, layout);
  const unsigned least = countsWarps(function) ? kWarpSize : 1;
  if (const auto [scalar, vector] = estimate.cycles(); scalar < vector) return least;
  unsigned chunks = estimate.hasLoops() ? estimate.loopChunks(vectorRegisters) : kMaxJam;
  const std::size_t budget = !estimate.hasLoops() ? kStraightBudget
                             : chunks > kMaxJam   ? 2 * kLoopBudget
                                                  : kLoopBudget;
  while (chunks > 1 &&
         (chunks * estimate.size() > budget || layout.threads % (chunks * layout.chunk) != 0))
    chunks /= 2;
  return std::max(least, chunks * layout.chunk);
}

}  // namespace ocelot::transforms
