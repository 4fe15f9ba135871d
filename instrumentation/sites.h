// A kernel's instructions and basic blocks as its text has them.
#pragma once

#include "instrumentation/plan.h"
#include "ocelot/ir/module.h"

namespace ocelot::instrumentation {

// Threads that start it run all of it. A block of the IR may hold several.
struct BasicBlock {
  ir::FunctionId function = 0;
  ir::BlockId block = 0;
  std::uint32_t firstSite = 0;
  std::vector<std::uint32_t> positions;  // Of its sites, among the instructions of that block.
};

// Fills in the plan's sites. Puts back the plain branches that the parser folded away.
std::vector<BasicBlock> findSites(ir::Module& module, Plan& plan);

}  // namespace ocelot::instrumentation
