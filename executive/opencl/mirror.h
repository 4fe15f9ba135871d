// Memory that both the host and kernels use, on a device that shares none. Between launches the
// host has the truth. The program may write to one part while a kernel works on another, so only
// the bytes that the kernel has changed come back.
#pragma once

#include <span>
#include <vector>

#include "executive/opencl/queue.h"

namespace ocelot::opencl {

class Mirror {
 public:
  Mirror(std::span<std::byte> host, std::size_t offset) : host_(host), offset_(offset) {}

  std::span<std::byte> host() const { return host_; }
  void send(const Queue& queue, cl_mem buffer);
  // Stops at a byte that both sides have changed, and returns it. After atomics, it is enough that
  // they changed the same 32-bit word.
  const std::byte* fetch(const Queue& queue, cl_mem buffer, bool hadAtomics);

 private:
  const std::byte* mergeLine(std::size_t at, std::span<const std::byte> line, bool hadAtomics);
  template <class Unit>
  bool merge(std::size_t at, const std::byte* fetched);

  std::span<std::byte> host_;
  std::size_t offset_;               // In the buffer.
  std::vector<std::byte> onDevice_;  // What the buffer holds; empty before the first launch.
};

}  // namespace ocelot::opencl
