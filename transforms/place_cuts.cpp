#include "transforms/place_cuts.h"

#include <algorithm>
#include <utility>

#include "analysis/divergence.h"
#include "analysis/spin_loops.h"
#include "ocelot/ir/builder.h"
#include "transforms/flow_edits.h"
#include "transforms/ssa.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Type;

ir::Instruction mark(CutMark kind) {
  return {.opcode = Opcode::Cut, .sources = {ir::imm(static_cast<std::uint64_t>(kind))}};
}

void addPauses(ir::Function& function, analysis::ThreadLayout layout, std::uint32_t size) {
  const analysis::AcyclicFlow flow(function);
  const std::vector<unsigned> spans =
      analysis::Divergence(function, &flow, {.layout = layout}).controlSpans();
  std::uint32_t length = 0;
  for (const analysis::Node block : flow.dominators().order()) {
    if (block == flow.end()) continue;
    std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
    for (ir::Instruction& instruction : std::exchange(instructions, {})) {
      if (instruction.opcode != Opcode::Phi && !ir::isTerminator(instruction)) {
        if (length >= size && spans[block] >= analysis::kWarpSpan) {
          instructions.push_back(mark(CutMark::Pause));
          length = 0;
        }
        length = instruction.opcode == Opcode::Barrier ? 0 : length + 1;
      }
      instructions.push_back(std::move(instruction));
    }
  }
}

// latch:  if (++spins >= budget) { spins = 0; if (stalled) yield; }
// Only other blocks run meanwhile, so a loop that watches its own block need not ask.
void addYield(ir::Function& function, const analysis::SpinLoop& loop, ir::BlockId preheader) {
  const ir::Operand spins = function.addRegister(Type::U32, "%spins");
  ir::Block& before = function.blocks[preheader];
  before.instructions.insert(before.beforeTerminator(), ir::makeCopy(function, spins, ir::imm(0)));

  const ir::BlockId count = function.addBlock();
  const ir::BlockId ask = function.addBlock();
  const ir::BlockId yield = addForwarder(function, loop.header, "yield");
  redirect(function.blocks[loop.latch], loop.header, count);

  ir::Builder counting(function, function.blocks[count].instructions);
  counting.assign(spins, counting.add(Type::U32, spins, ir::imm(1)));
  counting.branch(counting.compare(ir::Mod::Ge, Type::U32, spins, ir::imm(kSpinBudget)));
  function.blocks[count].successors = {ask, loop.header};

  ir::Builder asking(function, function.blocks[ask].instructions);
  asking.assign(spins, ir::imm(0));
  function.blocks[ask].successors = {yield};
  if (loop.watchesOtherBlocks) {
    asking.branch(asking.emit(Opcode::Stalled, Type::Pred, {}));
    function.blocks[ask].successors.push_back(loop.header);
  }
  function.blocks[yield].instructions = {mark(CutMark::Yield)};
}

}  // namespace

bool isCutPoint(const ir::Instruction& instruction) {
  return instruction.opcode != Opcode::Call && instruction.opcode != Opcode::Gang &&
         (ir::effectsOf(instruction) & ir::effect::Collective) != 0;
}

bool takesLanesPresent(const ir::Instruction& instruction) {
  return instruction.opcode == Opcode::Activemask || instruction.opcode == Opcode::TallyWarp ||
         instruction.opcode == Opcode::TallyDistinct;
}

void convergeAtLatches(ir::Function& function) {
  const analysis::LoopForest forest(analysis::flowGraph(function));
  const auto converges = [&](analysis::Node block) {
    return std::ranges::any_of(function.blocks[block].instructions, takesLanesPresent);
  };
  for (const analysis::Loop& loop : forest.loops()) {
    if (std::ranges::none_of(loop.blocks, converges)) continue;
    ir::Block& latch = function.blocks[loop.latches.front()];
    latch.instructions.insert(
        latch.beforeTerminator(),
        {.opcode = Opcode::Activemask, .types = {Type::B32}, .results = {ir::Operand{}}});
  }
}

void placeCuts(ir::Function& function, analysis::ThreadLayout layout, std::uint32_t subkernelSize) {
  if (subkernelSize != 0) addPauses(function, layout, subkernelSize);
  const std::vector<analysis::SpinLoop> spinLoops = analysis::findSpinLoops(function);
  convergeAtLatches(function);
  const analysis::Graph predecessors = analysis::reversed(analysis::flowGraph(function));
  fromSsa(function);
  for (const analysis::SpinLoop& loop : spinLoops) {
    const std::vector<analysis::Node>& both = predecessors[loop.header];
    addYield(function, loop, both[0] == loop.latch ? both[1] : both[0]);
  }

  const ir::BlockId blockCount = function.blocks.size();
  for (ir::BlockId block = 0; block < blockCount; ++block) {
    for (std::size_t i = function.blocks[block].instructions.size(); i-- > 0;) {
      if (!isCutPoint(function.blocks[block].instructions[i])) continue;
      splitBlock(function, block, i + 1);
      splitBlock(function, block, i);
    }
  }
  prependEntry(function);
}

}  // namespace ocelot::transforms
