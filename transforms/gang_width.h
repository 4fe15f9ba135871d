// How many threads of a subkernel run in lockstep.
//
// Code that depends on its warp gets exactly one. Any other is free to choose: one thread at a time
// where uneven loops and scattered accesses would waste the vectors, one chunk for long straight
// code, and several chunks around a loop, whose latencies then overlap and whose uniform work is
// shared.
#pragma once

#include "analysis/shape.h"
#include "ocelot/ir/function.h"

namespace ocelot::transforms {

// Whether the function holds a collective, a yield, or an access that old code may count on running
// in lockstep.
bool needsWarp(const ir::Function& function);
// Whether it has tallies that need whole warps, in a gang of any width.
bool countsWarps(const ir::Function& function);

// For closed SSA form: a rough time for each thread, at the best width.
double estimateCycles(const ir::Function& function, analysis::ThreadLayout layout);

// For closed SSA form. `vectorRegisters` is how many the machine has.
unsigned chooseGang(const ir::Function& function, analysis::ThreadLayout layout,
                    unsigned vectorRegisters);

}  // namespace ocelot::transforms
