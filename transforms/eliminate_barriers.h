#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

// Removes each of a kernel's own barriers that orders nothing (analysis/barrier_phases.h). A callee
// may need its barriers for another caller, and a kernel that cannot be analyzed keeps all.
void eliminateBarriers(const ir::Module& module, ir::Function& kernel);

}  // namespace ocelot::transforms
