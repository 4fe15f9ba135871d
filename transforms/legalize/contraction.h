#pragma once

#include "ocelot/ir/function.h"

namespace ocelot::transforms::legalization {

// Fuses a floating-point mul with the adds and subs that use it, where none has a rounding
// modifier. Like ptxas, it fuses only a product that nothing else needs, and of two products in one
// sum the first. Unlike ptxas, it looks at one block at a time.
void contractProducts(ir::Function& function);

// Likewise, and keeps later passes from fusing more. For a pass that must not change results though
// it cuts and joins blocks. Calls must have been inlined, as they are when `legalize` contracts.
void settleProducts(ir::Function& function);

}  // namespace ocelot::transforms::legalization
