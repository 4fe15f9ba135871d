#pragma once

#include <functional>

#include "executive/memory.h"
#include "executive/scheduler.h"

namespace ocelot::executive {

// What a checker learns from the runtime, beyond the kernels and copies that its device runs.
// Calls come with the runtime's locks held, so none may call back. Unless noted, they come on the
// thread of the program's own call.
class RuntimeObserver {
 public:
  // Whether the program gets addresses of device memory at which the host faults (arena.h).
  virtual bool hidesAddresses() const = 0;

  virtual void allocated(const Allocation& allocation) = 0;
  // The program has asked to free it.
  virtual void retired(const Allocation& allocation) = 0;
  // It is gone. On any thread.
  virtual void released(const Allocation& allocation) = 0;
  virtual void refusedFree(Address address) = 0;
  // A copy or a fill.
  virtual void refusedTransfer(Address address, std::uint64_t bytes) = 0;

  // An operation is named by the mark just behind it.
  virtual void submitted(const Mark& operation, std::span<const Mark> after) = 0;
  // Around the operation's work, on the thread that does it.
  virtual void started(const Stream& stream, std::uint64_t count) = 0;
  virtual void finished() = 0;
  // These two concern the operation that this thread has started, and come without locks. Its copy
  // will be a signal to other work; or it has waited for a word, and found what it wanted.
  virtual void signalling() = 0;
  virtual void acquired(Address word, unsigned bytes) = 0;
  // The host knows that the mark is reached, or all that was submitted to those streams.
  virtual void awaited(const Stream& stream, std::uint64_t count) = 0;
  virtual void awaited(const std::function<bool(const Stream&)>& isAwaited) = 0;

 protected:
  ~RuntimeObserver() = default;
};

}  // namespace ocelot::executive
