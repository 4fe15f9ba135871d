// What one thread of a grid's first block does, as far as its index and the block's shape decide.
//
// Parameters and loaded values are unknown. At a branch on one, the walk guesses: it takes the
// longer way, and goes round a loop twice. What it finds from there on is not *sure*, until the
// ways rejoin with no synchronization in between.
#pragma once

#include <optional>
#include <vector>

#include "analysis/loops.h"
#include "ocelot/ir/module.h"

namespace ocelot::analysis {

struct SharedAccess {
  const ir::Instruction* instruction = nullptr;
  std::uint32_t thread = 0;
  std::uint32_t phase = 0;  // How many barriers the thread has passed.
  // How often its whole warp has met in this phase. Empty once a part of it has.
  std::optional<std::uint32_t> meetings;
  const ir::Variable* variable = nullptr;  // One stands for all `.extern` ones.
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;
  std::optional<std::uint64_t> stored;
  bool followsOwnStore = false;  // To this place, in this phase.
  bool isSure = false;
};

struct Arrival {
  const ir::Instruction* instruction = nullptr;
  std::uint64_t barrier = 0;
  std::uint64_t threads = 0;  // 0 for all.

  bool operator==(const Arrival&) const = default;
};

struct Walk {
  std::vector<SharedAccess> accesses;  // Up to the first barrier that is not for all.
  std::vector<Arrival> arrivals;       // The sure ones.
  bool surelyExits = false;            // After those, and no others.
};

// For core code in closed SSA form, whose accesses name their space.
class ThreadWalker {
 public:
  ThreadWalker(const ir::Module& module, const ir::Function& kernel);

  Walk walk(Dim3 block, std::uint32_t thread) const;

 private:
  class Run;

  struct Branch {
    bool isQuiet = false;  // Nothing synchronizes before its ways rejoin.
    Node longerSide = kNoNode;
  };

  const std::string& calleeOf(const ir::Instruction& call) const;
  bool mayHoldBarrier(const ir::Instruction& call) const;
  Branch survey(Node branch) const;

  const ir::Module& module_;
  const ir::Function& kernel_;
  const Graph graph_;  // With one more node, behind every exit.
  const LoopForest loops_;
  const DominatorTree rejoins_;
  std::vector<Branch> branches_;  // By block.
};

}  // namespace ocelot::analysis
