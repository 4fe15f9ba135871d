#include "executive/launch.h"

#include <fmt/format.h>

#include <cstring>

#include "executive/architecture.h"
#include "executive/command.h"
#include "executive/profile/profiler.h"
#include "executive/reports.h"
#include "executive/running_grid.h"
#include "ocelot/config/configuration.h"
#include "transforms/lower_memory.h"

namespace ocelot::executive {
namespace {

std::string spell(Dim3 extent) { return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z); }

bool fits(Dim3 extent, Dim3 limit) {
  return extent.x - 1 < limit.x && extent.y - 1 < limit.y && extent.z - 1 < limit.z;
}

// A GPU refuses these in silence. We add a line, for the many programs that never check.
[[noreturn]] void refuse(const LoadedKernel& kernel, Status status, const std::string& cause) {
  reportWarningOnce(fmt::format("kernel '{}' was not launched: {}", kernel.name, cause));
  throw Refusal(status);
}

// A GPU hands out registers in eights, to four warps at a time.
bool lacksRegisters(const LoadedKernel& kernel, Dim3 block) {
  return alignUp(kernel.resources.registers, 8) * alignUp(block.volume(), 4ULL * kWarpSize) >
         kMultiprocessorRegisters;
}

std::uint32_t residentLimit(Context& context, const LoadedKernel& kernel,
                            const LaunchShape& shape) {
  return context.device().properties().multiprocessors *
         residentBlocks(shape.block.volume(),
                        kernel.resources.staticSharedBytes + shape.dynamicSharedBytes);
}

std::vector<std::byte> packArguments(const ir::ParameterLayout& layout,
                                     const void* const* arguments) {
  std::vector<std::byte> packed(layout.totalSize);
  for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
    require(arguments != nullptr && arguments[i] != nullptr);
    std::memcpy(packed.data() + layout.offsets[i], arguments[i], layout.sizes[i]);
  }
  return packed;
}

Operation operationOf(Context& context, Command::Kernel launched) {
  if (context.issuesKernels())
    return {.issue = [&context, call = std::move(launched)](DeviceQueue& queue) {
      queue.launch(*call.kernel->code,
                   describeLaunch(context, *call.kernel, call.shape, call.parameters));
    }};
  return context.operation([&context, call = std::move(launched)] {
    runWithDescendants(context, *call.kernel,
                       describeLaunch(context, *call.kernel, call.shape, call.parameters));
  });
}

}  // namespace

void checkShape(Context& context, const LoadedKernel& kernel, const LaunchShape& shape) {
  if (!fits(shape.grid, kMaxGrid))
    refuse(kernel, Status::InvalidLaunchShape,
           fmt::format("its grid is {}, and must be from 1x1x1 to {}", spell(shape.grid),
                       spell(kMaxGrid)));
  if (!fits(shape.block, kMaxBlock) || shape.block.volume() > kMaxBlockThreads)
    refuse(kernel, Status::InvalidLaunchShape,
           fmt::format("its block is {}, and must have 1 to {} threads within {}",
                       spell(shape.block), kMaxBlockThreads, spell(kMaxBlock)));
  if (kernel.requiredBlock && shape.block != *kernel.requiredBlock)
    refuse(kernel, Status::InvalidValue,
           fmt::format("its block is {}, and the kernel requires {}", spell(shape.block),
                       spell(*kernel.requiredBlock)));
  if (shape.block.volume() > kernel.maxThreads && lacksRegisters(kernel, shape.block))
    throw Error(ErrorKind::OutOfResources,
                fmt::format("kernel '{}' was not launched: it needs {} registers a thread, so a "
                            "block can have {} threads and not {}",
                            kernel.name, kernel.resources.registers, kernel.maxThreads,
                            shape.block.volume()));
  if (shape.block.volume() > kernel.maxThreads)
    refuse(kernel, Status::InvalidValue,
           fmt::format("its block has {} threads, and its launch bounds allow {}",
                       shape.block.volume(), kernel.maxThreads));
  if (const std::uint32_t limit = kernel.maxDynamicSharedBytes; shape.dynamicSharedBytes > limit)
    refuse(kernel, Status::InvalidValue,
           fmt::format("it asks for {} bytes of dynamic shared memory, and its limit is {}",
                       shape.dynamicSharedBytes, limit));
  if (!shape.isCooperative) return;
  if (const std::uint32_t limit =
          context.device().properties().multiprocessors *
          kernel.code->occupancy(shape.block.volume(), shape.dynamicSharedBytes);
      shape.grid.volume() > limit)
    refuse(kernel, Status::CooperativeLaunchTooLarge,
           fmt::format("it is a cooperative launch of {} blocks, and the device holds {} at once",
                       shape.grid.volume(), limit));
}

Launch describeLaunch(Context& context, const LoadedKernel& kernel, const LaunchShape& shape,
                      std::span<const std::byte> parameters) {
  return {.grid = shape.grid,
          .block = shape.block,
          .dynamicSharedBytes = static_cast<std::uint32_t>(shape.dynamicSharedBytes),
          .parameters = parameters,
          .host = &context,
          .workerLimit = context.extensions().workerLimit(),
          .stackLimit = static_cast<std::uint32_t>(std::min<std::uint64_t>(
              context.preferences().stackBytes, transforms::kMaxLocalBytes)),
          .residentBlocks = residentLimit(context, kernel, shape),
          .isCooperative = shape.isCooperative};
}

void prepare(Context& context, const LoadedKernel& kernel, const Launch& launch) {
  explainingFailure(kernel.cannotRun, [&] {
    if (Profiler* profiler = context.extensions().profiler.get())
      profiler->prepare(kernel, launch);
    else
      kernel.code->prepare(launch);
  });
}

void runObserved(Context& context, const std::shared_ptr<Stream>& stream,
                 const LoadedKernel& kernel, const LaunchShape& shape,
                 std::span<const std::byte> parameters) {
  Launch launch = describeLaunch(context, kernel, shape, parameters);
  context.scheduler().run(stream, {});
  context.extensions().observers().observe(context, kernel, launch, [&](Tracer* tracer) {
    launch.tracer = tracer;
    context.scheduler().run(
        stream, context.operation([&] { runWithDescendants(context, kernel, launch); }));
  });
  if (!context.configuration().asynchronousKernelLaunch) context.requireHealthy();
}

void launch(Context& context, const std::shared_ptr<Stream>& stream,
            std::shared_ptr<LoadedKernel> kernel, const LaunchShape& shape,
            const void* const* arguments) {
  checkShape(context, *kernel, shape);
  std::vector<std::byte> packed = packArguments(kernel->parameters, arguments);
  prepare(context, *kernel, describeLaunch(context, *kernel, shape, packed));
  const bool isCaptured = context.scheduler().captures().isCapturing(*stream);
  if (!isCaptured && context.extensions().observers().want(context, *kernel, *stream))
    return runObserved(context, stream, *kernel, shape, packed);

  Command::Kernel call{std::move(kernel), shape, std::move(packed)};
  if (isCaptured) {
    submit(stream, {&context, call, operationOf(context, call)});
  } else if (context.configuration().asynchronousKernelLaunch) {
    context.scheduler().submit(stream, operationOf(context, std::move(call)));
  } else {
    context.scheduler().run(stream, operationOf(context, std::move(call)));
    context.requireHealthy();
  }
}

}  // namespace ocelot::executive
