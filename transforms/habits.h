// What matters about a kernel where it shares no memory with the host, or runs alone.
#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

struct Habits {
  // The kernel is the module's first function. Throws an Error for what cannot be legalized.
  explicit Habits(const ir::Module& image);

  bool followsLoadedPointers = false;
  bool mayWait =
      false;  // For something outside its block, which may be the host or another stream.
  bool hasAtomics = false;
};

}  // namespace ocelot::transforms
