#include "executive/opencl/kernel.h"

#include <fmt/format.h>

#include <cstring>

#include "executive/cpu/threads.h"
#include "executive/opencl/exit.h"
#include "transforms/pass_runner.h"
#include "translator/il/arguments.h"
#include "translator/il/lower.h"
#include "translator/il/opencl.h"

namespace ocelot::opencl {
namespace {

using executive::Launch;

// After so many shapes, a kernel gets code that takes any.
constexpr std::size_t kMaxVariants = 4;
constexpr Dim3 kAnyBlock = {0, 0, 0};

// A runtime for CPUs keeps local memory on a thread's stack, for a vector of threads or, with
// barriers, for the whole block. It crashes when that is full.
constexpr std::uint64_t kMaxStackBytes = 3 << 20;
constexpr std::uint64_t kMaxVectorThreads = 64;

// OpenCL refuses an argument of no size.
std::size_t roomFor(std::size_t bytes) { return alignUp(std::max<std::size_t>(bytes, 1), 16); }

std::size_t sharedBytesOf(const il::Kernel& code, const Launch& launch) {
  return roomFor(code.memory.dynamicSharedOffset + launch.dynamicSharedBytes);
}

std::size_t seatBytesOf(const il::Kernel& code, const Launch& launch) {
  return roomFor(code.meetings.exchangesValues ? il::kSeatBytes * launch.block.volume() : 0);
}

// Some seconds on a CPU, where a round costs about as much as 32 threads do.
std::uint32_t patienceFor(const Launch& launch) {
  constexpr std::uint64_t kIdleTurns = 1 << 30;
  return kIdleTurns / (launch.block.volume() + kWarpSize);
}

// The words that the kernel reads whole.
std::vector<std::uint64_t> pointersAmong(std::vector<std::uint64_t> words, const il::Kernel& code) {
  if (std::ranges::count(code.arguments, il::addressOfParameters(code.memory)) != 0) return words;
  std::vector<std::uint64_t> read;
  for (const il::Argument& argument : code.arguments)
    if (const std::size_t index = argument.offset / sizeof(std::uint64_t);
        argument.type == ir::Type::B64 && index < words.size())
      read.push_back(words[index]);
  return read;
}

}  // namespace

Kernel::Kernel(executive::KernelImage image, std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)),
      addresses_(std::move(image.addresses)),
      constantBank_(image.constantBank),
      code_(il::lower(image.module, backend_->configuration,
                      {.findsRows = backend_->queue.abilities().isCpu,
                       .chainsBarriers = backend_->queue.abilities().isPocl})) {
  requireAbilities(backend_->queue.abilities(), code_, image.module.name);
}

executive::KernelResources Kernel::resources() const {
  return {.staticSharedBytes = code_.memory.declaredSharedBytes,
          .localBytes = code_.memory.localBytes};
}

cl_kernel Kernel::compiledFor(const Launch& launch) {
  const std::lock_guard lock(mutex_);
  const Dim3 block = variants_.contains(launch.block) || variants_.size() < kMaxVariants
                         ? launch.block
                         : kAnyBlock;
  if (const auto found = variants_.find(block); found != variants_.end())
    return found->second.get();
  if (isExiting() && !backend_->queue.abilities().isPocl)
    throw Error(ErrorKind::Unsupported,
                "its first launch comes after the program has begun to exit, when OpenCL's "
                "compiler may be gone\n  Launch it once before.");
  const std::string source = il::printOpenCl(code_, block);
  if (transforms::isDumped(backend_->configuration, "opencl")) fmt::print(stderr, "{}", source);
  Owned<cl_kernel> built = backend_->builder.build(source, il::entryNameOf(code_));
  return (variants_[block] = std::move(built)).get();
}

// Without `compiled`, against the limits of the device.
void Kernel::requireRoom(const Launch& launch, cl_kernel compiled) const {
  const Abilities& device = backend_->queue.abilities();
  const auto require = [&](std::uint64_t needed, std::uint64_t limit, std::string_view what) {
    if (needed > limit)
      throw Error(ErrorKind::OutOfResources,
                  fmt::format("it needs {} {}, and {} allows {}\n  Use the llvm device.", needed,
                              what, device.name, limit));
  };
  const std::uint64_t threads = launch.block.volume();
  require(threads,
          compiled == nullptr
              ? device.maxThreads
              : query<std::size_t>(cl().clGetKernelWorkGroupInfo, compiled,
                                   backend_->queue.device(), CL_KERNEL_WORK_GROUP_SIZE),
          "threads in a block");
  require(sharedBytesOf(code_, launch) + seatBytesOf(code_, launch) +
              (code_.meetings.runsInRounds ? il::kTableBytes : 0),
          device.localBytes, "bytes of shared memory, with those for its warp collectives");
  if (device.isCpu)
    require(code_.memory.localBytes,
            kMaxStackBytes / (code_.meetings.hasBarriers ? threads : kMaxVectorThreads),
            "bytes of local memory for each thread");
  if (code_.meetings.watchesOtherBlocks) require(launch.grid.volume(), UINT32_MAX, "blocks");
}

void Kernel::prepare(const Launch& launch) {
  watchForExit();
  if (launch.isCooperative)
    throw Error(ErrorKind::Unsupported,
                "OpenCL cannot run a cooperative launch, since it does not promise to run blocks "
                "at the same time\n  Use the llvm device.");
  for (const Address word : pointersAmong(wordsOf(launch), code_))
    if (!backend_->storage->reaches(word) && launch.host->isAllocated(word, 1))
      throw Error(
          ErrorKind::Unsupported,
          fmt::format(
              "{} cannot reach {:#x}, which is another device's memory, or the host's address of "
              "registered memory\n  For the latter, pass what cudaHostGetDevicePointer gives.",
              backend_->queue.abilities().name, word));
  requireRoom(launch, nullptr);
  cl_kernel compiled = compiledFor(launch);
  // A GPU's driver may report less for a kernel than it takes, so there the launch decides.
  if (backend_->queue.abilities().isCpu) requireRoom(launch, compiled);
}

std::vector<std::uint64_t> Kernel::wordsOf(const Launch& launch) const {
  const std::size_t hidden = code_.memory.hiddenParametersOffset / sizeof(std::uint64_t);
  std::vector<std::uint64_t> words(hidden + transforms::kFirstVariableAddress);
  std::ranges::copy(launch.parameters, reinterpret_cast<std::byte*>(words.data()));
  words[hidden + transforms::kConstantBank] = constantBank_;
  words.insert(words.end(), addresses_.begin(), addresses_.end());
  return words;
}

void Kernel::setArguments(cl_kernel compiled, const Launch& launch,
                          std::span<const std::uint64_t> words) const {
  cl_uint index = il::kReportsArgument;
  const auto pass = [&](std::size_t bytes, const void* value) {
    check(cl().clSetKernelArg(compiled, index++, bytes, value), "pass an argument");
  };
  cl_mem reports = backend_->reports.handle();
  pass(sizeof(cl_mem), static_cast<const void*>(&reports));
  pass(sharedBytesOf(code_, launch), nullptr);
  pass(seatBytesOf(code_, launch), nullptr);
  pass(sizeof launch.dynamicSharedBytes, &launch.dynamicSharedBytes);
  pass(sizeof backend_->launches, &++backend_->launches);

  const std::span<const std::byte> bytes = std::as_bytes(words);
  for (const il::Argument& argument : code_.arguments) {
    std::uint64_t value = 0;
    const std::size_t size = ir::sizeOf(argument.type);
    if (argument == il::addressOfParameters(code_.memory))
      value = backend_->storage->placeParameters(words);
    else if (argument.offset + size <= bytes.size())
      std::memcpy(&value, &bytes[argument.offset], size);
    pass(size, &value);
  }
}

std::optional<executive::Fault> Kernel::run(const Launch& launch) {
  cl_kernel compiled = compiledFor(launch);
  const std::vector<std::uint64_t> words = wordsOf(launch);
  const std::array<std::size_t, 3> block = {launch.block.x, launch.block.y, launch.block.z};
  const std::array<std::size_t, 3> all = {block[0] * launch.grid.x, block[1] * launch.grid.y,
                                          block[2] * launch.grid.z};
  const cpu::KernelArithmetic arithmetic;  // A runtime may put this thread to work.
  Queue& queue = backend_->queue;
  const auto commands = queue.lock();
  setArguments(compiled, launch, words);
  backend_->storage->beginLaunch(
      compiled, {pointersAmong(words, code_), code_.followsLoadedPointers, code_.hasAtomics});
  const bool seesHost = backend_->storage->ownMemory() == nullptr;
  if (code_.reports) backend_->reports.clear(seesHost ? UINT32_MAX : patienceFor(launch));
  check(cl().clEnqueueNDRangeKernel(queue.handle(), compiled, all.size(), nullptr, all.data(),
                                    block.data(), 0, nullptr, nullptr),
        "launch a kernel");
  queue.finish();
  if (const std::optional<Address> contested = backend_->storage->endLaunch())
    return executive::Fault{
        executive::Fault::Kind::IllegalAddress,
        fmt::format("the host changed {:#x} while the kernel did, and {} shares no memory with "
                    "it\n  Synchronize first, or use the llvm device.",
                    *contested, queue.abilities().name)};
  return code_.reports ? backend_->reports.collect(launch) : std::nullopt;
}

}  // namespace ocelot::opencl
