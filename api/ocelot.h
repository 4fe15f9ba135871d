// Ocelot's C++ API, for programs that it runs; see docs/api.md. Programs compile this header as
// C++17. Any thread may call any function, and a failure is an ocelot::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ocelot/diagnostics.h"
#include "trace.h"

namespace transforms {
class Pass;  // In pass.h.
}

namespace executive {

struct DeviceProperties {
  std::string ISA;  // The device's name, as --device takes it.
  std::string name;
  std::size_t totalMemory = 0;
  unsigned multiprocessorCount = 0;
  int maxThreadsPerBlock = 0;
  int maxThreadsPerMultiProcessor = 0;
  int maxThreadsDim[3] = {};
  int maxGridSize[3] = {};
  int sharedMemPerBlock = 0;
  int totalConstantMemory = 0;
  int SIMDWidth = 0;
  int regsPerBlock = 0;
  int clockRate = 0;  // In kilohertz.
  int major = 0;
  int minor = 0;
  std::size_t stackSize = 0;
  std::size_t printfFIFOSize = 0;
};

}  // namespace executive

namespace ocelot {

// The generator sees the next launch, or all until it is cleared, and must live as long. Such a
// launch returns when its kernel has finished.
void addTraceGenerator(::trace::TraceGenerator& generator, bool persistent = false);
void clearTraceGenerators();

// Passes run, in the order of adding, on each kernel at its first use on a device. The caller keeps
// ownership.
void addPTXPass(::transforms::Pass& pass);
void removePTXPass(::transforms::Pass& pass);
void clearPTXPasses();

void registerPTXModule(std::istream& ptx, const std::string& name);
void registerPTXModule(const std::string& ptx, const std::string& name);
void unregisterModule(const std::string& name);

struct LaunchConfiguration {
  ::ir::Dim3 grid;
  ::ir::Dim3 block;
  std::size_t sharedBytes = 0;
};

// A value for one parameter of a kernel.
struct Argument {
  template <class Value>
  Argument(const Value& value) : address(static_cast<const void*>(&value)), bytes(sizeof(Value)) {
    static_assert(std::is_trivially_copyable_v<Value> && !std::is_array_v<Value>);
  }
  Argument(const void* first, std::size_t size) : address(first), bytes(size) {}

  const void* address;
  std::size_t bytes;
};

// Queues a kernel of a registered module in the default stream of the current device.
void launch(const std::string& module, const std::string& kernel,
            const LaunchConfiguration& configuration = {},
            const std::vector<Argument>& arguments = {});

namespace detail {

// Each argument and the result are bits, zero-extended.
struct ExternalFunction {
  std::function<std::uint64_t(const std::uint64_t* arguments)> call;
  std::vector<std::size_t> parameterBytes;
  std::size_t resultBytes = 0;
};

void registerExternalFunction(const std::string& name, ExternalFunction function);

template <class Scalar>
Scalar fromBits(std::uint64_t bits) {
  static_assert(std::is_scalar_v<Scalar> && sizeof(Scalar) <= sizeof bits);
  Scalar value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class Scalar>
std::uint64_t toBits(Scalar value) {
  static_assert(std::is_scalar_v<Scalar> && sizeof(Scalar) <= sizeof(std::uint64_t));
  std::uint64_t bits = 0;
  if constexpr (std::is_integral_v<Scalar>)
    bits = static_cast<std::uint64_t>(+value);  // PTX widens a narrow result by its sign.
  else
    std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class Result, class... Parameters, std::size_t... Indices>
ExternalFunction wrap(Result (*function)(Parameters...), std::index_sequence<Indices...>) {
  const auto call = [function]([[maybe_unused]] const std::uint64_t* arguments) {
    return function(fromBits<Parameters>(arguments[Indices])...);
  };
  if constexpr (std::is_void_v<Result>)
    return {[call](const std::uint64_t* arguments) { return call(arguments), std::uint64_t{0}; },
            {sizeof(Parameters)...}};
  else
    return {[call](const std::uint64_t* arguments) { return toBits(call(arguments)); },
            {sizeof(Parameters)...},
            sizeof(Result)};
}

}  // namespace detail

// Lets kernels call a host function that their PTX declares and does not define. It takes up to
// five scalars, and several threads may call it at once. A kernel is bound at its first use.
template <class Result, class... Parameters>
void registerExternalFunction(const std::string& name, Result (*function)(Parameters...)) {
  detail::registerExternalFunction(
      name, detail::wrap(function, std::index_sequence_for<Parameters...>()));
}
// With the type unknown, the parameters and the result must be integers or pointers.
void registerExternalFunction(const std::string& name, void* function);
void removeExternalFunction(const std::string& name);
bool isExternalFunction(const std::string& name);

// The most threads that run each later launch. It cannot raise the configuration's limit.
void limitWorkerThreads(unsigned limit = 1024);
// -1 is the current device.
void getDeviceProperties(::executive::DeviceProperties& properties, int device = -1);
// Moves the program's memory, modules, variables and textures from one device to another, on which
// it has none. Both ordinals then name them. Addresses stay as they are, so the map is empty.
using PointerMap = std::unordered_map<void*, void*>;
PointerMap contextSwitch(unsigned to, unsigned from);
// Waits for all devices, and forgets their sticky errors. Memory stays as the kernels left it.
void clearErrors();
// Resets all devices, and undoes all that the functions above have set up.
void reset();

}  // namespace ocelot
