// `ocelot serve`. The first process only accepts connections, and forks a worker for each. It
// starts no thread and no gRPC, so that forking is safe.
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <set>
#include <thread>

#include "executive/plugins.h"
#include "executive/remote/encoding.h"
#include "executive/remote/secret.h"
#include "executive/remote/worker.h"
#include "ocelot/config/configuration.h"
#include "ocelot/files.h"

namespace ocelot::remote {
namespace {

using executive::ServerOptions;

// Connections beyond the clients, which are only told that the server is full.
constexpr std::size_t kMaxTurnedAway = 16;
constexpr int kBreathMilliseconds = 500;
constexpr int kSilentSeconds = 10;

[[noreturn]] void fail(const std::string& deed) {
  throw Error(ErrorKind::System, fmt::format("cannot {}: {}", deed, std::strerror(errno)));
}

void setOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

// Gives the endpoint the port that the system has chosen.
int listenOn(Endpoint& endpoint) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found) !=
      0)
    throw Error(
        ErrorKind::InvalidConfiguration,
        fmt::format("'{}' is no IP address. Write 127.0.0.1, or 0.0.0.0 for all", endpoint.host));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);
  const int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  setOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
      listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, address->ai_addr, &address->ai_addrlen) != 0)
    fail("listen on " + endpoint.spell());
  endpoint.port =
      ntohs(reinterpret_cast<const sockaddr_in*>(address->ai_addr)->sin_port);  // IPv6 too.
  return listener;
}

// The kernel then ends a connection whose other end has gone silent.
void watchForSilence(int socket) {
  setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  setOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  setOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 2);
  setOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 2);
  setOption(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, kSilentSeconds * 1000);
}

// Ends the process with the connection, whatever a kernel is doing.
void attend(int socket, const std::atomic<Link*>& accepted) {
  for (pollfd watched{socket, POLLRDHUP}; poll(&watched, 1, kBreathMilliseconds) <= 0;)
    if (Link* link = accepted) link->breathe();
  std::_Exit(EXIT_SUCCESS);
}

// Returns the child's id. It ends with this process.
template <class Work>
pid_t inChild(const Work& work) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    if (getppid() == parent) work();
  } catch (const std::exception& error) {
    reportError(error.what());
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

class Server {
 public:
  Server(const ServerOptions& options, const Configuration& configuration)
      : options_(options),
        configuration_(configuration),
        secret_(configuration, Secret::Role::Server) {
    if (!options.key.empty()) identity_ = {readFile(options.certificate), readFile(options.key)};
  }

  [[noreturn]] void run() {
    Endpoint endpoint{options_.address, configuration_.port};
    if (!endpoint.isLoopback() && identity_.key.empty())
      throw Error(
          ErrorKind::InvalidConfiguration,
          fmt::format("{} is not a loopback address, so it needs TLS. Give --certificate and --key",
                      endpoint.host));
    requireUsable();
    const int listener = listenOn(endpoint);
    // Only so that a worker's end interrupts accept.
    const struct sigaction interrupting = {{[](int) {}}};
    sigaction(SIGCHLD, &interrupting, nullptr);
    fmt::print(stderr, "ocelot: serving {} on {}, to clients that have the secret in {}\n",
               fmt::join(configuration_.devices, ", "), endpoint.spell(), secret_.path());
    while (true) {
      const int socket = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
      for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) > 0;) {
        clients_.erase(ended);
        turnedAway_.erase(ended);
      }
      if (socket < 0) continue;
      const bool isFull = clients_.size() >= options_.maxClients;
      if (!isFull || turnedAway_.size() < kMaxTurnedAway) {
        const pid_t child = inChild([&] {
          close(listener);
          work(socket, isFull);
        });
        if (child > 0) (isFull ? turnedAway_ : clients_).insert(child);
      }
      close(socket);
    }
  }

 private:
  std::unique_ptr<executive::Device> open(std::size_t number) const {
    const std::vector<std::string> devices = executive::usableDevices(configuration_);
    if (number >= devices.size())
      throw Error(ErrorKind::InvalidConfiguration,
                  fmt::format("it has no device {}: the last is {}", number, devices.size() - 1));
    std::unique_ptr<executive::Device> device =
        executive::openDevice(devices[number], configuration_);
    if (!device->keepsAddresses() || device->distant() != nullptr)
      throw Error(
          ErrorKind::Unsupported,
          fmt::format(
              "the '{}' device cannot be served, because it cannot keep a client's addresses",
              devices[number]));
    return device;
  }

  void requireUsable() const {
    int status = 0;
    const pid_t child = inChild([&] {
      for (std::size_t i = 0; i < executive::usableDevices(configuration_).size(); ++i) open(i);
      checkIdentity(identity_);
    });
    if (child < 0 || waitpid(child, &status, 0) < 0) fail("start a worker");
    if (status != 0) std::exit(EXIT_FAILURE);
  }

  // Returns the number of the device that the client wants.
  std::uint32_t greet(Link& link, bool isFull) const {
    wire::Hello hello;
    link.receive(hello);
    wire::Welcome welcome;
    welcome.set_version(kProtocolVersion);
    welcome.set_challenge(Secret::makeChallenge());
    const std::string challenges = hello.challenge() + welcome.challenge();
    welcome.set_proof(secret_.proofBy(Secret::Role::Server, challenges));
    if (isFull)
      welcome.mutable_error()->set_message(
          fmt::format("it has its limit of {} clients", options_.maxClients));
    link.send(welcome);
    wire::Proof proof;
    link.receive(proof);
    if (isFull || hello.version() != kProtocolVersion ||
        !secret_.isProofBy(Secret::Role::Client, challenges, proof.proof()))
      throw Error(ErrorKind::InvalidConfiguration, "the client is not admitted");
    return proof.device();
  }

  void work(int socket, bool isFull) const {
    alarm(kPatience.count());
    watchForSilence(socket);
    static std::atomic<Link*> accepted = nullptr;
    std::thread(attend, dup(socket), std::cref(accepted)).detach();
    Link& link = acceptOn(socket, identity_);
    accepted = &link;
    wire::Reply reply;
    try {
      const std::uint32_t number = greet(link, isFull);
      alarm(0);
      // Not destroyed, since the process ends with it.
      static executive::Device& device = *open(number).release();
      executive::DeviceProperties properties = device.properties();
      properties.memoryBytes = std::min(properties.memoryBytes, options_.mebibytesPerClient << 20);
      encode(properties, *reply.mutable_properties());
      link.send(reply);
      Worker(link, device, properties.memoryBytes).serve();
    } catch (const std::exception& error) {
      encode(Error(ErrorKind::System, error.what()), *reply.mutable_error());
      reply.mutable_error()->set_is_final(true);
    }
    alarm(kPatience.count());
    try {
      link.send(reply);
    } catch (const Error&) {
      return;  // The client has gone.
    }
  }

  const ServerOptions& options_;
  const Configuration& configuration_;
  const Secret secret_;
  Identity identity_;
  std::set<pid_t> clients_;
  std::set<pid_t> turnedAway_;
};

}  // namespace
}  // namespace ocelot::remote

extern "C" void ocelotServe(const ocelot::executive::ServerOptions& options,
                            const ocelot::Configuration& configuration) {
  ocelot::remote::Server(options, configuration).run();
}
