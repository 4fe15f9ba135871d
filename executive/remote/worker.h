// The server's end of the protocol, in a process that serves one client.
#pragma once

#include <map>
#include <mutex>

#include "executive/device.h"
#include "executive/fixed_pages.h"
#include "executive/remote/link.h"

namespace ocelot::remote {

class Worker final : executive::KernelHost, executive::GridRuntime {
 public:
  // Takes over standard error, which goes to the client.
  Worker(Link& link, executive::Device& device, std::uint64_t memoryBytes);

  // Until the link is lost, or the client breaks the protocol: those are thrown.
  [[noreturn]] void serve();

 private:
  struct Loaded {
    std::string name;
    std::uint32_t parameterBytes = 0;
    std::shared_ptr<executive::Kernel> code;
  };

  void print(std::string_view text) override;
  bool isAllocated(executive::Address address, std::uint64_t bytes) const override;
  Answer answer(transforms::RuntimeRequest request, std::uint64_t first, std::uint64_t second,
                const executive::ByteReader& memory) override;

  // Returns the Answer, if the batch has one.
  std::optional<Answer> takeBatch();
  void perform(const wire::Command& command, wire::Reply& reply);
  void map(const wire::Range& range);
  void unmap(const wire::Range& range);
  std::span<std::byte> bytesOf(executive::Address address, std::uint64_t bytes) const;
  std::span<std::byte> bytesOf(const wire::Range& range) const {
    return bytesOf(range.address(), range.bytes());
  }
  void write(const wire::Command::Write& write);
  void load(const wire::Image& image, wire::Reply& reply);
  std::pair<Loaded, executive::Launch> find(const wire::Launch& message);
  void launch(const wire::Launch& message, wire::Reply& reply);
  void send(wire::Reply& reply);

  Link& link_;
  executive::Device& device_;
  const std::uint64_t memoryBytes_;
  const int messages_;

  std::recursive_mutex linkMutex_;  // For the threads of a running kernel.
  std::string printed_;
  bool isAsking_ = false;
  std::map<std::uint64_t, Loaded> kernels_;

  mutable std::mutex memoryMutex_;
  executive::FixedPages pages_;
  std::map<executive::Address, std::uint64_t> allocations_;
  std::uint64_t usedBytes_ = 0;
};

}  // namespace ocelot::remote
