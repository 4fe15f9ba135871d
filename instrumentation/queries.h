// The values of the built-ins at one place in a kernel.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "instrumentation/plan.h"
#include "instrumentation/specification/language.h"
#include "ocelot/ir/builder.h"
#include "ocelot/ir/module.h"

namespace ocelot::instrumentation {

// As one section sees it. At the kernel's entry and exits there is no instruction or basic block.
struct Place {
  const ir::Instruction* instruction = nullptr;
  const Site* site = nullptr;
  std::span<const ir::BlockId> successors;  // Of its block.
  // The instructions of the basic block that pass the section's filters.
  std::span<const ir::Instruction* const> matching;
  std::uint64_t earlierMatches = 0;  // In the whole kernel.
  std::uint64_t allMatches = 0;
  std::uint64_t basicBlocks = 0;
  // A copy of the guard of each earlier instruction of the basic block.
  const std::map<const ir::Instruction*, ir::Operand>* guards = nullptr;
};

// Empty for what only the running kernel knows.
std::optional<std::uint64_t> constantOf(Query query, const Place& place);
// The 64 bits of any other, but those about globalMem.
ir::Operand compute(Query query, const Place& place, const ir::Module& module, ir::Builder& build);

// A register that holds whether the guard does.
ir::Operand copyGuard(const ir::Instruction& instruction, ir::Builder& build);

}  // namespace ocelot::instrumentation
