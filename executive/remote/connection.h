// The client's end of the protocol. Commands gather in a batch until somebody needs a reply.
#pragma once

#include <functional>
#include <mutex>

#include "executive/device.h"
#include "executive/remote/link.h"

namespace ocelot::remote {

// Thread-safe. Once the server is lost, each call that needs it throws the Error that says so.
class Connection {
 public:
  // What goes with a batch.
  struct Exchange {
    std::span<const std::byte> sent;
    std::span<std::byte> received;
    executive::GridRuntime* runtime = nullptr;  // Answers the kernel's questions.
    Link::Impatience seemsStuck;                // For a kernel that may wait for what cannot come.
  };

  // Throws an Error that names the server.
  Connection(const Endpoint& server, const Configuration& configuration);

  const executive::DeviceProperties& properties() const { return properties_; }
  // Gets what kernels print, and the faults of those that were posted.
  void reportTo(executive::KernelHost* host) { host_ = host; }

  // Never waits for the server.
  void post(wire::Command&& command);
  // Waits only if the batch has grown large.
  void postData(wire::Command&& command, std::size_t bytes);
  // Sends the batch with the command at its end, and waits. Throws the command's Error.
  wire::Reply call(wire::Command&& command, const Exchange& exchange);
  // Waits for the launches, copies and fills that were posted.
  void settle();

  // Whether a thread is waiting for its turn, at the link or at another such mutex.
  bool isWanted() const { return waiters_ != 0; }
  std::unique_lock<std::mutex> awaitTurn(std::mutex& mutex);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void greet(const Endpoint& server, const Configuration& configuration);
  wire::Reply flush(Lock& lock, wire::Command* last, const Exchange& exchange);
  void sendBatch(wire::Command* last);
  wire::Reply awaitReply(Lock& lock, const Exchange& exchange);
  void answer(Lock& lock, const wire::Reply::Question& question, executive::GridRuntime& runtime);

  const std::string name_;
  executive::DeviceProperties properties_;
  std::atomic<executive::KernelHost*> host_ = nullptr;

  std::atomic<unsigned> waiters_ = 0;
  std::mutex linkMutex_;
  std::unique_ptr<Link> link_;
  std::string loss_;  // Once there is no link.

  std::mutex batchMutex_;  // Taken last.
  wire::Batch batch_;
  std::atomic<std::size_t> batchBytes_ = 0;
  std::atomic<std::uint64_t> postedWork_ = 0;
  std::atomic<std::uint64_t> sentWork_ = 0;
  std::atomic<std::uint64_t> finishedWork_ = 0;
};

}  // namespace ocelot::remote
