// Those who watch a runtime's launches: trace generators and the debugger.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "executive/trace.h"

namespace ocelot::executive {

class Context;
class Stream;
struct LoadedKernel;

class LaunchObserver : public Tracer {
 public:
  virtual ~LaunchObserver() = default;

  // These two come on every device, from the thread that launches, outside the stream. So they may
  // call the runtime.
  virtual void start(Context& context, const LoadedKernel& kernel, const Launch& launch) = 0;
  virtual void finish() = 0;
  // Comes first. If none wants the launch, its thread does not wait for it.
  virtual bool wants(Context& /*context*/, const LoadedKernel& /*kernel*/,
                     const Stream& /*stream*/) {
    return true;
  }
  virtual bool wantsInstructions() const { return true; }
};

// Thread-safe. Observed launches run one at a time, so an observer needs no lock.
class Observers {
 public:
  enum class Term { NextLaunch, UntilCleared, Forever };

  void add(std::shared_ptr<LaunchObserver> observer, Term term);
  // Waits for a launch that is being observed.
  void clear();
  bool isEmpty() const { return isEmpty_.load(std::memory_order_relaxed); }
  bool want(Context& context, const LoadedKernel& kernel, const Stream& stream);

  // `run` runs the launch to its end with the tracer that it is given, if any.
  void observe(Context& context, const LoadedKernel& kernel, const Launch& launch,
               const std::function<void(Tracer*)>& run);

 private:
  struct Entry {
    std::shared_ptr<LaunchObserver> observer;
    Term term;
  };

  void dropUpTo(Term longest);

  std::recursive_mutex mutex_;  // An observer may remove itself as it finishes.
  std::vector<Entry> entries_;
  std::atomic<bool> isEmpty_ = true;
};

}  // namespace ocelot::executive
