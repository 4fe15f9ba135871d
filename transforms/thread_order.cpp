#include "transforms/thread_order.h"

#include <algorithm>

#include "transforms/gang_width.h"

namespace ocelot::transforms {

using ir::Opcode;
using ir::Special;
using ir::special;

bool ignoresThreadOrder(const ir::Function& function) {
  const auto tellsOrder = [](const ir::Instruction& instruction) {
    return instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Trap ||
           instruction.opcode == Opcode::Atom || instruction.opcode == Opcode::Fence ||
           std::ranges::any_of(instruction.sources, [](const ir::Operand& source) {
             return source == special(Special::LaneId) || source == special(Special::WarpId) ||
                    source == special(Special::Clock64) || source == special(Special::Globaltimer);
           });
  };
  return !needsWarp(function) && !countsWarps(function) &&
         std::ranges::none_of(function.blocks, [&](const ir::Block& block) {
           return std::ranges::any_of(block.instructions, tellsOrder);
         });
}

void transposeBlock(ir::Function& function) {
  constexpr std::pair<ir::Operand, ir::Operand> kPairs[] = {
      {special(Special::TidX), special(Special::TidY)},
      {special(Special::NtidX), special(Special::NtidY)}};
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      for (ir::Operand& source : instruction.sources)
        for (const auto& [x, y] : kPairs)
          if (source == x || source == y) source = source == x ? y : x;
}

}  // namespace ocelot::transforms
