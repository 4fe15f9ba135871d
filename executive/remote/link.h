// One gRPC stream between a client and its worker. No other file sees gRPC.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "executive/remote/endpoint.h"
#include "ocelot/diagnostics.h"
#include "protocol.pb.h"

namespace ocelot::remote {

inline constexpr std::uint32_t kProtocolVersion = 1;
inline constexpr int kMaxMessageBytes = 64 << 20;
inline constexpr std::chrono::seconds kPatience{10};

inline void requireWellFormed(bool isSo) {
  if (!isSo) throw Error(ErrorKind::System, "a message is malformed");
}

// Not thread-safe. Each method throws a System Error once the other end is lost.
class Link {
 public:
  using Message = google::protobuf::MessageLite;
  // Asked each time that kPatience has passed: whether to give up.
  using Impatience = std::function<bool()>;

  virtual ~Link() = default;

  virtual void send(const Message& message) = 0;
  // Returns false, and gives the link up, if nothing came in time.
  virtual bool receive(Message& message, const Impatience& impatience = {}) = 0;
  // The bytes must stay in place until the other end has replied.
  virtual void sendBytes(std::span<const std::byte> bytes) = 0;
  virtual void receiveBytes(std::span<std::byte> bytes) = 0;
  // For a second thread to call while the first is busy, so that the other end sees signs of life.
  virtual void breathe() {}
};

// Both are PEM text, and both are empty without TLS.
struct Identity {
  std::string certificate;
  std::string key;
};

// Throws an Error unless the key belongs to the certificate.
void checkIdentity(const Identity& identity);

// With `roots` there is TLS. If they are empty, those of the system count.
std::unique_ptr<Link> connectTo(const Endpoint& server, const std::optional<std::string>& roots);
// Takes over a connected socket, once in a process.
Link& acceptOn(int socket, const Identity& identity);

}  // namespace ocelot::remote
