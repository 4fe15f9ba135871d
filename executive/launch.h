#pragma once

#include <memory>

#include "executive/context.h"

namespace ocelot::executive {

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamicSharedBytes = 0;
  bool isCooperative = false;
};

// Throws a Refusal for what a GPU would not launch.
void checkShape(Context& context, const LoadedKernel& kernel, const LaunchShape& shape);
// For a shape that has been checked.
Launch describeLaunch(Context& context, const LoadedKernel& kernel, const LaunchShape& shape,
                      std::span<const std::byte> parameters);

// Does the compiling that a launch needs.
void prepare(Context& context, const LoadedKernel& kernel, const Launch& launch);

// Checks the shape, compiles what it needs, copies the arguments and queues the kernel.
// `arguments` points to the value of each parameter.
void launch(Context& context, const std::shared_ptr<Stream>& stream,
            std::shared_ptr<LoadedKernel> kernel, const LaunchShape& shape,
            const void* const* arguments);
// Runs a prepared launch under the observers. The caller waits, so that they see the stream's
// earlier results and the program sees theirs.
void runObserved(Context& context, const std::shared_ptr<Stream>& stream,
                 const LoadedKernel& kernel, const LaunchShape& shape,
                 std::span<const std::byte> parameters);

}  // namespace ocelot::executive
