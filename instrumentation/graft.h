#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::instrumentation {

// Adds the kernel of an extract, under a new name, to the module that it came from. It shares the
// variables and functions there, by name, and brings along any that are new.
void graft(ir::Module& whole, const ir::Module& extract, const std::string& name);

}  // namespace ocelot::instrumentation
