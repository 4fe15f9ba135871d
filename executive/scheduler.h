// Streams, and the threads that work through them.
//
// Waking a thread costs more than a small kernel does. So a thread that waits for work runs that
// work itself, and the background runners take only what nobody waits for. A runner that has lately
// seen submissions dozes on a short timer and needs no waking; otherwise it sleeps, so an idle
// program uses no CPU. Nothing spins, which would take a core from a running kernel.
//
// On a device with queues of its own, an operation is issued as soon as all that it follows has
// been, as a rule by the thread that submits it. It is then in flight, and the scheduler learns of
// its end only when the program or an operation on the host has to wait for it.
//
// On a distant device, work may trail behind its operation. The scheduler settles it, unless the
// next operation is ready to follow on the device and nothing waits for the mark between them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "executive/capture.h"
#include "executive/device_queue.h"
#include "executive/hints.h"

namespace ocelot::executive {

class RuntimeObserver;
class Stream;

// A place in a stream: reached once that many of its operations have completed.
struct Mark {
  std::shared_ptr<Stream> stream;  // Null for a mark that is always reached.
  std::uint64_t count = 0;
};

struct Operation {
  std::function<void()> work;  // May be empty, and must not throw.
  std::vector<Mark> after;
  // The program's own code, which runs on a background thread and may not wait for the device.
  bool isCallback = false;
  // It waits for other streams or the host, so it runs on a background thread and holds that up.
  bool isPoll = false;
  // Its work only gives something back, so it may run late and later operations need not wait.
  bool isCleanup = false;
  // The mark behind it will be waited for, and that wait must not take in later operations.
  bool isAwaitable = false;
  bool isAwaited = false;      // The scheduler's own.
  std::shared_ptr<Time> time;  // If not null, gets the time at which the stream got here.
  // In place of `work`, for a stream of a device with queues.
  std::function<void(DeviceQueue&)> issue;
};

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Kind {
    Legacy,  // Waits for its device's blocking streams, and they for it.
    Blocking,
    NonBlocking,
  };

  Stream(int device, Kind kind, int priority = 0)
      : device_(device), kind_(kind), priority_(priority) {}

  int device() const { return device_; }
  Kind kind() const { return kind_; }
  int priority() const { return priority_; }  // Lower is more urgent.
  std::uint64_t id() const { return id_; }

  Hints hints;

 private:
  friend class Scheduler;
  static std::atomic<std::uint64_t> nextId;  // Not inline, or each front door would have its own.

  const int device_;
  const Kind kind_;
  const int priority_;
  const std::uint64_t id_ = nextId++;

  struct Issued {
    Operation operation;
    std::shared_ptr<Fence> fence;          // Behind it, if anything has needed one.
    std::vector<std::uint64_t> followers;  // The streams whose queues wait for that fence.
  };

  std::uint64_t issued() const { return completed_ + inFlight_.size(); }
  bool isBusy() const { return !queue_.empty() || !inFlight_.empty(); }
  // The operation just before a count that is in flight.
  Issued& before(std::uint64_t count) { return inFlight_[count - completed_ - 1]; }

  // The scheduler's mutex guards these.
  std::deque<Operation> queue_;  // Its front stays there while it runs.
  std::deque<Issued> inFlight_;  // What comes before the queue.
  std::unique_ptr<DeviceQueue> onDevice_;
  std::uint64_t completed_ = 0;
  bool isRunning_ = false;
};

// Thread-safe.
class Scheduler {
 public:
  Scheduler() = default;
  // Completes all work first.
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  Captures& captures() { return captures_; }
  void observe(RuntimeObserver& observer);
  // For a device with queues of its own, before any of its streams is used.
  using QueueFactory = std::function<std::unique_ptr<DeviceQueue>(int priority)>;
  void attach(int device, QueueFactory createQueue);
  // Likewise for a distant device. `settle` must not throw.
  void attachDistant(int device, std::function<void()> settle);
  // Whether work in one stream waits for the earlier work of the other, without being told to.
  static bool isOrdered(const Stream& a, const Stream& b);

  // Returns the mark just behind the operation. Blocks while the stream is very far behind. If a
  // device is handed the operation at once and refuses it, the Refusal is thrown here.
  Mark submit(const std::shared_ptr<Stream>& stream, Operation operation);
  // Like submit, for an operation that takes no time: it runs at once if nothing is ahead of it.
  Mark submitBrief(const std::shared_ptr<Stream>& stream, Operation operation);
  // Submits, and waits for the operation.
  void run(const std::shared_ptr<Stream>& stream, Operation operation);

  void wait(const Mark& mark);
  // Each waits for what has been submitted so far.
  void wait(const std::shared_ptr<Stream>& stream);
  void waitForDevice(int device);
  void waitForAll();

  bool isReached(const Mark& mark);
  bool isIdle(const Stream& stream);
  // Of the calling thread.
  static bool isInCallback();
  static std::uint64_t runningStream();  // The id of the one whose work it does.

  // What kernels print reaches stdout when the program next waits, as on a GPU, so its order with
  // the program's own output does not depend on timing.
  void print(std::string_view text);
  // For a debugger, which shows it at each stop.
  void releasePrinted();

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Waiter {
    const Mark* mark;
    std::condition_variable wake;
  };

  static bool reached(const Mark& mark);
  static bool isIssued(const Mark& mark);
  static bool isIssuable(const Stream& stream, const Operation& operation);
  static bool needsNoWait(const Stream& stream);
  static bool mayTrail(const Stream& stream);
  static void expectWaitFor(const Mark& mark);
  static Mark endOf(const std::shared_ptr<Stream>& stream);
  static const Mark* firstObstacle(const Stream& stream);
  static Stream* nextToward(const Mark& mark);

  Mark enqueue(const std::shared_ptr<Stream>& stream, Operation operation);
  void handOver(Lock& lock, const Mark& mark);
  void noteAwaited(const Mark& mark);
  void waitLocked(Lock& lock, const Mark& mark);
  template <class Predicate>
  void waitForStreams(Lock& lock, Predicate isWanted);
  Stream* mostUrgentReady() const;
  void startAtOnce(Lock& lock, Stream& stream, bool isBrief);
  // A refusal is left in `refused`, and without that is a failure of the device.
  void runFront(Lock& lock, Stream& stream, std::exception_ptr* refused = nullptr);
  void issueFront(Lock& lock, Stream& stream, std::exception_ptr* refused);
  void workOnFront(Lock& lock, Stream& stream);
  void awaitDevice(Lock& lock, const Mark& mark);
  void pollDevice(Lock& lock, const Mark& mark);
  void land(Lock& lock, Mark mark);
  void noteProgress(Stream& stream);
  void ensureRunner();
  void hurryRunner();
  void serve();
  void flushPrinted();

  Captures captures_;
  std::mutex mutex_;
  RuntimeObserver* observer_ = nullptr;
  std::vector<std::shared_ptr<Stream>> busyStreams_;  // Those with work, queued or in flight.
  std::map<int, QueueFactory> queueFactories_;
  std::map<int, std::function<void()>> settlers_;
  std::vector<Waiter*> waiters_;
  std::uint64_t submissions_ = 0;
  std::string printed_;

  std::vector<std::thread> runners_;
  std::condition_variable wakeRunner_;
  unsigned alertRunners_ = 0;  // Idle, and sure to look at the queues soon.
  unsigned sleepingRunners_ = 0;
  unsigned pollingRunners_ = 0;
  unsigned wakeUps_ = 0;  // Sent to sleeping runners, and not yet taken.
  bool isStopping_ = false;
};

}  // namespace ocelot::executive
