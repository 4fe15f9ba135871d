#include "instrumentation/tool_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ocelot::instrumentation {
namespace {

using ir::Mod;
using ir::Operand;

bool isUsed(const Probes& tool, ir::VariableId id) {
  const auto names = [&](const Operand& source) {
    return source.kind == Operand::Kind::Global && source.id == id;
  };
  for (std::size_t number = 0; number < tool.specification().sections.size(); ++number)
    for (const ir::Block& block : tool.section(number).blocks)
      for (const ir::Instruction& instruction : block.instructions)
        if (std::ranges::any_of(instruction.sources, names)) return true;
  return false;
}

void initialize(ir::Builder& build, const Operand& target, const ir::Variable& declared) {
  std::vector<std::uint8_t> bytes;
  if (declared.initializer) bytes = declared.initializer->bytes;
  bytes.resize(declared.size());
  const unsigned step = 1U << std::countr_zero(declared.size() | declared.alignment() | 8);
  for (std::size_t offset = 0; offset < bytes.size(); offset += step) {
    std::uint64_t value = 0;
    std::copy_n(&bytes[offset], step, reinterpret_cast<std::uint8_t*>(&value));
    build.store(Mod::Local, ir::bitsType(8 * step), target, offset, ir::imm(value));
  }
}

}  // namespace

Operand addParameter(ir::Builder& build) {
  ir::Function& kernel = build.function();
  kernel.parameters.push_back(ir::variable(kernel.variables.size()));
  kernel.variables.push_back({.name = fmt::format("__lynx_param_{}", kernel.parameters.size()),
                              .space = Mod::Param,
                              .type = ir::Type::U64});
  return build.load(Mod::Param, ir::Type::U64, kernel.parameters.back());
}

ToolMemory::ToolMemory(const Probes* tool, ir::Builder& start) {
  if (tool == nullptr) return;
  if (tool->usesGlobalMem()) {
    address_ = addParameter(start);
    size_ = addParameter(start);
  }
  std::vector<ir::Variable>& own = start.function().variables;
  for (const ir::Variable& declared : tool->module().variables) {
    if (!isUsed(*tool, variables_.size())) {
      variables_.emplace_back();
      continue;
    }
    variables_.push_back(ir::variable(own.size()));
    own.push_back(declared);
    own.back().name = fmt::format("__lynx_{}", own.size());
    own.back().initializer = nullptr;
    if (declared.space == Mod::Local) initialize(start, variables_.back(), declared);
  }
}

void ToolMemory::rebind(ir::Instruction& instruction) const {
  for (Operand& source : instruction.sources) {
    if (source.kind != Operand::Kind::Global) continue;
    source.kind = Operand::Kind::Variable;
    source.id = variables_[source.id].id;
  }
}

}  // namespace ocelot::instrumentation
