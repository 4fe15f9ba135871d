#include "executive/opencl/report_buffer.h"

#include <fmt/format.h>

#include <cstring>

#include "executive/cpu/threads.h"
#include "translator/il/opencl.h"

namespace ocelot::opencl {
namespace {

using executive::Fault;

constexpr std::uint32_t kRecordBytes = 32 << 20;

template <class Value>
Value valueAt(std::span<const std::byte> bytes, std::size_t offset) {
  Value value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

void deliver(std::span<const std::byte> record, executive::KernelHost& host) {
  const executive::ByteReader reader = std::bind_front(valueAt<std::byte>, record);
  if (const std::uint32_t format = valueAt<il::Record>(record, 0).format; format != 0) {
    host.print(executive::formatPrintf(reader, format, sizeof(il::Record)).text);
    return;
  }
  const auto words = valueAt<std::array<std::uint64_t, 10>>(record, sizeof(il::Record));
  const auto position = [&](std::size_t first) {
    return Dim3(words[first], words[first + 1], words[first + 2]);
  };
  cpu::printFailedAssertion(reader, words.data(), position(4), position(7));
}

std::optional<Fault> faultOf(const il::Reports& reports, const executive::Launch& launch) {
  const auto askRuntime = [&](transforms::RuntimeRequest request) {
    return std::get<Fault>(launch.runtime->answer(request, 0, 0, {}));
  };
  switch (reports.failure) {
    case il::Failure::None: return std::nullopt;
    case il::Failure::Trap:
      return Fault{Fault::Kind::Trap, fmt::format("a trap on PTX line {}", reports.line)};
    case il::Failure::Assertion: return Fault{Fault::Kind::Assertion, "an assertion failed"};
    case il::Failure::StackOverflow: return askRuntime(transforms::RuntimeRequest::StackOverflow);
    case il::Failure::WildCall: return askRuntime(transforms::RuntimeRequest::WildCall);
    case il::Failure::EndlessWait:
      return Fault{Fault::Kind::Deadlock,
                   "a block waits without end. On this OpenCL device a running kernel cannot see "
                   "the host, another stream or a later block\n  Use the llvm device."};
    default:
      return Fault{Fault::Kind::Deadlock,
                   "a deadlock: every thread of a block waits at a barrier or a warp collective. "
                   "`ocelot check` says where"};
  }
}

}  // namespace

ReportBuffer::ReportBuffer(const Queue& queue)
    : queue_(queue), buffer_(queue.createBuffer(sizeof(il::Reports) + kRecordBytes)) {}

void ReportBuffer::clear(std::uint32_t patience) {
  const il::Reports empty{.capacity = kRecordBytes, .patience = patience};
  queue_.write(handle(), 0, &empty, sizeof empty);
}

std::optional<Fault> ReportBuffer::collect(const executive::Launch& launch) {
  il::Reports reports;
  queue_.read(&reports, handle(), 0, sizeof reports);
  std::vector<std::byte> records(std::min(reports.used, kRecordBytes));
  if (!records.empty()) queue_.read(records.data(), handle(), sizeof reports, records.size());
  for (std::span<const std::byte> rest = records; !rest.empty();) {
    const std::size_t size = valueAt<il::Record>(rest, 0).size;
    if (size == 0 || size > rest.size()) break;
    deliver(rest.first(size), *launch.host);
    rest = rest.subspan(size);
  }
  if (reports.lost != 0)
    reportWarning(
        fmt::format("{} messages of a kernel are lost: the OpenCL device keeps {} MiB of "
                    "them for each launch",
                    reports.lost, kRecordBytes >> 20));
  return faultOf(reports, launch);
}

}  // namespace ocelot::opencl
