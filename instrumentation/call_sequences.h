#pragma once

#include "ocelot/ir/function.h"

namespace ocelot::instrumentation {

// PTX wants the stores of a call's arguments and the loads of its results in the call's own basic
// block, and a probe may branch. So they move up to the call, and copies take their places.
void keepCallSequencesWhole(ir::Function& kernel);

}  // namespace ocelot::instrumentation
