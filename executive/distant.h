// For a device that takes its addresses from the runtime, but may keep the bytes elsewhere. It does
// all its work in order, so a launch, a fill or a copy to it may trail behind the call that asks.
#pragma once

#include "executive/memory.h"

namespace ocelot::executive {

class Distant {
 public:
  // For its own allocations, and for all that the host can see. These come with the runtime's locks
  // held. `map` may throw a Refusal, and `unmap` may be told of what was never mapped.
  virtual void map(const Allocation& allocation) = 0;
  virtual void unmap(const Allocation& allocation) = 0;
  // Waits for the work that trails.
  virtual void settle() = 0;

 protected:
  ~Distant() = default;
};

}  // namespace ocelot::executive
