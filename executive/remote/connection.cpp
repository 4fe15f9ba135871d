#include "executive/remote/connection.h"

#include <fmt/format.h>

#include "executive/remote/encoding.h"
#include "executive/remote/secret.h"
#include "ocelot/config/configuration.h"
#include "ocelot/files.h"

namespace ocelot::remote {
namespace {

constexpr std::size_t kBatchBytes = 1 << 20;
constexpr std::size_t kCommandBytes = 64;

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(ErrorKind::System, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace

Connection::Connection(const Endpoint& server, const Configuration& configuration)
    : name_(server.spell()) {
  try {
    greet(server, configuration);
  } catch (const Error& error) {
    throw Error(ErrorKind::InvalidConfiguration,
                fmt::format("cannot use the server at {}: {}", name_, error.what()));
  }
}

void Connection::greet(const Endpoint& server, const Configuration& configuration) {
  const Secret secret(configuration, Secret::Role::Client);
  std::optional<std::string> roots;
  if (!configuration.serverCertificate.empty())
    roots = readFile(configuration.serverCertificate);
  else if (!server.isLoopback())
    roots.emplace();
  link_ = connectTo(server, roots);
  const auto ask = [&](const Link::Message& message, auto& answer) {
    link_->send(message);
    if (!link_->receive(answer, [] { return true; })) fail("it does not answer");
  };

  wire::Hello hello;
  hello.set_version(kProtocolVersion);
  hello.set_challenge(Secret::makeChallenge());
  wire::Welcome welcome;
  ask(hello, welcome);
  if (welcome.version() != kProtocolVersion)
    fail("it speaks version {} of the protocol, and this Ocelot speaks version {}",
         welcome.version(), kProtocolVersion);
  if (welcome.has_error()) throw decode(welcome.error());
  const std::string challenges = hello.challenge() + welcome.challenge();
  if (!secret.isProofBy(Secret::Role::Server, challenges, welcome.proof()))
    fail("it has another secret than the one in {}", secret.path());

  wire::Proof proof;
  proof.set_proof(secret.proofBy(Secret::Role::Client, challenges));
  proof.set_device(server.device);
  wire::Reply reply;
  ask(proof, reply);
  if (reply.has_error()) throw decode(reply.error());
  properties_ = decode(reply.properties());
  properties_.name += " at " + name_;
}

Connection::Lock Connection::awaitTurn(std::mutex& mutex) {
  ++waiters_;
  Lock lock(mutex);
  --waiters_;
  return lock;
}

void Connection::post(wire::Command&& command) {
  const std::lock_guard lock(batchMutex_);
  if (command.has_launch() || command.has_write() || command.has_copy() || command.has_fill())
    ++postedWork_;
  batchBytes_ += kCommandBytes;
  *batch_.add_commands() = std::move(command);
}

void Connection::postData(wire::Command&& command, std::size_t bytes) {
  post(std::move(command));
  batchBytes_ += bytes;
  if (batchBytes_ < kBatchBytes) return;
  Lock lock = awaitTurn(linkMutex_);
  flush(lock, nullptr, {});
}

wire::Reply Connection::call(wire::Command&& command, const Exchange& exchange) {
  Lock lock = awaitTurn(linkMutex_);
  wire::Reply reply = flush(lock, &command, exchange);
  if (reply.has_error()) throw decode(reply.error());
  return reply;
}

void Connection::settle() {
  const std::uint64_t work = postedWork_;
  if (finishedWork_ >= work && batchBytes_ < kBatchBytes) return;
  Lock lock = awaitTurn(linkMutex_);
  if (finishedWork_ < work || batchBytes_ >= kBatchBytes) flush(lock, nullptr, {});
}

wire::Reply Connection::flush(Lock& lock, wire::Command* last, const Exchange& exchange) {
  try {
    sendBatch(last);
    const std::uint64_t work = sentWork_;
    wire::Reply reply = awaitReply(lock, exchange);
    finishedWork_ = std::max(finishedWork_.load(), work);
    return reply;
  } catch (const Error& error) {
    if (link_) loss_ = fmt::format("the remote device at {} is lost: {}", name_, error.what());
    link_.reset();
    finishedWork_ = sentWork_.load();
    throw Error(ErrorKind::System, loss_);
  }
}

void Connection::sendBatch(wire::Command* last) {
  wire::Batch batch;
  {
    const std::lock_guard lock(batchMutex_);
    batch.Swap(&batch_);
    batchBytes_ = 0;
    sentWork_ = postedWork_.load();
  }
  if (!link_) throw Error(ErrorKind::System, loss_);
  if (last != nullptr) *batch.add_commands() = std::move(*last);
  link_->send(batch);
}

wire::Reply Connection::awaitReply(Lock& lock, const Exchange& exchange) {
  for (wire::Reply reply;;) {
    if (!link_->receive(reply, exchange.seemsStuck))
      fail(
          "a kernel seems to wait for the host or for another stream, which cannot reach it there");
    std::fwrite(reply.messages().data(), 1, reply.messages().size(), stderr);
    if (reply.error().is_final()) throw decode(reply.error());
    if (executive::KernelHost* host = host_) {
      if (!reply.printed().empty()) host->print(reply.printed());
      if (!reply.fault().kernel().empty())
        host->noteFault(demangle(reply.fault().kernel()), decode(reply.fault()));
    }
    if (reply.is_done()) return reply;
    if (reply.awaits_data()) link_->sendBytes(exchange.sent);
    if (reply.precedes_data()) link_->receiveBytes(exchange.received);
    requireWellFormed(!reply.has_question() || exchange.runtime != nullptr);
    if (reply.has_question()) answer(lock, reply.question(), *exchange.runtime);
  }
}

// The runtime may use the device meanwhile, and may wait for other threads that do.
void Connection::answer(Lock& lock, const wire::Reply::Question& question,
                        executive::GridRuntime& runtime) {
  const auto read = [&](executive::Address address) {
    return static_cast<std::byte>(question.memory().at(address - question.second()));
  };
  lock.unlock();
  const executive::GridRuntime::Answer given =
      runtime.answer(static_cast<transforms::RuntimeRequest>(question.request()), question.first(),
                     question.second(), read);
  lock.lock();
  wire::Command command;
  if (const auto* fault = std::get_if<executive::Fault>(&given))
    encode(*fault, *command.mutable_answer()->mutable_fault());
  else
    command.mutable_answer()->set_value(std::get<std::uint64_t>(given));
  sendBatch(&command);
}

}  // namespace ocelot::remote
