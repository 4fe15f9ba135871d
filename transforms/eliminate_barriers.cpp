#include "transforms/eliminate_barriers.h"

#include <set>
#include <utility>

#include "transforms/analyzed_kernel.h"

namespace ocelot::transforms {
namespace {

// The analysis works on a copy. There a barrier's origin has this line, and its number as a column.
constexpr std::uint32_t kMarkedLine = UINT32_MAX;

bool isBarrier(const ir::Instruction& instruction) {
  return instruction.opcode == ir::Opcode::Bar || instruction.opcode == ir::Opcode::Barrier;
}

// The kernel comes first, and the function that did moves to the end.
ir::Module imageWith(const ir::Module& module, ir::Function kernel) {
  ir::Module image = module;
  image.functions.push_back(std::exchange(image.functions[0], std::move(kernel)));
  const ir::FunctionId moved = module.functions.size();
  for (ir::Function& function : image.functions)
    for (ir::Block& block : function.blocks)
      for (ir::Instruction& instruction : block.instructions)
        for (ir::Operand& source : instruction.sources)
          if (source.kind == ir::Operand::Kind::Function && source.id == 0) source.id = moved;
  return image;
}

}  // namespace

void eliminateBarriers(const ir::Module& module, ir::Function& kernel) {
  if (!kernel.isKernel) return;
  ir::Function marked = kernel;
  std::uint32_t count = 0;
  for (ir::Block& block : marked.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (isBarrier(instruction)) instruction.origin = {kMarkedLine, count++};
  if (count == 0) return;

  std::set<std::uint32_t> idle;
  try {
    const AnalyzedKernel analyzed(imageWith(module, std::move(marked)));
    const auto& barriers = analyzed.phases.barriers();
    for (const std::size_t index : analyzed.phases.idleBarriers(
             [](const auto& barrier) { return barrier.instruction->origin.line == kMarkedLine; }))
      idle.insert(barriers[index].instruction->origin.column);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
  }
  count = 0;
  for (ir::Block& block : kernel.blocks)
    for (ir::Instruction& instruction : std::exchange(block.instructions, {}))
      if (!isBarrier(instruction) || !idle.contains(count++))
        block.instructions.push_back(std::move(instruction));
}

}  // namespace ocelot::transforms
