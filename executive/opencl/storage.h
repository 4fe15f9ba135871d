// Where the memory of an OpenCL device lies. A kernel reaches all of it through one pointer.
#pragma once

#include <span>

#include "executive/box.h"
#include "executive/memory.h"
#include "executive/opencl/queue.h"

namespace ocelot::opencl {

using executive::Address;

// What a launch may access.
struct Reach {
  std::span<const std::uint64_t> words;  // Those of its parameters that may be pointers.
  bool followsLoadedPointers = false;
  bool hasAtomics = false;
};

class Storage {
 public:
  virtual ~Storage() = default;

  // As in executive::Device.
  virtual executive::DeviceMemory* ownMemory() { return nullptr; }
  virtual std::uint64_t capacity() const = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual bool copyRows(const executive::Place& /*to*/, const executive::Place& /*from*/,
                        const executive::Extent& /*extent*/) {
    return false;
  }
  virtual void fill(void* to, std::uint8_t value, std::size_t bytes) = 0;

  // Whether kernels can use an address of one of the runtime's allocations.
  virtual bool reaches(Address /*address*/) const { return true; }

  // The rest are for the holder of the queue's lock.

  // Makes a copy that lasts until the next call, and returns its address.
  virtual Address placeParameters(std::span<const std::uint64_t> words) = 0;
  // Sets the kernel's arguments Memory and Origin.
  virtual void beginLaunch(cl_kernel kernel, const Reach& reach) = 0;
  // Returns an address that both the kernel and the host have changed, if there is one.
  virtual std::optional<Address> endLaunch() { return std::nullopt; }
};

// The host's own, for a device that shares it.
std::unique_ptr<Storage> makeHostStorage(Queue& queue);
// One buffer, addressed by offset.
std::unique_ptr<Storage> makeBufferStorage(Queue& queue);

}  // namespace ocelot::opencl
