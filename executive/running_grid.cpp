#include "executive/running_grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>

#include "executive/kernel_timer.h"
#include "executive/profile/profiler.h"
#include "executive/reports.h"
#include "ocelot/config/configuration.h"

namespace ocelot::executive {
namespace {

using transforms::RuntimeRequest;

// Cooperative groups keep a size and a barrier's counter there.
constexpr std::uint64_t kWorkspaceBytes = 8;
constexpr std::size_t kMaxFrontDoorArguments = 16;

// Zeroed, and not the program's to free.
std::shared_ptr<VariableStorage> allocateScratch(Context& context, std::uint64_t bytes) {
  const Allocation request{.bytes = bytes, .device = context.ordinal(), .isVariable = true};
  auto storage = std::make_shared<VariableStorage>(context.memory(), request, 1);
  context.device().fill(reinterpret_cast<void*>(storage->address()), 0, bytes);
  return storage;
}

std::uint64_t readWord(const ByteReader& memory, Address address) {
  std::array<std::byte, sizeof(std::uint64_t)> bytes{};
  for (std::byte& byte : bytes) byte = memory(address++);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace

// A loop, since a kernel may tail-launch itself without end.
void runWithDescendants(Context& context, const LoadedKernel& kernel, const Launch& launch) {
  RunningGrid::Agenda agenda;
  RunningGrid(context, kernel, launch).run(agenda);
  while (!agenda.empty() && context.fault() == Status::Success) {
    const RunningGrid::Task task = std::move(agenda.back());
    agenda.pop_back();
    task.run(agenda);
  }
}

RunningGrid::RunningGrid(Context& context, const LoadedKernel& kernel, const Launch& launch)
    : context_(context), kernel_(kernel), launch_(launch) {
  launch_.runtime = this;
  launch_.mayTrail = !context.configuration().timesKernels && !context.extensions().profiler;
  if (launch.isCooperative) workspace_ = allocateScratch(context, kWorkspaceBytes);
}

void RunningGrid::run(Agenda& agenda) {
  using Clock = std::chrono::steady_clock;
  const Configuration& configuration = context_.configuration();
  const auto start = configuration.timesKernels ? Clock::now() : Clock::time_point();
  Profiler* profiler = context_.extensions().profiler.get();
  if (const std::optional<Fault> fault = profiler != nullptr
                                             ? profiler->run(context_, kernel_, launch_)
                                             : kernel_.code->run(launch_))
    context_.noteFault(kernel_.name, *fault);
  if (configuration.timesKernels)
    recordKernelTime(configuration.kernelTimerFile, context_.deviceName(), kernel_.symbol,
                     Clock::now() - start);
  for (std::vector<Task>* tasks : {&tails_, &children_})
    std::move(tasks->rbegin(), tasks->rend(), std::back_inserter(agenda));
}

LoadedKernel& RunningGrid::kernelAt(Address function) const {
  return kernel_.module->kernelAt(function);
}

Address RunningGrid::allocateParameters(std::uint64_t bytes) {
  const Buffer buffer{allocateScratch(context_, bytes), bytes};
  const std::lock_guard lock(mutex_);
  return parameters_.emplace(buffer.storage->address(), buffer).first->first;
}

std::shared_ptr<VariableStorage> RunningGrid::takeParameters(Address address, std::uint64_t bytes) {
  if (address == 0 && bytes == 0) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto above = parameters_.upper_bound(address);
  require(above != parameters_.begin());
  const auto& [start, buffer] = *std::prev(above);
  require(bytes <= buffer.bytes && address - start <= buffer.bytes - bytes);
  return parameters_.extract(start).mapped().storage;
}

void RunningGrid::launch(LoadedKernel& kernel, const LaunchShape& shape, Address parameters,
                         Turn turn) {
  auto storage = takeParameters(parameters, kernel.parameters.totalSize);
  checkShape(context_, kernel, shape);
  const auto runChild = [&context = context_, &kernel, shape, parameters, storage](Agenda& agenda) {
    std::vector<std::byte> packed(kernel.parameters.totalSize);
    if (!packed.empty())
      context.device().copy(packed.data(), reinterpret_cast<void*>(parameters), packed.size());
    const Launch child = describeLaunch(context, kernel, shape, packed);
    prepare(context, kernel, child);
    RunningGrid(context, kernel, child).run(agenda);
  };
  add({runChild}, turn);
}

void RunningGrid::enqueue(std::function<void()> work, Turn turn) {
  add({[run = std::move(work)](Agenda&) { run(); }}, turn);
}

void RunningGrid::add(Task task, Turn turn) {
  const std::lock_guard lock(mutex_);
  (turn == Turn::Tail ? tails_ : children_).push_back(std::move(task));
}

Address RunningGrid::share(const char* text) const { return kernel_.module->share(text); }

int RunningGrid::statusOf(std::uint64_t thread) const {
  const std::lock_guard lock(mutex_);
  const auto found = statuses_.find(thread);
  return found == statuses_.end() ? 0 : found->second;
}

void RunningGrid::setStatus(std::uint64_t thread, int status) {
  const std::lock_guard lock(mutex_);
  if (status == 0)
    statuses_.erase(thread);
  else
    statuses_[thread] = status;
}

// The arguments follow their count.
std::uint64_t RunningGrid::askFrontDoor(std::uint64_t function, Address arguments,
                                        const ByteReader& memory) {
  const Program::FrontDoor frontDoor = kernel_.module->program().frontDoor();
  require(frontDoor != nullptr);
  std::array<std::uint64_t, kMaxFrontDoorArguments> words{};
  const std::size_t count = std::min(readWord(memory, arguments), words.size());
  for (std::uint64_t& word : std::span(words).first(count))
    word = readWord(memory, arguments += sizeof word);
  return frontDoor(*this, function, words);
}

GridRuntime::Answer RunningGrid::answer(RuntimeRequest request, std::uint64_t first,
                                        std::uint64_t second, const ByteReader& memory) {
  try {
    switch (request) {
      case RuntimeRequest::Allocate: return context_.heap().allocate(first, second);
      case RuntimeRequest::Free:
        if (context_.heap().free(first)) return std::uint64_t{0};
        return Fault{Fault::Kind::IllegalAddress,
                     fmt::format("a free of {:#x}, which did not come from a kernel's malloc or "
                                 "has been freed already",
                                 first)};
      case RuntimeRequest::GridWorkspace: return workspace_ ? workspace_->address() : 0;
      case RuntimeRequest::StackOverflow:
        return Fault{Fault::Kind::IllegalAddress,
                     fmt::format("a stack overflow. The limit is {} bytes a thread: raise it "
                                 "with cudaDeviceSetLimit(cudaLimitStackSize, ...)",
                                 launch_.stackLimit)};
      case RuntimeRequest::WildCall:
        return Fault{Fault::Kind::IllegalAddress,
                     "a call through a pointer that names no device function of that type. A "
                     "pointer or a virtual object that the host made is no use to a kernel"};
      case RuntimeRequest::FrontDoor: return askFrontDoor(first, second, memory);
    }
    return Fault{Fault::Kind::Internal, "an unknown request to the runtime"};
  } catch (const std::exception& error) {
    return Fault{Fault::Kind::Internal, error.what()};
  }
}

}  // namespace ocelot::executive
