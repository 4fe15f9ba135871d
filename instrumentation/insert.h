// The inserting pass.
//
//   1. Each place gets a `probe` for each section that applies. The section is specialized for the
//      place, and the probe holds what it still needs from the running thread.
//   2. Products contract as they would have without probes, which may part them from their sums.
//   3. Calls are inlined. So a thread's state can stay in the kernel's registers, and all exits are
//      the kernel's own.
//   4. Each probe is replaced by its code.
#pragma once

#include <span>

#include "instrumentation/plan.h"
#include "instrumentation/probes.h"

namespace ocelot::instrumentation {

struct InsertOptions {
  bool keepsTallies = false;  // Otherwise the result is plain PTX.
  bool countsEachSite = false;
};

// The kernel is the module's first function. A tool may be null, and then keeps its number.
Plan insertProbes(ir::Module& module, std::span<const Probes* const> tools, InsertOptions options);

}  // namespace ocelot::instrumentation
