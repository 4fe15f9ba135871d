#pragma once

#include "ocelot/ir/function.h"

namespace ocelot::instrumentation {

// Replaces each tally by plain PTX, in which as a rule one lane makes the atomic for its warp.
// `stripes` is the address of the counters (plan.h), which the entry has by the index `known`.
void lowerTallies(ir::Function& kernel, ir::Operand stripes, std::size_t stripeLength,
                  std::size_t known);

}  // namespace ocelot::instrumentation
