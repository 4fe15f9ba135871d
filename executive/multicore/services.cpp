#include "executive/multicore/services.h"

#include <fmt/format.h>

#include "executive/cpu/escape.h"
#include "executive/cpu/threads.h"
#include "executive/multicore/distinct.h"
#include "executive/multicore/worker.h"

namespace ocelot::multicore {
namespace {

using executive::Fault;
using translator::Service;

executive::ByteReader memoryOf(const Worker& worker, std::uint32_t thread) {
  return [&worker, thread](executive::Address address) {
    const auto offset = static_cast<std::uint32_t>(address);
    if (address - offset == transforms::kSharedWindow) return worker.sharedMemory()[offset];
    if (address - offset == transforms::kLocalWindow)
      return worker.context()[transforms::contextOffsetOfLocal(
          offset, thread, worker.variant().kernel().context.threads)];
    return *reinterpret_cast<const std::byte*>(address);
  };
}

void checkAccess(const Worker& worker, std::uint32_t thread, const std::uint64_t* arguments) {
  const auto space = static_cast<ir::Mod>(arguments[0]);
  const std::uint64_t address = arguments[1];
  const std::uint64_t bytes = arguments[2];
  const Job& job = worker.job();
  const auto within = [&](std::uint64_t start, std::uint64_t size) {
    return bytes <= size && address - start <= size - bytes;
  };
  bool isValid = false;
  if (space == ir::Mod::Local)
    isValid = within(0, job.memory.localBytes);
  else if (space == ir::Mod::Shared)
    isValid = within(0, job.memory.sharedBytes) ||
              within(job.memory.dynamicSharedOffset, worker.dynamicSharedBytes);
  else
    isValid =
        within(reinterpret_cast<std::uintptr_t>(job.parameters), job.launch.parameters.size()) ||
        job.launch.host->isAllocated(address, bytes);
  if (isValid && address % bytes == 0) return;
  worker.fail(
      isValid ? Fault::Kind::MisalignedAddress : Fault::Kind::IllegalAddress,
      fmt::format("thread {} makes {} access of {} bytes at {} address {:#x}, on PTX line {}",
                  cpu::describe(cpu::positionOf(thread, worker.block)),
                  isValid ? "a misaligned" : "an out-of-bounds", bytes, ir::spelling(space),
                  address, arguments[3]));
}

// No exception can pass through compiled code.
std::uint64_t callHost(const Worker& worker, ir::FunctionId id, const std::uint64_t* arguments) {
  std::string failure;
  try {
    const cpu::HostSection host;
    return worker.job().hostFunctions.at(id)(arguments);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  worker.fail(Fault::Kind::Internal, std::move(failure));
}

std::uint64_t askRuntime(const Worker& worker, std::uint32_t thread,
                         const std::uint64_t* arguments) {
  auto answer = cpu::askRuntime(worker.job().launch, memoryOf(worker, thread), arguments);
  if (auto* fault = std::get_if<Fault>(&answer))
    worker.fail(fault->kind, std::move(fault->description));
  return std::get<std::uint64_t>(answer);
}

}  // namespace

std::uint64_t serve(const translator::BlockFrame* frame, std::byte* /*context*/, Service service,
                    std::uint32_t thread, const std::uint64_t* arguments) {
  // Compiled code may not change the frame, but the worker around it is not constant.
  auto& worker = static_cast<Worker&>(*const_cast<translator::BlockFrame*>(frame));
  switch (service) {
    case Service::Trap:
      worker.fail(Fault::Kind::Trap, fmt::format("a trap on PTX line {}", arguments[0]));
    case Service::Stalled: return worker.shouldYield() ? 1 : 0;
    case Service::Clock: return cpu::readClock();
    case Service::Printf:
      return cpu::print(*worker.job().launch.host, memoryOf(worker, thread), arguments);
    case Service::AssertFail:
      cpu::printFailedAssertion(memoryOf(worker, thread), arguments, worker.blockIndex,
                                cpu::positionOf(thread, worker.block));
      worker.fail(Fault::Kind::Assertion, "an assertion failed");
    case Service::Runtime: return askRuntime(worker, thread, arguments);
    case Service::CountDistinct:
      return countDistinct(reinterpret_cast<const std::uint64_t*>(arguments[0]), arguments[1]);
    case Service::CheckAccess: checkAccess(worker, thread, arguments); break;
    default: return callHost(worker, translator::hostFunctionOf(service), arguments);
  }
  return 0;
}

}  // namespace ocelot::multicore
