// Counters of instrumentation. A worker has its own, so they need no atomics, and as a rule they
// follow from masks and shapes in scalar arithmetic, beside the kernel's vectors.
#pragma once

#include "translator/llvm/gang.h"

namespace ocelot::translator {

void emitTally(Gang& gang, const ir::Instruction& tally);

}  // namespace ocelot::translator
