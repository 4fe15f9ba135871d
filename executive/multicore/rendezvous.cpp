#include "executive/multicore/rendezvous.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "executive/multicore/distinct.h"
#include "ocelot/ir/matrix.h"
#include "transforms/place_cuts.h"

namespace ocelot::multicore {
namespace {

using ir::Mod;
using ir::Opcode;
using transforms::Cut;
using transforms::ThreadState;

std::uint32_t membersOf(const ThreadTable& table, std::uint32_t thread) {
  return table.source(thread, table.cutOf(thread).operation.sources.size() - 1);
}

std::uint32_t combine(const ir::Instruction& redux, std::uint32_t a, std::uint32_t b) {
  const bool isLess = ir::isSigned(redux.type())
                          ? static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b)
                          : a < b;
  switch (redux.pick(ir::kCombiners)) {
    case Mod::Add: return a + b;
    case Mod::And: return a & b;
    case Mod::Or: return a | b;
    case Mod::Xor: return a ^ b;
    case Mod::Min: return isLess ? a : b;
    default: return isLess ? b : a;
  }
}

// A lane that has exited gives zeros.
template <class Float, class Bits>
Bits sumOfTiles(const ThreadTable& table, std::uint32_t thread, std::uint32_t party,
                unsigned result) {
  const ir::TileOperands tiles(table.cutOf(thread).operation);
  const unsigned own = thread % kWarpSize;
  const auto read = [&](unsigned source, unsigned lane) {
    if ((party >> lane & 1) == 0) return Float{};
    return std::bit_cast<Float>(static_cast<Bits>(table.source(thread - own + lane, source)));
  };
  Float sum = read(tiles.addend(result), own);
  for (unsigned t = 0; t < ir::kQuad; ++t)
    for (unsigned step = 0; step < tiles.steps(); ++step)
      sum = std::fma(read(tiles.left(result, step), ir::TileOperands::leftLane(own, t)),
                     read(tiles.right(step), ir::TileOperands::rightLane(own, result, t)), sum);
  return std::bit_cast<Bits>(sum);
}

std::uint64_t resultOf(const ThreadTable& table, std::uint32_t thread, std::uint32_t party,
                       unsigned index) {
  const ir::Instruction& operation = table.cutOf(thread).operation;
  const std::uint32_t warp = thread / kWarpSize;
  const auto valueOf = [&](std::uint32_t other) { return table.source(other, 0); };
  std::uint32_t lanes = 0;
  switch (operation.opcode) {
    case Opcode::Activemask: return party;
    case Opcode::Shfl: {
      const std::uint32_t lane = table.source(thread, 1) % kWarpSize;
      return (party >> lane & 1) != 0 ? valueOf(warp * kWarpSize + lane) : 0;
    }
    case Opcode::Tiles:
      return operation.type() == ir::Type::F32
                 ? sumOfTiles<float, std::uint32_t>(table, thread, party, index)
                 : sumOfTiles<double, std::uint64_t>(table, thread, party, index);
    case Opcode::Vote:
    case Opcode::Match:
      forEachThread(warp, party, [&](std::uint32_t other) {
        const bool counts = operation.opcode == Opcode::Vote ? valueOf(other) != 0
                                                             : valueOf(other) == valueOf(thread);
        lanes |= std::uint32_t{counts} << other % kWarpSize;
      });
      return lanes;
    case Opcode::Redux: {
      std::optional<std::uint32_t> total;
      forEachThread(warp, party, [&](std::uint32_t other) {
        total = total ? combine(operation, *total, valueOf(other)) : valueOf(other);
      });
      return total.value_or(0);
    }
    default: return 0;
  }
}

void tally(const ThreadTable& table, std::uint32_t warp, std::uint32_t party,
           std::uint64_t* tallies) {
  const std::uint32_t first = warp * kWarpSize + std::countr_zero(party);
  std::uint64_t& counter = tallies[table.source(first, 0)];
  if (table.cutOf(first).operation.opcode == Opcode::TallyWarp) {
    counter += table.source(first, 1);
    return;
  }
  std::array<std::uint64_t, kWarpSize> values{};
  forEachThread(warp, party, [&](std::uint32_t thread) {
    values[thread % kWarpSize] = table.source(thread, 1) >> table.source(thread, 2);
  });
  counter += countDistinct(values.data(), party);
}

void release(const ThreadTable& table, std::uint32_t warp, std::uint32_t party,
             std::uint32_t members) {
  forEachThread(warp, party, [&](std::uint32_t thread) {
    for (unsigned i = 1; i < table.cutOf(thread).operation.results.size(); ++i)
      table.setResult(thread, i, resultOf(table, thread, party & members, i));
    table.release(thread, resultOf(table, thread, party & members, 0));
  });
}

void completeNamed(const ThreadTable& table, std::uint32_t warp, std::uint32_t untried) {
  while (untried != 0) {
    const std::uint32_t first = warp * kWarpSize + std::countr_zero(untried);
    const ir::Instruction& operation = table.cutOf(first).operation;
    const std::uint32_t members = membersOf(table, first);
    std::uint32_t party = 0;
    forEachThread(warp, untried, [&](std::uint32_t thread) {
      const ir::Instruction& other = table.cutOf(thread).operation;
      const bool matches = other.opcode == operation.opcode &&
                           other.modifiers == operation.modifiers &&
                           membersOf(table, thread) == members;
      party |= std::uint32_t{matches} << thread % kWarpSize;
    });
    untried &= ~party;
    if ((members & table.livingLanes(warp) & ~party) == 0) release(table, warp, party, members);
  }
}

}  // namespace

void completeCollectives(const ThreadTable& table, std::uint32_t warp, bool isSpinning,
                         std::uint64_t* tallies) {
  const std::uint32_t waiting = table.lanesWhere(
      warp, [&](std::uint32_t thread) { return table.isWaitingAt(thread, Cut::Kind::Collective); });
  std::uint32_t present = 0;
  forEachThread(warp, waiting, [&](std::uint32_t thread) {
    if (transforms::takesLanesPresent(table.cutOf(thread).operation))
      present |= 1U << thread % kWarpSize;
  });
  completeNamed(table, warp, waiting & ~present);

  // Cuts are numbered in the order in which lockstep would reach them.
  const std::span<const ThreadState> states = table.states().subspan(warp * kWarpSize, kWarpSize);
  while (present != 0 && (isSpinning || std::ranges::none_of(states, transforms::isReady))) {
    ThreadState earliest = transforms::kExited;
    forEachThread(0, present,
                  [&](std::uint32_t lane) { earliest = std::min(earliest, states[lane]); });
    const std::uint32_t party =
        table.lanesWhere(0, [&](auto lane) { return states[lane] == earliest; });
    if (ir::isTally(table.cutOf(warp * kWarpSize + std::countr_zero(party)).operation))
      tally(table, warp, party, tallies);
    release(table, warp, party, party);
    present &= ~party;
  }
}

void Barriers::arrive(const ThreadTable& table, std::uint32_t warp) {
  const std::uint32_t living = table.livingLanes(warp);
  if (living == 0) return;
  const std::uint32_t first = warp * kWarpSize + std::countr_zero(living);
  const auto isArriving = [&](std::uint32_t thread) {
    return table.isWaitingAt(thread, Cut::Kind::Barrier) &&
           (table.states()[thread] & ThreadTable::kCounted) == 0 &&
           table.source(thread, 0) == table.source(first, 0);
  };
  if (!isArriving(first) || table.lanesWhere(warp, isArriving) != living) return;

  Barrier& barrier = barriers_[table.source(first, 0) % barriers_.size()];
  const ir::Instruction& operation = table.cutOf(first).operation;
  const bool hasCount = operation.sources.size() > (operation.has(Mod::Red) ? 2 : 1);
  barrier.expected = hasCount ? table.source(first, 1) / kWarpSize : 0;
  ++barrier.arrived;
  forEachThread(warp, living, [&](std::uint32_t thread) {
    const ir::Instruction& own = table.cutOf(thread).operation;
    if (own.has(Mod::Arrive)) {
      table.release(thread);
      return;
    }
    if (own.has(Mod::Red))
      barrier.votes += table.source(thread, own.sources.size() - 1) != 0 ? 1 : 0;
    table.states()[thread] |= ThreadTable::kCounted;
    barrier.waiting |= 1U << warp;
  });
  completeIfDue(table, barrier);
}

void Barriers::completeIfDue(const ThreadTable& table, Barrier& barrier) {
  if (barrier.expected != 0) {
    if (barrier.arrived < barrier.expected) return;
  } else {
    // From the back, since warps arrive in order.
    for (std::uint32_t warp = table.warps(); warp-- > 0;)
      if ((barrier.waiting >> warp & 1) == 0 && table.livingLanes(warp) != 0) return;
  }
  for (std::uint32_t thread = 0; thread < table.threads(); ++thread) {
    const transforms::ThreadState state = table.states()[thread];
    if ((barrier.waiting >> thread / kWarpSize & 1) != 0 && (state & transforms::kReady) == 0 &&
        (state & ThreadTable::kCounted) != 0)
      table.release(thread, barrier.votes);
  }
  barrier = {};
}

void Barriers::noticeExits(const ThreadTable& table) {
  for (Barrier& barrier : barriers_)
    if (barrier.arrived != 0) completeIfDue(table, barrier);
}

bool Barriers::areIdle() const {
  return std::ranges::all_of(barriers_,
                             [](const Barrier& barrier) { return barrier.arrived == 0; });
}

}  // namespace ocelot::multicore
