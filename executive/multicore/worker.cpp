#include "executive/multicore/worker.h"

#include <fmt/format.h>
#include <immintrin.h>

#include <atomic>
#include <utility>

#include "executive/cpu/escape.h"
#include "executive/cpu/threads.h"
#include "executive/multicore/block_memory.h"
#include "executive/multicore/block_scheduler.h"
#include "executive/multicore/residents.h"
#include "executive/multicore/services.h"

namespace ocelot::multicore {
namespace {

using executive::Fault;

// Longer than the system keeps a busy worker off its core.
constexpr std::chrono::milliseconds kPatience(200);
constexpr std::uint32_t kSpinRoundsPerPause = 16;

}  // namespace

Worker::Worker(const Job& job, cpu::Grid& shared, unsigned seat, Seating* seating)
    : BlockFrame{.grid = job.launch.grid,
                 .block = job.launch.block,
                 .threads = static_cast<std::uint32_t>(job.launch.block.volume()),
                 .worker = seat % job.poolSize,
                 .workers = job.poolSize,
                 .dynamicSharedBytes = job.launch.dynamicSharedBytes,
                 .launchNumber = job.number,
                 .serve = multicore::serve},
      job_(job),
      shared_(shared),
      seat_(seat),
      seating_(seating),
      fused_(job.variant.fused()) {}

std::byte* Worker::writableCells() const { return context_ + variant().kernel().context.size; }

void Worker::run() {
  const cpu::KernelArithmetic arithmetic;
  std::vector<std::uint64_t> counted(job_.launch.tallies.size());
  tallies = counted.data();
  try {
    const transforms::ContextLayout& layout = variant().kernel().context;
    const BlockMemory& memory =
        BlockMemory::ofThisThread(Residents::position(), layout.size + layout.cellsSize);
    sharedMemory_ = memory.shared();
    context_ = memory.context();
    cells = writableCells();
    const std::optional<cpu::Escape> left = cpu::runEscapable([this] { runBlocks(); });
    if (left && left->isBadAccess)
      report(Fault::Kind::IllegalAddress, left->address == 0
                                              ? "an access to a null or wild address"
                                              : fmt::format("an access to {:#x}", left->address));
  } catch (const std::exception& error) {
    report(Fault::Kind::Internal, error.what());
  }
  for (std::size_t i = 0; i < counted.size(); ++i)
    if (counted[i] != 0) std::atomic_ref(job_.launch.tallies[i]) += counted[i];
  _mm_sfence();  // Nothing else orders streaming stores.
}

void Worker::runBlocks() {
  const bool isScheduled = variant().isScheduled();
  for (cpu::Grid::Range range = shared_.claim(seat_); range.first != range.end;
       range = shared_.claim(seat_)) {
    blockIndex = cpu::positionOf(range.first, grid);
    for (blockNumber_ = range.first; blockNumber_ != range.end; ++blockNumber_) {
      if (isLaunchOver()) return;
      if (isScheduled)
        BlockScheduler(*this).run();
      else
        runFused(0);
      endWait();
      if (seating_ != nullptr && job_.launch.isCooperative) seating_->noteFinishedBlock();
      if (++blockIndex.x == grid.x) blockIndex = cpu::positionOf(blockNumber_ + 1, grid);
    }
  }
}

void Worker::runSerial() {
  endWait();
  if (serial_ == nullptr) {
    const cpu::HostSection compiling;
    serial_ = variant().serial();
  }
  serial_(this, job_.parameters, sharedMemory_, context_, 0);
}

bool Worker::startsSerial() const { return fused_ == nullptr; }

void Worker::noteSerialBlock() { ++shared_.serialBlocks; }

// A scan waits for earlier blocks, and yielding would only split its warps. But if the earliest
// block stalls, twice so that it has had another look, the kernel waits for something else: perhaps
// a lock that a lane of a later block holds.
bool Worker::shouldYield() {
  if (isLaunchOver() || shared_.isImpatient) return true;
  if (job_.launch.isCooperative) return !waitForGrid();
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(stalledBlock_, blockNumber_) != blockNumber_) {
    stalledSince_ = now;
    stalledAsEarliest_ = false;
  }
  const bool isEarliest = !shared_.runsEarlierBlockThan(blockNumber_);
  if ((isEarliest && std::exchange(stalledAsEarliest_, true)) || now - stalledSince_ > kPatience)
    shared_.isImpatient = true;
  seating_->pause();
  return false;
}

// In a cooperative launch, a block most likely waits for all the others. Returns false once that
// has proved vain.
bool Worker::waitForGrid() {
  if (!std::exchange(isWaiting_, true)) seating_->beginWait();
  if (seating_->isStuck()) {
    shared_.isImpatient = true;
    return false;
  }
  seating_->admit();
  seating_->pause();
  return true;
}

// The block's own threads have had their turns, so it may be waiting for any other block.
void Worker::noteSpin() {
  if (++spinRounds_ % kSpinRoundsPerPause != 0) return;
  seating_->admit();
  seating_->pause();
}

void Worker::report(Fault::Kind kind, const std::string& description) const {
  shared_.fail({kind, fmt::format("in block {}: {}", cpu::describe(blockIndex), description)});
}

void Worker::fail(Fault::Kind kind, std::string description) const {
  report(kind,
         std::exchange(description, {}));  // Freed here, since the escape runs no destructors.
  cpu::escape();
}

}  // namespace ocelot::multicore
