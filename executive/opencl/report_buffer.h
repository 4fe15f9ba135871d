// What kernels print, and why they fail.
#pragma once

#include <optional>

#include "executive/device.h"
#include "executive/opencl/queue.h"

namespace ocelot::opencl {

// For the holder of the queue's lock.
class ReportBuffer {
 public:
  explicit ReportBuffer(const Queue& queue);

  cl_mem handle() const { return buffer_.get(); }
  void clear(std::uint32_t patience);
  // Waits for the launch, and passes on its text.
  std::optional<executive::Fault> collect(const executive::Launch& launch);

 private:
  const Queue& queue_;
  const Owned<cl_mem> buffer_;
};

}  // namespace ocelot::opencl
