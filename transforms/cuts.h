// A cut is a place where a thread can stop, with its values in memory, so that others can run. This
// pass finds the cuts of a kernel and what must be kept across each. Both forms of a kernel are
// made from its result (transforms/subkernels.h), so a block can stop in one and go on in the
// other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "analysis/shape.h"
#include "ocelot/ir/function.h"

namespace ocelot::transforms {

struct Cut {
  enum class Kind {
    Start,       // The kernel's entry, always the first cut.
    Barrier,     // Of the block.
    Collective,  // Of a warp.
    Yield,       // In a spin loop that has used up its turn.
    Pause,       // Only to keep a subkernel short.
  };

  Kind kind = Kind::Start;
  // Holds nothing but `operation`, and has one successor. For the start, an empty entry.
  ir::BlockId block = 0;
  ir::Instruction operation;
  // All threads of the block arrive together; checked at run time where the kernel is scheduled.
  bool isWholeBlock = false;
  // For a collective: some living lanes of the warp may be elsewhere.
  bool mayLackLanes = false;
  // For a collective: it waits for no lane that is not here, so the fused form never stops at it.
  bool waitsForNone = false;
  std::vector<ir::RegisterId> kept;        // Read back from their slots.
  std::vector<ir::RegisterId> recomputed;  // From those, each after its sources.
};

// Where a value is kept.
struct Slot {
  std::uint32_t offset = 0;  // Of an array in the context, with an element for each thread.
  std::uint32_t size = 0;    // Of an element.
  unsigned uniformSpan = 0;
  // For a value that the whole block shares, its place in the `.uniform` space.
  std::uint32_t cell = 0;

  bool isUniform() const { return uniformSpan == analysis::kBlockSpan; }
};

// A thread's state is the number of the cut where it waits, and flags.
using ThreadState = std::uint32_t;
inline constexpr ThreadState kReady = ThreadState{1} << 30;  // It may go on.
inline constexpr ThreadState kExited = ~ThreadState{0};

inline bool isReady(ThreadState state) { return state != kExited && (state & kReady) != 0; }

// The first cell names the cut where an unscheduled block goes on.
inline constexpr std::uint32_t kNextCutCell = 0;
inline constexpr std::uint32_t kCellBytes = 8;

// The arrays of the context that are not slots. Local memory comes before them all.
struct ContextLayout {
  std::uint32_t threads = 0;  // The length of each array.
  std::uint32_t states = 0;
  std::uint32_t exchange = 0;
  std::uint32_t size = 0;
  std::uint32_t cellsSize = kCellBytes;

  // A thread that stops at a barrier or a collective leaves each source but the immediates in a row
  // of the exchange, as 64 bits, and finds each result in another.
  std::uint32_t resultRow(std::uint32_t index) const {
    return exchange + 2 * index * threads * sizeof(std::uint64_t);
  }
  std::uint32_t sourceRow(std::uint32_t index) const {
    return resultRow(index) + threads * sizeof(std::uint64_t);
  }
};

struct CutKernel {
  ir::Function function;  // Not in SSA form, though all that is kept or recomputed has one write.
  std::vector<Cut> cuts;
  std::unordered_map<ir::RegisterId, Slot> slots;
  std::unordered_map<ir::RegisterId, ir::Instruction> recipes;  // For what is recomputed.
  std::vector<bool> reachesCut;                                 // For each block.
  ContextLayout context;
  unsigned wholeSpan = 0;  // The block is a whole number of groups of this span.
  // False where analysis proves that the block moves as one from barrier to barrier. The fused form
  // then keeps no thread states and needs no scheduler.
  bool isScheduled = true;

  bool spins() const { return std::ranges::count(cuts, Cut::Kind::Yield, &Cut::kind) != 0; }
};

struct CutOptions {
  analysis::ThreadLayout layout;
  std::uint32_t threads = 0;  // 0 where only the launch tells.
  std::uint32_t contextThreads = 0;
  std::uint32_t localBytes = 0;
  std::uint32_t subkernelSize = 0;  // Pause about this often, in instructions; 0 for never.
};

// For reducible core code after lowerMemory, without brx.idx.
CutKernel cutKernel(ir::Function function, const CutOptions& options);

}  // namespace ocelot::transforms
