// Which instructions a label stands for.
#pragma once

#include <span>

#include "instrumentation/specification/language.h"
#include "ocelot/ir/instruction.h"

namespace ocelot::instrumentation {

bool matches(Filter filter, const ir::Instruction& instruction);
// One of each kind that the list has must match.
bool matches(std::span<const Filter> filters, const ir::Instruction& instruction);

// What a load, a store, an atomic or the source of an asynchronous copy reaches.
struct Access {
  ir::Mod space = ir::Mod::None;
  ir::Operand base;
  std::uint64_t offset = 0;
  std::uint32_t bytes = 0;
};

std::optional<Access> accessOf(const ir::Instruction& instruction);

}  // namespace ocelot::instrumentation
