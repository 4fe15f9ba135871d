// Loops that may be waiting for another thread, which must then get its turn.
#pragma once

#include <vector>

#include "analysis/graph.h"

namespace ocelot::analysis {

struct SpinLoop {
  Node header = kNoNode;
  Node latch = kNoNode;
  bool watchesOtherBlocks = false;  // It reads more than the memory of its own block.
  bool onlyWaits = false;           // Each trip is like the last, until memory changes.
};

// The loops whose end depends on something that they read and that changes by itself: an ordered
// load, an atomic, a clock, or any load beside a fence or in a loop that changes nothing itself.
// For SSA form with canonical loops.
std::vector<SpinLoop> findSpinLoops(const ir::Function& function);

}  // namespace ocelot::analysis
