// The flow graph cut at its barriers, as in Titanium's concurrency analysis. Where the whole block
// takes each barrier together, two accesses can run at once only if both follow the same one.
//
// All of this is for core code in closed SSA form, whose accesses name their space.
#pragma once

#include <set>
#include <vector>

#include "analysis/divergence.h"

namespace ocelot::analysis {

// `barrier.sync` for all threads, with a constant number.
bool isPlainBarrier(const ir::Instruction& instruction);

class BarrierPhases {
 public:
  enum class Reach {
    All,
    Living,  // Any thread that misses it is on its way out.
    Some,
  };
  struct Barrier {
    const ir::Instruction* instruction = nullptr;
    Reach reach = Reach::All;
  };
  using Accesses = std::vector<const ir::Instruction*>;

  // The function must outlive it.
  BarrierPhases(const ir::Function& function, const AcyclicFlow& flow,
                const Divergence& divergence);

  const std::vector<Barrier>& barriers() const { return barriers_; }
  // What may run after that barrier, or after the entry, and before the next.
  Accesses after(std::size_t barrier) const;
  Accesses afterEntry() const;

  // Those that can all go: nothing before one conflicts with anything after it. Only those that
  // `mayGo` accepts are tried, in order.
  std::vector<std::size_t> idleBarriers(const std::function<bool(const Barrier&)>& mayGo) const;

 private:
  // A block, or its part between two barriers.
  struct Stretch {
    Accesses accesses;
    std::optional<std::size_t> endsAt;
  };
  struct Footprint;

  void classify(const AcyclicFlow& flow, const Divergence& divergence,
                const std::vector<Node>& homes);
  Accesses gather(Node start, bool isForward, const std::set<std::size_t>& removed) const;
  Footprint footprintOf(const Accesses& accesses) const;

  const ir::Function& function_;
  std::vector<Barrier> barriers_;
  std::vector<Node> stretchBefore_;  // For each barrier. The one after it is the next.
  std::vector<Stretch> stretches_;
  Graph forward_;
  Graph backward_;
  std::vector<ir::Operand> roots_;  // For each register, the one variable that it points into.
};

}  // namespace ocelot::analysis
