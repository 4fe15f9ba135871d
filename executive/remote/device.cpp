// The `remote` device: a worker of `ocelot serve`, which has the client's memory at the same
// addresses.
#include <driver_types.h>
#include <fmt/format.h>

#include <cstring>
#include <set>

#include "executive/distant.h"
#include "executive/remote/encoding.h"
#include "executive/remote/memory.h"
#include "ocelot/config/configuration.h"
#include "transforms/habits.h"
#include "transforms/runtime_calls.h"

namespace ocelot::remote {
namespace {

using executive::Fault;
using executive::Launch;

// Kernels may outlive their device.
struct Session {
  Session(const Endpoint& server, const Configuration& configuration)
      : connection(server, configuration) {}

  Connection connection;
  Memory memory{connection};
  std::mutex launchMutex;  // No launch may be posted while a kernel is asking a question.
  std::atomic<std::uint64_t> lastKernel = 0;
};

class Kernel final : public executive::Kernel {
 public:
  Kernel(executive::KernelImage image, std::shared_ptr<Session> session)
      : session_(std::move(session)),
        image_(std::move(image)),
        id_(++session_->lastKernel),
        asksRuntime_(transforms::declaresRuntime(image_.module)) {
    if (!image_.hostFunctions.empty())
      throw Error(ErrorKind::Unsupported,
                  "a kernel on a remote device cannot call functions of the host");
    wire::Command command;
    encode(image_, *command.mutable_load());
    command.mutable_load()->set_kernel(id_);
    const wire::Reply reply = session_->connection.call(std::move(command), {});
    resources_ = {reply.resources().static_shared_bytes(), reply.resources().local_bytes()};
  }
  ~Kernel() override {
    wire::Command command;
    command.set_unload(id_);
    session_->connection.post(std::move(command));
  }

  executive::KernelResources resources() const override { return resources_; }

  void prepare(const Launch& launch) override {
    const std::array block = {launch.block.x, launch.block.y, launch.block.z};
    std::unique_lock lock(mutex_);
    if (preparedBlocks_.contains(block)) return;
    lock.unlock();
    wire::Command command;
    describe(launch, *command.mutable_prepare());
    session_->connection.call(std::move(command), {});
    lock.lock();
    preparedBlocks_.insert(block);
  }

  std::optional<Fault> run(const Launch& launch) override {
    Connection& connection = session_->connection;
    Memory& memory = session_->memory;
    const auto lock = connection.awaitTurn(session_->launchMutex);
    connection.reportTo(launch.host);
    wire::Command command;
    describe(launch, *command.mutable_launch());
    const std::vector<Address> words =
        memory.hasMirrors() ? wordsOf(launch) : std::vector<Address>();
    if (memory.hasMirrors())
      memory.sendMirrors(*command.mutable_launch(),
                         habits_.followsLoadedPointers || memory.mayReachMirrors(words));
    const bool usesMirrors = !command.launch().watched().empty();
    if (launch.mayTrail && !usesMirrors && !asksRuntime_ && !habits_.mayWait) {
      connection.postData(std::move(command), launch.parameters.size());
      return std::nullopt;
    }

    command.mutable_launch()->set_is_awaited(true);
    Connection::Exchange exchange{.runtime = launch.runtime};
    if (habits_.mayWait) {
      connection.settle();
      exchange.seemsStuck = [&connection, seesHost = memory.pointsToPinned(words)] {
        return seesHost || connection.isWanted();
      };
    }
    const wire::Reply reply = connection.call(std::move(command), exchange);
    if (launch.serialBlocks != nullptr) *launch.serialBlocks = reply.serial_blocks();
    const auto contested =
        usesMirrors ? session_->memory.fetchMirrors(reply, habits_.hasAtomics) : std::nullopt;
    if (reply.has_fault() && reply.fault().kernel().empty()) return decode(reply.fault());
    if (!contested) return std::nullopt;
    return Fault{
        Fault::Kind::IllegalAddress,
        fmt::format("the host changed {:#x} while the kernel did, and a remote device shares no "
                    "memory with it\n  Synchronize first.",
                    *contested)};
  }

 private:
  void describe(const Launch& launch, wire::Launch& message) const {
    encode(launch, message);
    message.set_kernel(id_);
  }

  std::vector<Address> wordsOf(const Launch& launch) const {
    std::vector<Address> words(launch.parameters.size() / sizeof(Address));
    std::copy_n(launch.parameters.data(), words.size() * sizeof(Address),
                reinterpret_cast<std::byte*>(words.data()));
    words.insert(words.end(), image_.addresses.begin(), image_.addresses.end());
    return words;
  }

  const std::shared_ptr<Session> session_;
  const executive::KernelImage image_;
  const std::uint64_t id_;
  const bool asksRuntime_;
  const transforms::Habits habits_{image_.module};
  executive::KernelResources resources_;
  std::mutex mutex_;
  std::set<std::array<std::uint32_t, 3>> preparedBlocks_;
};

class Device final : public executive::Device, executive::Distant {
 public:
  Device(const Endpoint& server, const Configuration& configuration)
      : session_(std::make_shared<Session>(server, configuration)),
        properties_(session_->connection.properties()) {
    for (const int lacking : {cudaDevAttrConcurrentKernels, cudaDevAttrConcurrentManagedAccess,
                              cudaDevAttrHostNativeAtomicSupported})
      properties_.attributes[lacking] = 0;
  }

  const executive::DeviceProperties& properties() const override { return properties_; }
  std::unique_ptr<executive::Kernel> load(executive::KernelImage image) override {
    return std::make_unique<Kernel>(std::move(image), session_);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    session_->memory.copy(to, from, bytes);
  }
  bool copyRows(const executive::Place& to, const executive::Place& from,
                const executive::Extent& extent) override {
    return session_->memory.readRows(to, from, extent);
  }
  void fill(void* to, std::uint8_t value, std::size_t bytes) override {
    session_->memory.fill(to, value, bytes);
  }

  Distant* distant() override { return this; }
  void map(const executive::Allocation& allocation) override { session_->memory.map(allocation); }
  void unmap(const executive::Allocation& allocation) override {
    session_->memory.unmap(allocation);
  }
  void settle() override { session_->connection.settle(); }

 private:
  const std::shared_ptr<Session> session_;
  executive::DeviceProperties properties_;
};

}  // namespace
}  // namespace ocelot::remote

extern "C" ocelot::executive::Device* ocelotCreateNumberedDevice(
    std::string_view /*family*/, std::size_t number, const ocelot::Configuration& configuration) {
  using ocelot::remote::Endpoint;
  const Endpoint usual{configuration.host, configuration.port};
  const std::string text =
      configuration.servers.empty() ? usual.spell() : configuration.servers.at(number);
  return new ocelot::remote::Device(Endpoint::parse(text, configuration.port), configuration);
}
