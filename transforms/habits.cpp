#include "transforms/habits.h"

#include <algorithm>

#include "analysis/loaded_pointers.h"
#include "analysis/spin_loops.h"
#include "transforms/analyzed_kernel.h"

namespace ocelot::transforms {

Habits::Habits(const ir::Module& image) {
  const AnalyzedKernel analyzed(image);
  followsLoadedPointers = analysis::followsLoadedPointers(analyzed.kernel);
  mayWait = std::ranges::any_of(
      analysis::findSpinLoops(analyzed.kernel),
      [](const analysis::SpinLoop& loop) { return loop.watchesOtherBlocks && loop.onlyWaits; });
  for (const ir::Block& block : analyzed.kernel.blocks)
    hasAtomics |=
        std::ranges::count(block.instructions, ir::Opcode::Atom, &ir::Instruction::opcode) != 0;
}

}  // namespace ocelot::transforms
