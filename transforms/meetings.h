// Barriers, warp collectives and spin loops, for a device whose threads run in any order and can
// only wait for each other all together, at one barrier. Each becomes a *meeting*: a call in which
// every thread of the block takes part, and says what it wants.
//
// Where analysis proves that the whole block reaches each of them together, they stay in place.
// Otherwise the kernel runs in *rounds*, around a single meeting:
//
//     loop { if (may go on) run from my last stop to my next one;   answer = meet(what I want); }
//
// A thread that waits or has exited is masked out of the first half, and still comes to the second.
#pragma once

#include <cstdint>
#include <string_view>

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

// X(name): what a thread wants. Its `key` is the member mask, unless a comment says otherwise.
// clang-format off
#define OCELOT_WISHES(X)                                                                           \
  X(Same)       /* What it wanted last time. */                                                    \
  X(Exit)                                                                                          \
  X(Yield)      /* It spins. The value is 1 if it only waits. */                                   \
  X(Sync) X(Arrive)  /* The key is a barrier's number plus 256 times its count of threads. */      \
  X(Converge)   /* Which lanes are here? The key is the place, and earlier places go first. */     \
  X(Shuffle)    /* The value has the lane in its upper half. */                                    \
  X(Match) X(Ballot) X(Add) X(And) X(Or) X(Xor) X(Min) X(Max) X(SignedMin) X(SignedMax)
// clang-format on

enum class Wish : std::uint32_t {
#define OCELOT_WISH_NAME(name) name,
  OCELOT_WISHES(OCELOT_WISH_NAME)
#undef OCELOT_WISH_NAME
};

// Both take (u32 wish, u32 key, u64 value). The first is for a meeting in place, and returns the
// 32-bit result. The second ends a round, and returns the result below a Verdict.
inline constexpr std::string_view kExchangeFunction = "__ocelot_exchange";
inline constexpr std::string_view kMeetFunction = "__ocelot_meet";

enum class Verdict : std::uint32_t { Go, Wait, End };

struct Meetings {
  bool runsInRounds = false;
  bool exchangesValues = false;  // It calls one of the two functions.
  bool hasBarriers = false;      // The threads of a block are alive at the same time.
  bool watchesOtherBlocks = false;
};

// For reducible core code without brx.idx, whose accesses name their space. The result is not in
// SSA form, may be irreducible, and has no collective but a plain barrier of the whole block.
//
// Rounds keep what lives across a stop in the frame, which grows. As variables, all such values
// would be carried through every round.
Meetings arrangeMeetings(ir::Module& module, ir::Function& kernel, std::uint32_t& frameBytes,
                         bool prefersRounds);

}  // namespace ocelot::transforms
