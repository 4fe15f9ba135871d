// What barriers and warp collectives mean for threads that have stopped at them, wherever in the
// code each one stands.
#pragma once

#include <array>

#include "executive/multicore/thread_table.h"

namespace ocelot::multicore {

// Performs each collective of the warp that all of its living members have reached, and releases
// them. One that takes the lanes present waits while others of the warp may yet come, unless
// `isSpinning` says that they may never.
void completeCollectives(const ThreadTable& table, std::uint32_t warp, bool isSpinning,
                         std::uint64_t* tallies);

// The sixteen barriers of a block. They count warps, and a warp arrives when all its living lanes
// have.
class Barriers {
 public:
  void arrive(const ThreadTable& table, std::uint32_t warp);
  // Completes a barrier that waits only for warps which have exited.
  void noticeExits(const ThreadTable& table);
  bool areIdle() const;

 private:
  struct Barrier {
    std::uint32_t arrived = 0;   // In warps.
    std::uint32_t expected = 0;  // 0 for all that live.
    std::uint32_t waiting = 0;   // A bit for each warp.
    std::uint32_t votes = 0;
  };

  static void completeIfDue(const ThreadTable& table, Barrier& barrier);

  std::array<Barrier, 16> barriers_{};
};

}  // namespace ocelot::multicore
