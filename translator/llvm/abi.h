// How translated code and the multicore device call each other. This header is free of LLVM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ocelot/dim3.h"
#include "transforms/check_bounds.h"
#include "transforms/runtime_calls.h"

namespace ocelot::translator {

// What translated code asks of the device.
enum class Service : std::uint32_t {
  Trap,  // Does not return.
  Stalled,
  Clock,
  Printf,
  AssertFail,
  CheckAccess,
  Runtime,
  CountDistinct,      // (the address of a warp's 64-bit values, its active lanes)
  FirstHostFunction,  // Then one for each function of the module.
};

inline Service serviceOfHostFunction(ir::FunctionId id) {
  return static_cast<Service>(static_cast<std::uint32_t>(Service::FirstHostFunction) + id);
}
inline ir::FunctionId hostFunctionOf(Service service) {
  return static_cast<std::uint32_t>(service) -
         static_cast<std::uint32_t>(Service::FirstHostFunction);
}

// The service behind a function that PTX declares but does not define.
inline std::optional<Service> serviceNamed(std::string_view function) {
  if (function == "vprintf") return Service::Printf;
  if (function == "__assertfail") return Service::AssertFail;
  if (function == transforms::kCheckAccess) return Service::CheckAccess;
  if (function == transforms::kRuntimeFunction) return Service::Runtime;
  return std::nullopt;
}

inline constexpr std::size_t kMaxServiceArguments = 5;

// Code may read this far around any valid shared address, which saves it some masks.
inline constexpr std::uint32_t kSharedSlack = 64 * 1024;

// Constant while the code runs.
struct BlockFrame {
  Dim3 blockIndex;
  Dim3 grid;
  Dim3 block;
  std::uint32_t threads = 0;
  std::uint32_t worker = 0;
  std::uint32_t workers = 0;
  std::uint32_t dynamicSharedBytes = 0;
  std::uint64_t launchNumber = 0;
  const std::byte* cells = nullptr;  // The `.uniform` space of a scheduled program.
  std::uint64_t* tallies = nullptr;  // The worker's own.
  std::uint64_t (*serve)(const BlockFrame* frame, std::byte* context, Service service,
                         std::uint32_t thread, const std::uint64_t* arguments) = nullptr;
};

// Runs the subkernel of a cut for all threads that are due there, or, for a program without a
// scheduler, the whole block. The three regions are aligned to 64 bytes.
using BlockFunction = void(const BlockFrame* frame, const std::byte* parameters, std::byte* shared,
                           std::byte* context, std::uint32_t cut);

}  // namespace ocelot::translator
