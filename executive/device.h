// What the runtime asks of a device. Every call blocks until it is done and may come from any
// thread, several at once; streams, events and their order are the runtime's business.
//
// The runtime keeps memory, queues, variables and textures on the host, unless the device has its
// own: see the four `own` methods of Device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "executive/architecture.h"
#include "ocelot/dim3.h"
#include "ocelot/ir/module.h"
#include "transforms/runtime_request.h"

namespace ocelot {
struct Configuration;
}

namespace ocelot::executive {

class DeviceImages;
class DeviceMemory;
class DeviceModules;
class DeviceQueues;
class Distant;
class RuntimeObserver;
class Tracer;
struct Extent;
struct Fault;
struct Place;

using Address = std::uint64_t;

struct DeviceProperties {
  std::string name;
  std::uint32_t multiprocessors = 1;
  std::uint64_t memoryBytes = 0;
  std::uint32_t clockKilohertz = 0;  // The rate of %clock64.
  std::uint32_t architecture = kArchitecture;
  std::uint32_t maxSharedBytes = kMaxSharedBytes;
  // What a real GPU says of itself, by the number that both CUDA APIs give the attribute.
  std::map<int, int> attributes;

  int attributeOr(int attribute, int otherwise) const {
    const auto found = attributes.find(attribute);
    return found != attributes.end() ? found->second : otherwise;
  }
};

// The program's own code for a function that a module only declares. Each argument and the result
// are bits, zero-extended.
inline constexpr std::size_t kMaxHostArguments = 5;
using HostFunction = std::function<std::uint64_t(const std::uint64_t* arguments)>;
using HostFunctions = std::map<ir::FunctionId, HostFunction>;

// A kernel with all that it reaches.
struct KernelImage {
  ir::Module module;  // The kernel is its first function.
  // The generic address of each of the module's variables in `.global` or `.const`; 0 for others.
  std::vector<Address> addresses;
  // A module's constants share one allocation, and an address in `.const` is an offset into it.
  Address constantBank = 0;
  HostFunctions hostFunctions;
};

struct KernelResources {
  std::uint32_t staticSharedBytes = 0;
  std::uint32_t localBytes = 0;  // For each thread.
  std::uint32_t registers = kKernelRegisters;
  std::uint32_t architecture = kArchitecture;  // Of its machine code.
};

// What a running kernel may ask of the runtime, from any thread.
class KernelHost {
 public:
  // The text of one printf call.
  virtual void print(std::string_view text) = 0;
  // Whether a kernel may access the whole range.
  virtual bool isAllocated(Address address, std::uint64_t bytes) const = 0;
  // For a launch that has trailed.
  virtual void noteFault(const std::string& /*kernel*/, const Fault& /*fault*/) {}

 protected:
  ~KernelHost() = default;
};

class GridRuntime;

inline constexpr unsigned kAnyWorkers = ~0U;

struct Launch {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;  // As ir::layOutParameters places them.
  KernelHost* host = nullptr;
  Tracer* tracer = nullptr;  // See trace.h.
  unsigned workerLimit = kAnyWorkers;

  GridRuntime* runtime = nullptr;
  std::uint32_t stackLimit = ir::kDefaultStackLimit;
  // So many blocks can wait for each other. A cooperative launch has no more, and is sure to.
  std::uint32_t residentBlocks = 0;
  bool isCooperative = false;
  // A distant device may return before the kernel has run.
  bool mayTrail = false;

  std::span<std::uint64_t> tallies;       // Added to, by a device that keepsTallies.
  std::uint64_t* serialBlocks = nullptr;  // Gets how many ran one thread at a time.

  // How many of a device's threads have work to do.
  unsigned workersOf(unsigned available) const {
    return std::min<std::uint64_t>({available, workerLimit, grid.volume()});
  }
};

// Why a kernel stopped early. The runtime reports it and makes it the sticky error.
struct Fault {
  enum class Kind { IllegalAddress, MisalignedAddress, Trap, Assertion, Deadlock, Internal };

  Kind kind = Kind::Internal;
  std::string description;  // Without the kernel's name.
};

// Reads a generic address as one thread sees it.
using ByteReader = std::function<std::byte(Address)>;

// Stands behind transforms::kRuntimeFunction during one launch. Any thread may call it.
class GridRuntime {
 public:
  using Answer = std::variant<std::uint64_t, Fault>;

  virtual Answer answer(transforms::RuntimeRequest request, std::uint64_t first,
                        std::uint64_t second, const ByteReader& memory) = 0;

 protected:
  ~GridRuntime() = default;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual KernelResources resources() const = 0;
  // How many such blocks a multiprocessor holds at once.
  virtual std::uint32_t occupancy(std::uint32_t threads, std::uint32_t dynamicSharedBytes) {
    return residentBlocks(threads, resources().staticSharedBytes + dynamicSharedBytes);
  }
  // Does the compiling that the launch needs, so that an Error reaches the call that launches.
  virtual void prepare(const Launch& launch) = 0;
  // Runs a prepared launch. The calling thread is one of the workers.
  virtual std::optional<Fault> run(const Launch& launch) = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceProperties& properties() const = 0;
  // Throws an Error that names the first form which the device cannot run.
  virtual std::unique_ptr<Kernel> load(KernelImage image) = 0;

  // Either side may be host memory. The ranges may overlap.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  // One slice of a box, for a device that does it faster than row by row. Returns whether it did.
  virtual bool copyRows(const Place& /*to*/, const Place& /*from*/, const Extent& /*extent*/) {
    return false;
  }
  virtual void fill(void* to, std::uint8_t value, std::size_t bytes) = 0;

  // A device has any of these, or none. With modules of its own it is never asked to `load`.
  virtual DeviceMemory* ownMemory() { return nullptr; }    // memory.h
  virtual DeviceQueues* ownQueues() { return nullptr; }    // device_queue.h
  virtual DeviceModules* ownModules() { return nullptr; }  // device_module.h
  virtual DeviceImages* ownImages() { return nullptr; }    // device_images.h
  // Not together with those.
  virtual Distant* distant() { return nullptr; }  // distant.h
  // Whether it uses the runtime's addresses as they are, so that a program can move there.
  bool keepsAddresses() { return ownMemory() == nullptr && observer() == nullptr; }
  // Whether its memory is the host's own, so that other such devices can use it.
  bool sharesHostMemory() { return ownMemory() == nullptr && distant() == nullptr; }

  // Takes the number that both CUDA APIs give the limit. Each Launch has those that the runtime
  // enforces.
  virtual void setLimit(int /*limit*/, std::uint64_t /*value*/) {}
  // Ends all that the program had on the idle device, and any failure.
  virtual void reset() {}

  // Whether its kernels may hold tallies (opcodes.def). Others get them as atomics.
  virtual bool keepsTallies() const { return false; }

  // A device that checks programs has one. Its memory is then guarded (arena.h).
  virtual RuntimeObserver* observer() { return nullptr; }

  // The device's own code for a kernel, as text in `language`; for `ocelot translate`. The language
  // "remarks" explains it in words.
  virtual std::string translate(const ir::Module& /*image*/, std::string_view /*language*/,
                                Dim3 /*block*/) {
    throw Error(ErrorKind::Unsupported, "this device has no code of its own to show");
  }
};

// A device NAME is the plugin lib/ocelot/NAME.so, which exports a function of this type and name.
using DeviceFactory = Device*(const Configuration& configuration);
inline constexpr const char* kDeviceFactoryName = "ocelotCreateDevice";

// A plugin with any number of devices exports the second of these instead, and OpenCL's both.
using DeviceCounter = std::size_t(std::string_view family);
inline constexpr const char* kDeviceCounterName = "ocelotCountDevices";
using NumberedDeviceFactory = Device*(std::string_view family, std::size_t number,
                                      const Configuration& configuration);
inline constexpr const char* kNumberedDeviceFactoryName = "ocelotCreateNumberedDevice";

}  // namespace ocelot::executive
