// Memory that both the host and kernels use, on a device that shares none. Between launches the
// host has the truth. The program may write to one part while a kernel works on another, so only
// the bytes that the kernel has changed come back.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace ocelot::executive {

class Mirror {
 public:
  // Each takes the place on the device.
  using Writer = std::function<void(std::uint64_t to, std::span<const std::byte> bytes)>;
  using Reader = std::function<void(std::span<std::byte> bytes, std::uint64_t from)>;

  Mirror(std::span<std::byte> host, std::uint64_t offset) : host_(host), offset_(offset) {}

  std::span<std::byte> host() const { return host_; }
  void send(const Writer& write);
  // Stops at a byte that both sides have changed, and returns it. After atomics, it is enough that
  // they changed the same 32-bit word.
  const std::byte* fetch(const Reader& read, bool hadAtomics, std::size_t first, std::size_t bytes);

 private:
  const std::byte* mergeLine(std::size_t at, std::span<const std::byte> line, bool hadAtomics);
  template <class Unit>
  bool merge(std::size_t at, const std::byte* fetched);

  std::span<std::byte> host_;
  std::uint64_t offset_;             // On the device.
  std::vector<std::byte> onDevice_;  // What the device holds; empty before the first launch.
};

}  // namespace ocelot::executive
