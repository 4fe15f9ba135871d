#include "executive/remote/worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "executive/remote/encoding.h"
#include "ocelot/files.h"

namespace ocelot::remote {
namespace {

using executive::Address;
using executive::Fault;

constexpr std::size_t kMaxPrintedBytes = 1 << 20;
constexpr std::size_t kMaxMessagesBytes = 1 << 20;
constexpr std::size_t kComparedBytes = 64 << 10;
constexpr std::uint64_t kMaxQuestionWords = 16;

void noteChanges(std::span<const std::byte> now, std::span<const std::byte> before,
                 wire::Reply& reply) {
  wire::Range* last = nullptr;
  for (std::size_t at = 0; at < now.size(); at += kComparedBytes) {
    const std::size_t bytes = std::min(kComparedBytes, now.size() - at);
    if (std::memcmp(&now[at], &before[at], bytes) == 0)
      last = nullptr;
    else if (last != nullptr)
      last->set_bytes(last->bytes() + bytes);
    else
      encode(reinterpret_cast<Address>(&now[at]), bytes, *(last = reply.add_changed()));
  }
}

}  // namespace

Worker::Worker(Link& link, executive::Device& device, std::uint64_t memoryBytes)
    : link_(link),
      device_(device),
      memoryBytes_(memoryBytes),
      messages_(memfd_create("ocelot-messages", 0)) {
  fcntl(messages_, F_SETFL, O_APPEND);
  dup2(messages_, STDERR_FILENO);
}

void Worker::serve() {
  while (true) requireWellFormed(!takeBatch());
}

std::optional<executive::GridRuntime::Answer> Worker::takeBatch() {
  wire::Batch batch;
  link_.receive(batch);
  wire::Reply reply;
  for (const wire::Command& command : batch.commands()) {
    if (command.has_answer())
      return command.answer().has_fault() ? Answer(decode(command.answer().fault()))
                                          : command.answer().value();
    try {
      perform(command, reply);
    } catch (const Error& error) {
      if (!command.has_load() && !command.has_prepare()) throw;
      encode(error, *reply.mutable_error());
    }
  }
  reply.set_is_done(true);
  send(reply);
  return std::nullopt;
}

void Worker::perform(const wire::Command& command, wire::Reply& reply) {
  switch (command.kind_case()) {
    case wire::Command::kMap: return map(command.map());
    case wire::Command::kUnmap: return unmap(command.unmap());
    case wire::Command::kWrite: return write(command.write());
    case wire::Command::kRead: {
      const std::span<const std::byte> bytes = bytesOf(command.read());
      wire::Reply notice;
      notice.set_precedes_data(true);
      send(notice);
      return link_.sendBytes(bytes);
    }
    case wire::Command::kCopy: {
      const std::span<std::byte> to = bytesOf(command.copy().to());
      return device_.copy(to.data(), bytesOf(command.copy().from(), to.size()).data(), to.size());
    }
    case wire::Command::kFill: {
      const std::span<std::byte> to = bytesOf(command.fill().range());
      return device_.fill(to.data(), command.fill().value(), to.size());
    }
    case wire::Command::kLoad: return load(command.load(), reply);
    case wire::Command::kUnload: kernels_.erase(command.unload()); return;
    case wire::Command::kPrepare: {
      const auto [kernel, described] = find(command.prepare());
      return kernel.code->prepare(described);
    }
    case wire::Command::kLaunch: return launch(command.launch(), reply);
    default: requireWellFormed(false);
  }
}

void Worker::map(const wire::Range& range) {
  const std::lock_guard lock(memoryMutex_);
  requireWellFormed(range.bytes() != 0 && !allocations_.contains(range.address()));
  if (range.bytes() > memoryBytes_ - usedBytes_)
    throw Error(
        ErrorKind::OutOfResources,
        fmt::format("the program needs more than the {} MiB that the server grants a client, "
                    "with its pinned and managed memory",
                    memoryBytes_ >> 20));
  if (!pages_.add(range.address(), range.bytes()))
    throw Error(ErrorKind::OutOfResources,
                fmt::format("the server cannot have memory at {:#x}, as the program does",
                            range.address()));
  usedBytes_ += range.bytes();
  allocations_[range.address()] = range.bytes();
}

void Worker::unmap(const wire::Range& range) {
  const std::lock_guard lock(memoryMutex_);
  const auto removed = allocations_.extract(range.address());
  requireWellFormed(!removed.empty());
  usedBytes_ -= removed.mapped();
  pages_.remove(range.address(), removed.mapped());
}

bool Worker::isAllocated(Address address, std::uint64_t bytes) const {
  const std::lock_guard lock(memoryMutex_);
  const auto above = allocations_.upper_bound(address);
  if (above == allocations_.begin()) return false;
  const auto [start, size] = *std::prev(above);
  return bytes <= size && address - start <= size - bytes;
}

std::span<std::byte> Worker::bytesOf(Address address, std::uint64_t bytes) const {
  requireWellFormed(isAllocated(address, bytes));
  return {reinterpret_cast<std::byte*>(address), bytes};
}

void Worker::write(const wire::Command::Write& write) {
  const std::span<std::byte> to = bytesOf(write.range());
  if (write.data().empty()) {
    wire::Reply notice;
    notice.set_awaits_data(true);
    send(notice);
    link_.receiveBytes(to);
    return;
  }
  requireWellFormed(write.data().size() == to.size());
  std::memcpy(to.data(), write.data().data(), to.size());
}

void Worker::load(const wire::Image& image, wire::Reply& reply) {
  executive::KernelImage decoded = decode(image);
  const ir::Function& entry = decoded.module.functions[0];
  Loaded loaded{entry.name, ir::layOutParameters(entry).totalSize};
  loaded.code = device_.load(std::move(decoded));
  reply.mutable_resources()->set_static_shared_bytes(loaded.code->resources().staticSharedBytes);
  reply.mutable_resources()->set_local_bytes(loaded.code->resources().localBytes);
  kernels_[image.kernel()] = std::move(loaded);
}

std::pair<Worker::Loaded, executive::Launch> Worker::find(const wire::Launch& message) {
  const auto kernel = kernels_.find(message.kernel());
  requireWellFormed(kernel != kernels_.end());
  executive::Launch described = decode(message);
  described.host = this;
  described.runtime = this;
  return {kernel->second, described};
}

void Worker::launch(const wire::Launch& message, wire::Reply& reply) {
  requireWellFormed(!isAsking_);
  if (reply.has_fault()) return;
  auto [kernel, described] = find(message);
  requireWellFormed(described.parameters.size() >= kernel.parameterBytes);
  std::uint64_t serialBlocks = 0;
  described.serialBlocks = &serialBlocks;
  // Another stream may have freed one since the client looked.
  std::vector<std::pair<std::span<const std::byte>, std::vector<std::byte>>> watched;
  for (const wire::Range& range : message.watched()) {
    if (!isAllocated(range.address(), range.bytes())) continue;
    const std::span<const std::byte> bytes = bytesOf(range);
    watched.emplace_back(bytes, std::vector(bytes.begin(), bytes.end()));
  }

  std::optional<Fault> fault;
  try {
    kernel.code->prepare(described);
    fault = kernel.code->run(described);
  } catch (const Error& error) {
    fault = {Fault::Kind::Internal, error.what()};
  }
  if (fault) encode(*fault, *reply.mutable_fault());
  if (fault && !message.is_awaited()) reply.mutable_fault()->set_kernel(kernel.name);
  reply.set_serial_blocks(serialBlocks);
  for (const auto& [now, before] : watched)
    if (isAllocated(reinterpret_cast<Address>(now.data()), now.size()))
      noteChanges(now, before, reply);
}

void Worker::send(wire::Reply& reply) {
  const std::lock_guard lock(linkMutex_);
  reply.set_printed(std::exchange(printed_, {}));
  if (lseek(messages_, 0, SEEK_END) > 0) {
    reply.set_messages(
        readFile(fmt::format("/proc/self/fd/{}", messages_)).substr(0, kMaxMessagesBytes));
    std::ignore = ftruncate(messages_, 0);
  }
  link_.send(reply);
}

// This and the next run on a kernel's threads, which nothing can unwind.
void Worker::print(std::string_view text) try {
  const std::lock_guard lock(linkMutex_);
  printed_ += text;
  wire::Reply progress;
  if (printed_.size() >= kMaxPrintedBytes) send(progress);
} catch (const std::exception&) {
  std::_Exit(EXIT_FAILURE);
}

executive::GridRuntime::Answer Worker::answer(transforms::RuntimeRequest request,
                                              std::uint64_t first, std::uint64_t second,
                                              const executive::ByteReader& memory) {
  wire::Reply reply;
  wire::Reply::Question& question = *reply.mutable_question();
  question.set_request(static_cast<std::uint32_t>(request));
  question.set_first(first);
  question.set_second(second);
  if (request == transforms::RuntimeRequest::FrontDoor) {  // A count, and so many words.
    const std::uint64_t words =
        1 + std::min(std::to_integer<std::uint64_t>(memory(second)), kMaxQuestionWords);
    for (std::uint64_t i = 0; i < words * sizeof words; ++i)
      question.mutable_memory()->push_back(static_cast<char>(memory(second + i)));
  }
  try {
    const std::lock_guard lock(linkMutex_);
    isAsking_ = true;
    send(reply);
    while (true)
      if (const std::optional<Answer> given = takeBatch()) {
        isAsking_ = false;
        return *given;
      }
  } catch (const std::exception&) {
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace ocelot::remote
