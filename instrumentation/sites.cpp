#include "instrumentation/sites.h"

#include <algorithm>

#include "ocelot/ir/annotation.h"
#include "transforms/flow_edits.h"

namespace ocelot::instrumentation {
namespace {

using ir::Opcode;

// Returns the blocks in the order of the text.
std::vector<ir::BlockId> restoreJumps(ir::Function& function) {
  std::vector<ir::BlockId> order;
  for (ir::BlockId id = 0, count = function.blocks.size(); id < count; ++id) {
    order.push_back(id);
    const ir::Instruction* branch = function.blocks[id].terminator();
    if (branch == nullptr || branch->opcode != Opcode::Bra || !branch->annotation) continue;
    const ir::Origin origin = branch->annotation->jump;
    order.push_back(transforms::addForwarder(function, function.blocks[id].successors[1]));
    function.blocks.back().instructions = {{.opcode = Opcode::Bra, .origin = origin}};
    function.blocks[id].successors[1] = order.back();
  }
  return order;
}

bool hasExitInCallee(const ir::Module& module) {
  return std::ranges::any_of(std::span(module.functions).subspan(1), [](const auto& function) {
    return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
      return std::ranges::count(block.instructions, Opcode::Exit, &ir::Instruction::opcode) != 0;
    });
  });
}

// An earlier pass may have made several of one. The last then stands for it.
bool isSite(std::span<const ir::Instruction> instructions, std::size_t position) {
  const ir::Origin& origin = instructions[position].origin;
  if (instructions[position].opcode == Opcode::Pragma) return false;
  if (origin.line == 0 || position + 1 == instructions.size()) return true;
  const ir::Origin& next = instructions[position + 1].origin;
  return next.line != origin.line || next.column != origin.column;
}

std::vector<SourceLine> sourceOf(const ir::Module& module, const ir::Origin& origin) {
  std::vector<SourceLine> lines;
  for (const ir::SourceLocation* at = origin.source.get(); at != nullptr; at = at->inlinedAt.get())
    if (const auto file = module.files.find(at->file); file != module.files.end() && at->line != 0)
      lines.push_back({file->second, at->line});
  return lines;
}

}  // namespace

std::vector<BasicBlock> findSites(ir::Module& module, Plan& plan) {
  const bool mayNotReturn = hasExitInCallee(module);
  std::vector<BasicBlock> blocks;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    ir::Function& function = module.functions[id];
    plan.functions.push_back(function.name);
    for (const ir::BlockId block : restoreJumps(function)) {
      const std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
      bool startsBlock = true;
      for (std::uint32_t position = 0; position < instructions.size(); ++position) {
        if (!isSite(instructions, position)) continue;
        const ir::Instruction& instruction = instructions[position];
        if (startsBlock)
          blocks.push_back({id, block, static_cast<std::uint32_t>(plan.sites.size())});
        blocks.back().positions.push_back(position);
        plan.sites.push_back({id, static_cast<std::uint32_t>(blocks.size() - 1),
                              instruction.origin.line, ir::spelling(instruction.opcode),
                              sourceOf(module, instruction.origin)});
        startsBlock = (ir::effectsOf(instruction) & ir::effect::Control) != 0 ||
                      (instruction.opcode == Opcode::Call && mayNotReturn);
      }
    }
  }
  plan.basicBlocks = blocks.size();
  return blocks;
}

}  // namespace ocelot::instrumentation
