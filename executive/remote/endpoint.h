#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ocelot::remote {

// A device of a server.
struct Endpoint {
  std::string host;
  std::uint32_t port = 0;
  std::uint32_t device = 0;

  // HOST[:PORT][/DEVICE], with an IPv6 address in brackets. Throws an Error for anything else.
  static Endpoint parse(const std::string& text, std::uint32_t usualPort);
  // The host and the port.
  std::string spell() const;
  bool isLoopback() const;
};

}  // namespace ocelot::remote
