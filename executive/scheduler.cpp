#include "executive/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <utility>

#include "executive/observer.h"
#include "executive/status.h"

namespace ocelot::executive {
namespace {

// How long work that nobody waits for can lie before a dozing runner starts it.
constexpr std::chrono::microseconds kDoze(100);
// The streams that make progress at once without a waiting thread.
constexpr std::size_t kMaxRunners = 8;
// Bounds the memory of a program that submits faster than the device works.
constexpr std::size_t kMaxQueueLength = 1 << 14;

// Past this, output is written early. A GPU would drop the oldest.
constexpr std::size_t kMaxPrintedBytes = 1 << 20;

thread_local bool runsCallback = false;
thread_local std::uint64_t streamAtWork = 0;

// The program's signals are for the program's threads. Faults and profiling stay with their thread.
void blockProgramSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF})
    sigdelset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

// Whether a wait for one stream is also a wait for the other.
bool covers(const Stream& stream, const Stream& other) {
  return &other == &stream ||
         (stream.kind() == Stream::Kind::Legacy && Scheduler::isOrdered(stream, other));
}

}  // namespace

std::atomic<std::uint64_t> Stream::nextId = 1;

bool Scheduler::reached(const Mark& mark) {
  return !mark.stream || mark.stream->completed_ >= mark.count;
}

bool Scheduler::isIssued(const Mark& mark) {
  return !mark.stream || mark.stream->issued() >= mark.count;
}

bool Scheduler::isIssuable(const Stream& stream, const Operation& operation) {
  return stream.onDevice_ && (!operation.work || operation.isCleanup);
}

// Whether the stream's only queued operation can go ahead without blocking the thread.
bool Scheduler::needsNoWait(const Stream& stream) {
  if (stream.queue_.size() != 1) return false;
  const Operation& front = stream.queue_.front();
  if (!isIssuable(stream, front))
    return stream.inFlight_.empty() && std::ranges::all_of(front.after, reached);
  return std::ranges::all_of(front.after, [&](const Mark& mark) {
    return reached(mark) || (isIssued(mark) && mark.stream->device_ == stream.device_);
  });
}

bool Scheduler::mayTrail(const Stream& stream) {
  if (stream.queue_.size() < 2 || stream.queue_.front().isAwaited) return false;
  const Operation& next = stream.queue_[1];
  return next.work && !next.isCallback && !next.isPoll && !next.time &&
         std::ranges::all_of(next.after, reached);
}

void Scheduler::expectWaitFor(const Mark& mark) {
  if (!isIssued(mark)) mark.stream->queue_[mark.count - mark.stream->issued() - 1].isAwaited = true;
}

Mark Scheduler::endOf(const std::shared_ptr<Stream>& stream) {
  return {stream, stream->issued() + stream->queue_.size()};
}

bool Scheduler::isOrdered(const Stream& a, const Stream& b) {
  return a.device_ == b.device_ && a.kind_ != b.kind_ && a.kind_ != Stream::Kind::NonBlocking &&
         b.kind_ != Stream::Kind::NonBlocking;
}

const Mark* Scheduler::firstObstacle(const Stream& stream) {
  const std::vector<Mark>& after = stream.queue_.front().after;
  const auto obstacle = std::ranges::find_if_not(after, isIssued);
  return obstacle != after.end() ? &*obstacle : nullptr;
}

// A stream whose front must run before the mark is issued, and which a waiting thread can run now.
// A waiter runs nothing else: unrelated work might depend on what that thread does next.
Stream* Scheduler::nextToward(const Mark& mark) {
  Stream* stream = mark.stream.get();
  while (const Mark* obstacle = firstObstacle(*stream)) stream = obstacle->stream.get();
  if (stream->isRunning_) return nullptr;
  const Operation& front = stream->queue_.front();
  return front.isCallback || front.isPoll ? nullptr : stream;
}

template <class Predicate>
void Scheduler::waitForStreams(Lock& lock, Predicate isWanted) {
  if (observer_ != nullptr) observer_->awaited(isWanted);
  std::vector<Mark> ends;
  for (const auto& stream : busyStreams_)
    if (isWanted(*stream)) ends.push_back(endOf(stream));
  std::ranges::for_each(ends, expectWaitFor);
  for (const Mark& end : ends) waitLocked(lock, end);
  flushPrinted();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if a callback destroys its own runtime.
Scheduler::~Scheduler() {
  waitForAll();
  Lock lock(mutex_);
  isStopping_ = true;
  lock.unlock();
  wakeRunner_.notify_all();
  for (std::thread& runner : runners_) runner.join();
}

void Scheduler::observe(RuntimeObserver& observer) {
  const Lock lock(mutex_);
  observer_ = &observer;
}

void Scheduler::attach(int device, QueueFactory createQueue) {
  const Lock lock(mutex_);
  queueFactories_[device] = std::move(createQueue);
}

void Scheduler::attachDistant(int device, std::function<void()> settle) {
  const Lock lock(mutex_);
  settlers_[device] = std::move(settle);
}

Mark Scheduler::submit(const std::shared_ptr<Stream>& stream, Operation operation) {
  Lock lock(mutex_);
  Mark mark = enqueue(stream, std::move(operation));
  startAtOnce(lock, *stream, /*isBrief=*/false);
  handOver(lock, mark);
  return mark;
}

Mark Scheduler::submitBrief(const std::shared_ptr<Stream>& stream, Operation operation) {
  Lock lock(mutex_);
  Mark mark = enqueue(stream, std::move(operation));
  startAtOnce(lock, *stream, /*isBrief=*/true);
  handOver(lock, mark);
  return mark;
}

void Scheduler::run(const std::shared_ptr<Stream>& stream, Operation operation) {
  Lock lock(mutex_);
  const Mark mark = enqueue(stream, std::move(operation));
  startAtOnce(lock, *stream, /*isBrief=*/false);
  waitLocked(lock, mark);
}

void Scheduler::wait(const Mark& mark) {
  Lock lock(mutex_);
  waitLocked(lock, mark);
}

void Scheduler::wait(const std::shared_ptr<Stream>& stream) {
  captures_.checkUseOf(*stream);
  Lock lock(mutex_);
  waitForStreams(lock, [&](const Stream& other) { return covers(*stream, other); });
}

void Scheduler::waitForDevice(int device) {
  Lock lock(mutex_);
  waitForStreams(lock, [&](const Stream& stream) { return stream.device_ == device; });
}

void Scheduler::waitForAll() {
  Lock lock(mutex_);
  waitForStreams(lock, [](const Stream&) { return true; });
}

std::uint64_t Scheduler::runningStream() { return streamAtWork; }

bool Scheduler::isInCallback() { return runsCallback; }

void Scheduler::print(std::string_view text) {
  const Lock lock(mutex_);
  printed_ += text;
  if (printed_.size() >= kMaxPrintedBytes) flushPrinted();
}

void Scheduler::flushPrinted() {
  if (printed_.empty()) return;
  std::fwrite(printed_.data(), 1, printed_.size(), stdout);
  std::fflush(stdout);
  printed_.clear();
}

void Scheduler::releasePrinted() {
  const Lock lock(mutex_);
  flushPrinted();
}

bool Scheduler::isReached(const Mark& mark) {
  Lock lock(mutex_);
  hurryRunner();
  pollDevice(lock, mark);
  if (reached(mark)) noteAwaited(mark);
  return reached(mark);
}

bool Scheduler::isIdle(const Stream& stream) {
  captures_.checkUseOf(stream);
  Lock lock(mutex_);
  hurryRunner();
  const auto isCovered = [&](const Stream& other) { return covers(stream, other); };
  if (queueFactories_.contains(stream.device_))
    for (const auto& other : std::vector(busyStreams_))
      if (isCovered(*other)) pollDevice(lock, endOf(other));
  if (std::ranges::any_of(busyStreams_, [&](const auto& other) { return isCovered(*other); }))
    return false;
  if (observer_ != nullptr) observer_->awaited(isCovered);
  return true;
}

Mark Scheduler::enqueue(const std::shared_ptr<Stream>& stream, Operation operation) {
  require(!runsCallback, Status::NotPermitted);
  captures_.checkUseOf(*stream);
  for (const auto& other : busyStreams_)
    if (isOrdered(*stream, *other)) operation.after.push_back(endOf(other));
  std::ranges::for_each(operation.after, expectWaitFor);
  if (!stream->onDevice_)
    if (const auto factory = queueFactories_.find(stream->device_);
        factory != queueFactories_.end())
      stream->onDevice_ = factory->second(stream->priority_);
  if (!stream->isBusy()) busyStreams_.push_back(stream);
  stream->queue_.push_back(std::move(operation));
  ++submissions_;
  if (observer_ != nullptr) observer_->submitted(endOf(stream), stream->queue_.back().after);
  return endOf(stream);
}

// Leaves the work up to `mark` to the runners.
void Scheduler::handOver(Lock& lock, const Mark& mark) {
  ensureRunner();
  if (mark.stream->queue_.size() + mark.stream->inFlight_.size() >= kMaxQueueLength)
    waitLocked(lock, {mark.stream, mark.stream->completed_ + kMaxQueueLength / 2});
}

void Scheduler::noteAwaited(const Mark& mark) {
  if (observer_ != nullptr && mark.stream) observer_->awaited(*mark.stream, mark.count);
}

void Scheduler::waitLocked(Lock& lock, const Mark& mark) {
  expectWaitFor(mark);
  while (!reached(mark)) {
    require(!runsCallback, Status::NotPermitted);
    if (isIssued(mark)) {
      awaitDevice(lock, mark);
      continue;
    }
    if (Stream* stream = nextToward(mark)) {
      runFront(lock, *stream);
      continue;
    }
    hurryRunner();
    Waiter waiter{.mark = &mark};
    waiters_.push_back(&waiter);
    waiter.wake.wait(lock);
    std::erase(waiters_, &waiter);
  }
  noteAwaited(mark);
  flushPrinted();
  ensureRunner();
}

Stream* Scheduler::mostUrgentReady() const {
  Stream* best = nullptr;
  for (const auto& stream : busyStreams_)
    if (!stream->isRunning_ && !stream->queue_.empty() &&
        (best == nullptr || stream->priority_ < best->priority_) &&
        firstObstacle(*stream) == nullptr)
      best = stream.get();
  return best;
}

// For the operation that has just been queued.
void Scheduler::startAtOnce(Lock& lock, Stream& stream, bool isBrief) {
  if (settlers_.contains(stream.device_)) return;  // It might have to settle another stream's work.
  if (!(isBrief || isIssuable(stream, stream.queue_.back())) || !needsNoWait(stream)) return;
  std::exception_ptr refused;
  runFront(lock, stream, &refused);
  if (!refused) return;
  ensureRunner();
  std::rethrow_exception(refused);
}

void Scheduler::runFront(Lock& lock, Stream& stream, std::exception_ptr* refused) {
  stream.isRunning_ = true;
  ensureRunner();  // For the other streams, since this operation may wait on them.
  const Operation& front = stream.queue_.front();
  const bool issues = isIssuable(stream, front);
  for (const Mark& mark : front.after)
    if (!reached(mark) && (!issues || mark.stream->device_ != stream.device_))
      awaitDevice(lock, mark);
  if (issues)
    issueFront(lock, stream, refused);
  else
    workOnFront(lock, stream);
  stream.isRunning_ = false;
  stream.queue_.pop_front();
  noteProgress(stream);
}

void Scheduler::workOnFront(Lock& lock, Stream& stream) {
  if (!stream.inFlight_.empty()) awaitDevice(lock, {stream.shared_from_this(), stream.issued()});
  {
    const Operation& front = stream.queue_.front();
    const std::function<void()> work = std::exchange(stream.queue_.front().work, nullptr);
    if (front.time) *front.time = Time::clock::now();
    runsCallback = front.isCallback;
    streamAtWork = stream.id_;
    if (runsCallback) flushPrinted();
    RuntimeObserver* const observer = observer_;
    if (observer != nullptr) observer->started(stream, stream.completed_ + 1);
    if (observer != nullptr && runsCallback) observer->awaited(stream, stream.completed_ + 1);
    lock.unlock();
    if (work) work();
    if (observer != nullptr) observer->finished();
    runsCallback = false;
  }  // What the work holds is released outside the lock.
  lock.lock();
  if (const auto settler = settlers_.find(stream.device_);
      settler != settlers_.end() && !mayTrail(stream)) {
    lock.unlock();
    settler->second();
    lock.lock();
  }
  ++stream.completed_;
}

// The device is called outside the lock, because it blocks while its queue is full.
void Scheduler::issueFront(Lock& lock, Stream& stream, std::exception_ptr* refused) {
  Operation& front = stream.queue_.front();
  DeviceQueue& queue = *stream.onDevice_;
  for (const Mark& mark : front.after) {
    if (reached(mark) || mark.stream.get() == &stream) continue;
    Stream::Issued& earlier = mark.stream->before(mark.count);
    if (std::ranges::count(earlier.followers, stream.id_) != 0) continue;
    earlier.followers.push_back(stream.id_);
    std::shared_ptr<Fence> fence = earlier.fence;
    lock.unlock();
    if (!fence) fence = mark.stream->onDevice_->placeFence(false);
    queue.follow(*fence);
    lock.lock();
  }
  lock.unlock();
  try {
    if (front.issue) front.issue(queue);
  } catch (const Refusal& refusal) {
    if (refused != nullptr)
      *refused = std::current_exception();
    else
      queue.fail(refusal);
  }
  auto fence = front.isAwaitable ? queue.placeFence(front.time != nullptr) : nullptr;
  lock.lock();
  stream.inFlight_.push_back({std::move(front), std::move(fence)});
}

// For a mark that is in flight. Without a fence there, it takes all that is in flight.
void Scheduler::awaitDevice(Lock& lock, const Mark& mark) {
  const std::shared_ptr<Fence> fence = mark.stream->before(mark.count).fence;
  Mark done = {mark.stream, fence ? mark.count : mark.stream->issued()};
  lock.unlock();
  if (fence)
    fence->wait();
  else
    done.stream->onDevice_->wait();
  lock.lock();
  land(lock, std::move(done));
}

void Scheduler::pollDevice(Lock& lock, const Mark& mark) {
  if (reached(mark) || !isIssued(mark)) return;
  const std::shared_ptr<Fence>& fence = mark.stream->before(mark.count).fence;
  if (fence ? fence->isReached() : mark.stream->onDevice_->isIdle()) land(lock, mark);
}

// The device has reached the mark, and so all that the operations before it followed.
void Scheduler::land(Lock& lock, Mark mark) {
  std::deque<Stream::Issued> landed;
  for (std::vector<Mark> done = {std::move(mark)}; !done.empty();) {
    const Mark next = std::move(done.back());
    done.pop_back();
    if (reached(next)) continue;
    for (Stream& stream = *next.stream; !reached(next); ++stream.completed_) {
      const auto& [operation, fence, followers] =
          landed.emplace_back(std::move(stream.inFlight_.front()));
      stream.inFlight_.pop_front();
      if (operation.time) *operation.time = fence->time();
      done.insert(done.end(), operation.after.begin(), operation.after.end());
    }
    noteProgress(*next.stream);
  }
  lock.unlock();
  for (const Stream::Issued& cleanup : landed)
    if (cleanup.operation.work) cleanup.operation.work();
  landed.clear();
  lock.lock();
}

// May destroy the stream.
void Scheduler::noteProgress(Stream& stream) {
  for (Waiter* waiter : waiters_)
    if (isIssued(*waiter->mark)) waiter->wake.notify_one();
  if (!stream.isBusy())
    busyStreams_.erase(std::ranges::find(busyStreams_, &stream, &std::shared_ptr<Stream>::get));
}

// Keeps the invariant that an operation which is ready has an alert runner to find it.
void Scheduler::ensureRunner() {
  if (alertRunners_ != 0 || mostUrgentReady() == nullptr) return;
  if (sleepingRunners_ != 0) {
    --sleepingRunners_;
    ++wakeUps_;
    ++alertRunners_;
    wakeRunner_.notify_all();
  } else if (runners_.size() < kMaxRunners + pollingRunners_) {
    runners_.emplace_back(&Scheduler::serve, this);
    ++alertRunners_;
  }
}

// Cuts a doze short, for a thread that waits for work which it will not run.
void Scheduler::hurryRunner() {
  ensureRunner();
  if (mostUrgentReady() != nullptr) wakeRunner_.notify_all();
}

void Scheduler::serve() {
  blockProgramSignals();
  pthread_setname_np(pthread_self(), "ocelot-stream");
  Lock lock(mutex_);
  std::uint64_t submissionsSeen = 0;
  while (!isStopping_) {
    if (Stream* stream = mostUrgentReady()) {
      const unsigned polls = stream->queue_.front().isPoll ? 1 : 0;
      --alertRunners_;
      pollingRunners_ += polls;
      runFront(lock, *stream);
      pollingRunners_ -= polls;
      ++alertRunners_;
    } else if (submissionsSeen != submissions_ && alertRunners_ == 1) {
      submissionsSeen = submissions_;
      wakeRunner_.wait_for(lock, kDoze);
    } else {
      --alertRunners_;
      ++sleepingRunners_;
      wakeRunner_.wait(lock, [&] { return wakeUps_ != 0 || isStopping_; });
      if (wakeUps_ != 0) --wakeUps_;
    }
  }
}

}  // namespace ocelot::executive
