#include "executive/remote/link.h"

#include <fmt/format.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <openssl/pem.h>

#include <cstring>

#include "ocelot/diagnostics.h"

namespace ocelot::remote {
namespace {

using Clock = std::chrono::system_clock;

constexpr const char* kMethod = "/ocelot.Device/Attach";
constexpr std::size_t kPieceBytes = 1 << 20;
constexpr int kPingMilliseconds = 2000;
// More than the 5 s after which gRPC looks at the socket of a client that makes no calls.
constexpr int kPingTimeoutMilliseconds = 8000;

constexpr std::pair<const char*, int> kSharedArguments[] = {
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kMaxMessageBytes},
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 16 * kPieceBytes},
    {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 2 * kPieceBytes},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
};

// One operation is under way at a time, so the queue needs no tags.
template <class Stream>
class StreamLink : public Link {
 public:
  void send(const Message& message) override {
    if (message.ByteSizeLong() > kMaxMessageBytes)
      throw Error(
          ErrorKind::OutOfResources,
          fmt::format("a message to a remote device may have {} MiB", kMaxMessageBytes >> 20));
    write(grpc::Slice(message.SerializeAsString()));
  }

  bool receive(Message& message, const Impatience& impatience) override {
    grpc::ByteBuffer buffer;
    stream_->Read(&buffer, this);
    if (!await(impatience)) return false;
    grpc::Slice whole;
    requireWellFormed(buffer.DumpToSingleSlice(&whole).ok() &&
                      message.ParseFromArray(whole.begin(), static_cast<int>(whole.size())));
    return true;
  }

  void sendBytes(std::span<const std::byte> bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes)
      write(grpc::Slice(&bytes[at], std::min(kPieceBytes, bytes.size() - at),
                        grpc::Slice::STATIC_SLICE));
  }

  void receiveBytes(std::span<std::byte> bytes) override {
    while (!bytes.empty()) {
      grpc::ByteBuffer buffer;
      stream_->Read(&buffer, this);
      await();
      std::vector<grpc::Slice> slices;
      requireWellFormed(buffer.Length() <= bytes.size() && buffer.Dump(&slices).ok());
      for (const grpc::Slice& slice : slices) {
        std::memcpy(bytes.data(), slice.begin(), slice.size());
        bytes = bytes.subspan(slice.size());
      }
    }
  }

 protected:
  // Ends what is under way.
  virtual void cancel() = 0;
  virtual std::string causeOfLoss() { return "the connection is closed"; }

  bool await(const Impatience& impatience = {}) {
    void* tag = nullptr;
    bool isWell = false;
    while (queue_->AsyncNext(&tag, &isWell, Clock::now() + kPatience) ==
           grpc::CompletionQueue::TIMEOUT) {
      if (!impatience || !impatience()) continue;
      cancel();
      queue_->Next(&tag, &isWell);
      return false;
    }
    if (!isWell) throw Error(ErrorKind::System, causeOfLoss());
    return true;
  }

  std::unique_ptr<grpc::CompletionQueue> queue_;
  Stream* stream_ = nullptr;

 private:
  void write(const grpc::Slice& slice) {
    stream_->Write(grpc::ByteBuffer(&slice, 1), this);
    await();
  }
};

class ClientLink final : public StreamLink<grpc::GenericClientAsyncReaderWriter> {
 public:
  ClientLink(const Endpoint& server, const std::optional<std::string>& roots) {
    grpc::ChannelArguments arguments;
    for (const auto& [name, value] : kSharedArguments) arguments.SetInt(name, value);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingMilliseconds);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMilliseconds);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // A worker serves one stream.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
    const auto credentials = roots ? grpc::SslCredentials({.pem_root_certs = *roots})
                                   : grpc::InsecureChannelCredentials();
    queue_ = std::make_unique<grpc::CompletionQueue>();
    grpc::GenericStub stub(
        grpc::CreateCustomChannel("dns:///" + server.spell(), credentials, arguments));
    call_ = stub.PrepareCall(&context_, kMethod, queue_.get());
    stream_ = call_.get();
  }
  ~ClientLink() override { context_.TryCancel(); }

  void start() {
    call_->StartCall(this);
    if (!await([] { return true; })) throw Error(ErrorKind::System, "it does not answer");
  }

 private:
  void cancel() override { context_.TryCancel(); }

  std::string causeOfLoss() override {
    grpc::Status status;
    void* tag = nullptr;
    bool isWell = false;
    call_->Finish(&status, this);
    queue_->Next(&tag, &isWell);
    return status.error_message().empty() ? StreamLink::causeOfLoss() : status.error_message();
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
};

// Never destroyed: it ends with the worker's process.
class WorkerLink final : public StreamLink<grpc::GenericServerAsyncReaderWriter> {
 public:
  WorkerLink(int socket, const Identity& identity) {
    grpc::SslServerCredentialsOptions tls;
    tls.pem_key_cert_pairs = {{identity.key, identity.certificate}};
    grpc::ServerBuilder builder;
    for (const auto& [name, value] : kSharedArguments) builder.AddChannelArgument(name, value);
    // gRPC takes in a whole message before it looks at the length.
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(std::size_t{4} * kMaxMessageBytes));
    builder.RegisterAsyncGenericService(&service_);
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        identity.key.empty() ? grpc::InsecureServerCredentials() : grpc::SslServerCredentials(tls));
    std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
    idleQueue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_)
      throw Error(ErrorKind::InvalidConfiguration, "the certificate or its key is not usable");
    service_.RequestCall(&context_, &call_, queue.get(), queue.get(), this);
    queue_ = std::move(queue);
    stream_ = &call_;
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{.fd =
                                                                                           socket};
    acceptor_->HandleNewConnection(&connection);
  }

  void start() { await(); }

  void breathe() override {
    void* tag = nullptr;
    bool isWell = false;
    idleQueue_->AsyncNext(&tag, &isWell, Clock::now() + std::chrono::milliseconds(2));
  }

 private:
  void cancel() override { context_.TryCancel(); }

  grpc::AsyncGenericService service_;
  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter call_{&context_};
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::ServerCompletionQueue> idleQueue_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

void checkIdentity(const Identity& identity) {
  const auto open = [](const std::string& text) {
    return std::shared_ptr<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                BIO_free);
  };
  if (identity.key.empty() && identity.certificate.empty()) return;
  const std::shared_ptr<X509> certificate(
      PEM_read_bio_X509(open(identity.certificate).get(), nullptr, nullptr, nullptr), X509_free);
  char noPassword = 0;
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(open(identity.key).get(), nullptr, nullptr, &noPassword),
      EVP_PKEY_free);
  if (!certificate || !key || X509_check_private_key(certificate.get(), key.get()) != 1)
    throw Error(ErrorKind::InvalidConfiguration,
                "TLS needs a certificate and its key, both as PEM and without a password");
}

std::unique_ptr<Link> connectTo(const Endpoint& server, const std::optional<std::string>& roots) {
  auto link = std::make_unique<ClientLink>(server, roots);
  link->start();
  return link;
}

Link& acceptOn(int socket, const Identity& identity) {
  static auto* const link = new WorkerLink(socket, identity);
  link->start();
  return *link;
}

}  // namespace ocelot::remote
