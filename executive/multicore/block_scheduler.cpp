#include "executive/multicore/block_scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "executive/cpu/threads.h"
#include "executive/multicore/worker.h"

namespace ocelot::multicore {
namespace {

using transforms::Cut;
using transforms::isReady;
using transforms::kExited;
using transforms::kReady;
using transforms::ThreadState;

// The loops over threads are written without branches, for the vectorizer.
template <class T>
bool allLivingHold(const T* values, std::span<const ThreadState> states, T expected) {
  T differences = 0;
  for (std::size_t i = 0; i < states.size(); ++i)
    differences |= (values[i] ^ expected) & static_cast<T>(-T{states[i] != kExited});
  return differences == 0;
}

}  // namespace

BlockScheduler::BlockScheduler(Worker& worker)
    : worker_(worker),
      kernel_(worker.variant().kernel()),
      table_(kernel_, worker.context(), worker.threads),
      isSerial_(worker.startsSerial()) {}

void BlockScheduler::run() {
  // A gang of a launch whose shape is not fixed may reach past the last warp.
  ThreadState* states = table_.states().data();
  const std::uint32_t reach =
      std::min(kernel_.context.threads, worker_.threads + (1U << analysis::kMaxGangSpan));
  std::fill(states, states + worker_.threads, kReady);
  std::fill(states + worker_.threads, states + reach, kExited);
  if (isSerial_)
    worker_.runSerial();
  else
    worker_.runFused(0);

  while (!worker_.isLaunchOver()) {
    ThreadState common = kExited;
    ThreadState any = 0;
    for (const ThreadState state : table_.states()) {
      common &= state;
      any |= state == kExited ? 0 : state;
    }
    if (common == kExited) return;
    if (common == any && runTogether()) continue;
    if (!releaseWaiting()) reportDeadlock();
    runReady();
  }
}

// The usual round: every living thread is at the same plain barrier.
bool BlockScheduler::runTogether() {
  const std::span<ThreadState> states = table_.states();
  const std::uint32_t leader =
      std::ranges::find_if(states, [](ThreadState state) { return state != kExited; }) -
      states.begin();
  const ThreadState id = states[leader];
  if (isSerial_ || id >= ThreadTable::kCounted) return false;
  const Cut& cut = kernel_.cuts[id];
  const std::vector<ir::Operand>& sources = cut.operation.sources;
  if (cut.kind == Cut::Kind::Collective || sources.size() != 1 || sources[0].isRegister() ||
      !barriers_.areIdle() || !agreesOnCells(id, leader, 0, states.size()))
    return false;
  if (cut.isWholeBlock) {
    ThreadState any = 0;
    for (const ThreadState state : states.first(table_.threads())) any |= state;
    if (any != id) return false;
  } else {
    for (ThreadState& state : states) state |= kReady;
  }
  if (cut.kind == Cut::Kind::Yield) worker_.noteSpin();
  runFused(id, leader);
  return true;
}

bool BlockScheduler::releaseWaiting() {
  std::uint32_t spinning = 0;  // A bit for each warp.
  for (std::uint32_t thread = 0; thread < table_.threads(); ++thread) {
    const bool yields = table_.isWaitingAt(thread, Cut::Kind::Yield);
    if (yields || table_.isWaitingAt(thread, Cut::Kind::Pause)) table_.release(thread);
    spinning |= std::uint32_t{yields} << thread / kWarpSize;
  }
  if (spinning != 0) worker_.noteSpin();
  for (std::uint32_t warp = 0; warp < table_.warps(); ++warp) {
    completeCollectives(table_, warp, (spinning >> warp & 1) != 0, worker_.tallies);
    barriers_.arrive(table_, warp);
  }
  barriers_.noticeExits(table_);
  return std::ranges::any_of(table_.states(), isReady);
}

void BlockScheduler::runReady() {
  if (!isSerial_ && areWarpsWhole() && runReadyWarps()) return;
  if (!std::exchange(isSerial_, true)) worker_.noteSerialBlock();
  worker_.runSerial();
}

bool BlockScheduler::areWarpsWhole() const {
  for (std::uint32_t warp = 0; warp < table_.warps(); ++warp) {
    const std::span<const ThreadState> lanes = table_.states().subspan(warp * kWarpSize, kWarpSize);
    if (!allLivingHold(lanes.data(), lanes, std::ranges::min(lanes))) return false;
  }
  return true;
}

// Runs ready warps in batches that stand at one cut and agree on its cells. Returns false, with the
// rest still ready, on meeting one that the fused form cannot take.
bool BlockScheduler::runReadyWarps() {
  const std::span<ThreadState> states = table_.states();
  for (;;) {
    const auto ready = std::ranges::find_if(states, isReady);
    if (ready == states.end()) return true;
    const std::uint32_t leader = ready - states.begin();
    const ThreadState state = *ready;
    const std::uint32_t id = state & ~kReady;
    const Cut& cut = kernel_.cuts[id];
    if (cut.kind == Cut::Kind::Collective) return false;
    if (cut.isWholeBlock && std::ranges::count(states, state) != table_.threads()) return false;

    std::uint32_t postponed = 0;
    for (std::uint32_t warp = leader / kWarpSize; warp < table_.warps(); ++warp) {
      const std::uint32_t first = warp * kWarpSize;
      if (std::ranges::min(states.subspan(first, kWarpSize)) != state ||
          agreesOnCells(id, leader, first, first + kWarpSize))
        continue;
      if (cut.isWholeBlock || warp == leader / kWarpSize) return false;
      postponed |= 1U << warp;
    }
    const auto togglePostponed = [&] {
      for (std::uint32_t thread = 0; postponed != 0 && thread < table_.threads(); ++thread)
        if ((postponed >> thread / kWarpSize & 1) != 0 && states[thread] != kExited)
          states[thread] ^= kReady;
    };
    togglePostponed();
    runFused(id, leader);
    togglePostponed();
  }
}

bool BlockScheduler::agreesOnCells(std::uint32_t cut, std::uint32_t leader, std::uint32_t first,
                                   std::uint32_t end) const {
  const auto agrees = [&]<class T>(const T* values) {
    return allLivingHold(values + first, table_.states().subspan(first, end - first),
                         values[leader]);
  };
  return std::ranges::all_of(worker_.variant().uniformSlotsOf(cut),
                             [&](const transforms::Slot& slot) {
                               switch (slot.size) {
                                 case 1: return agrees(table_.array<std::uint8_t>(slot.offset));
                                 case 2: return agrees(table_.array<std::uint16_t>(slot.offset));
                                 case 4: return agrees(table_.array<std::uint32_t>(slot.offset));
                                 default: return agrees(table_.array<std::uint64_t>(slot.offset));
                               }
                             });
}

void BlockScheduler::runFused(std::uint32_t cut, std::uint32_t leader) {
  for (const transforms::Slot& slot : worker_.variant().uniformSlotsOf(cut))
    std::memcpy(worker_.writableCells() + slot.cell,
                table_.array<std::byte>(slot.offset + leader * slot.size), transforms::kCellBytes);
  worker_.runFused(cut);
}

void BlockScheduler::reportDeadlock() const {
  std::string waits;
  std::vector<const Cut*> named;
  for (std::uint32_t thread = 0; thread < table_.threads(); ++thread) {
    if (table_.states()[thread] == kExited || std::ranges::count(named, &table_.cutOf(thread)) != 0)
      continue;
    const Cut* cut = named.emplace_back(&table_.cutOf(thread));
    waits += fmt::format("; thread {} waits at {} on PTX line {}",
                         cpu::describe(cpu::positionOf(thread, worker_.block)),
                         ir::spelling(cut->operation.opcode), cut->operation.origin.line);
  }
  worker_.fail(executive::Fault::Kind::Deadlock, "no thread can go on" + waits);
}

}  // namespace ocelot::multicore
