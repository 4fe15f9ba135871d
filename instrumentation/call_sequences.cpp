#include "instrumentation/call_sequences.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ocelot/ir/builder.h"

namespace ocelot::instrumentation {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;

bool passes(const std::vector<Operand>& operands, const Instruction& access) {
  return access.has(ir::Mod::Param) && access.sources[0].kind == Operand::Kind::Variable &&
         std::ranges::count(operands, ir::variable(access.sources[0].id)) != 0;
}

// Returns the index after the sequence.
std::size_t gather(ir::Function& kernel, std::vector<Instruction>& all, std::size_t at) {
  const Instruction call = all[at];
  std::vector<Instruction> before;
  std::vector<Instruction> sequence;
  std::vector<Instruction> after;
  const auto isCall = [](const Instruction& each) { return each.opcode == Opcode::Call; };
  std::size_t first = at;
  while (first > 0 && !isCall(all[first - 1])) --first;
  const std::size_t end = std::find_if(all.begin() + at + 1, all.end(), isCall) - all.begin();

  for (Instruction& each : std::span(all).subspan(first, at - first)) {
    const bool moves = each.opcode == Opcode::St && passes(call.sources, each);
    if (moves)
      ir::forEachUse(each, [&](Operand& value) {
        const Operand copy = kernel.addRegister(kernel.typeOf(value));
        ir::Builder(kernel, before, each.origin)
            .assign(copy, ir::reg(std::exchange(value.id, copy.id)));
      });
    (moves ? sequence : before).push_back(std::move(each));
  }
  sequence.push_back(call);
  for (Instruction& each : std::span(all).subspan(at + 1, end - at - 1)) {
    const bool moves = each.opcode == Opcode::Ld && !each.isGuarded() && passes(call.results, each);
    if (moves)
      ir::forEachDefinition(each, [&](Operand& result) {
        const Operand copy = kernel.addRegister(kernel.typeOf(result));
        ir::Builder(kernel, after, each.origin).assign(std::exchange(result, copy), copy);
      });
    (moves ? sequence : after).push_back(std::move(each));
  }
  std::ranges::move(sequence, std::back_inserter(before));
  const std::size_t next = first + before.size();
  std::ranges::move(after, std::back_inserter(before));
  all.insert(all.erase(all.begin() + first, all.begin() + end), before.begin(), before.end());
  return next;
}

}  // namespace

void keepCallSequencesWhole(ir::Function& kernel) {
  for (ir::Block& block : kernel.blocks)
    for (std::size_t i = 0; i < block.instructions.size();)
      i = block.instructions[i].opcode == Opcode::Call ? gather(kernel, block.instructions, i)
                                                       : i + 1;
}

}  // namespace ocelot::instrumentation
