// Races in shared memory and deadlocks at barriers, found before a kernel runs.
//
// A finding is *definite* if it happens whatever the parameters and the data are. That depends on
// the block's shape. Where none is given, a race is definite only at the size that the kernel's
// arrays are made for, or if it takes just two threads; and a deadlock only if no size escapes it.
#pragma once

#include "analysis/barrier_phases.h"
#include "analysis/thread_walk.h"

namespace ocelot::analysis {

struct Race {
  SharedAccess write;
  SharedAccess other;
  Dim3 block;
  bool isDefinite = false;
};

struct Deadlock {
  std::vector<std::pair<std::uint32_t, Arrival>> waits;  // Each warp that is stuck.
  Dim3 block;
  bool isDefinite = false;
};

// For core code in closed SSA form, whose accesses name their space.
class Hazards {
 public:
  Hazards(const ir::Module& module, const ir::Function& kernel, const Divergence& divergence,
          const BarrierPhases& phases, std::optional<Dim3> block);

  // One for each pair of instructions.
  std::vector<Race> races() const;
  std::optional<Deadlock> deadlock() const;

 private:
  std::vector<Walk> walkAll(Dim3 block) const;
  std::vector<Race> racesIn(Dim3 block, const std::vector<Walk>& walks) const;
  std::optional<Race> judge(const SharedAccess& write, const SharedAccess& other) const;
  bool reads(ir::Special which) const;
  bool isFlat() const { return !reads(ir::Special::TidY) && !reads(ir::Special::TidZ); }
  std::uint32_t mostThreads() const;

  const ir::Function& kernel_;
  const Divergence& divergence_;
  const BarrierPhases& phases_;
  const std::optional<Dim3> block_;
  const ThreadWalker walker_;
};

}  // namespace ocelot::analysis
