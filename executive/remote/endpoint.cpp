#include "executive/remote/endpoint.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <regex>

#include "ocelot/diagnostics.h"

namespace ocelot::remote {

Endpoint Endpoint::parse(const std::string& text, std::uint32_t usualPort) {
  constexpr std::size_t kLongest = 300;
  const std::regex form(R"((?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?(?:/(\d{1,4}))?)");
  std::smatch parts;
  if (text.size() <= kLongest && std::regex_match(text, parts, form)) {
    const auto numberOr = [&](int part, std::uint32_t otherwise) -> std::uint32_t {
      return parts[part].matched ? std::stoul(parts[part]) : otherwise;
    };
    const Endpoint endpoint{parts.str(1) + parts.str(2), numberOr(3, usualPort), numberOr(4, 0)};
    if (endpoint.port != 0 && endpoint.port <= UINT16_MAX) return endpoint;
  }
  throw Error(
      ErrorKind::InvalidConfiguration,
      fmt::format("'{}' names no server. Write HOST:PORT, with a port from 1 to 65535", text));
}

std::string Endpoint::spell() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Endpoint::isLoopback() const {
  in_addr four{};
  in6_addr six{};
  return host == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), &four) == 1 &&
          ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

}  // namespace ocelot::remote
