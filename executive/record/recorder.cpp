#include "executive/record/recorder.h"

#include <fmt/format.h>

#include "executive/record/recording.h"
#include "instrumentation/selection.h"
#include "ocelot/files.h"
#include "transforms/habits.h"

namespace ocelot::record {
namespace {

using executive::Allocation;
using executive::Context;

class Recorder final : public executive::LaunchObserver {
 public:
  explicit Recorder(const Configuration& configuration)
      : configuration_(configuration),
        selection_(configuration.recordedKernels, configuration.recordedLaunches),
        directory_(std::filesystem::absolute(configuration.recordDirectory)) {
    if (std::error_code error; !create_directories(directory_, error) && error)
      throw Error(ErrorKind::System, {directory_}, "cannot make the directory: " + error.message());
  }

  // A kernel that waits for the host, or for another stream, must not hold the host up.
  bool wants(Context& context, const executive::LoadedKernel& kernel,
             const executive::Stream& stream) override {
    if (!selection_.has({kernel.name, kernel.symbol})) return false;
    const auto isPinned = [](const Allocation& each) {
      return each.isHostVisible() && each.kind != executive::MemoryKind::Managed;
    };
    if (!context.device().keepsAddresses() ||
        (stream.kind() == executive::Stream::Kind::Legacy &&
         std::ranges::none_of(context.memory().all(), isPinned)))
      return true;
    const auto [known, isNew] = mayWait_.try_emplace(kernel.symbol);
    if (isNew) known->second = transforms::Habits(kernel.module->imageOf(kernel).module).mayWait;
    if (!known->second) return true;
    executive::reportWarningOnce(fmt::format(
        "kernel '{}' is not recorded, because it may wait for the host or another stream",
        kernel.name));
    hasPassedOver_ = true;
    return false;
  }
  bool wantsInstructions() const override { return false; }

  void start(Context& context, const executive::LoadedKernel& kernel,
             const executive::Launch& launch) override {
    recording_.reset();
    if (!selection_.has({kernel.name, kernel.symbol})) return;
    number_ = launches_++;
    if (!selection_.hasLaunch(number_)) return;
    context_ = &context;
    name_ = kernel.name;
    guarded([&] { recording_ = describe(kernel, launch); });
  }

  void finish() override {
    if (!recording_) return;
    guarded([&] { save(*recording_); });
    recording_.reset();
  }

 private:
  // The program runs on, whatever becomes of its recording.
  template <class Work>
  void guarded(const Work& work) const {
    try {
      work();
    } catch (const Error& error) {
      executive::reportErrorOnce(
          fmt::format("kernel '{}' is not recorded: {}", name_, error.what()));
    }
  }

  std::string read(executive::Address address, std::uint64_t bytes) const {
    std::string content(bytes, 0);
    context_->device().copy(content.data(), reinterpret_cast<void*>(address), bytes);
    return content;
  }

  Recording describe(const executive::LoadedKernel& kernel, const executive::Launch& launch) {
    executive::Device& device = context_->device();
    if (!device.keepsAddresses())
      throw Error(ErrorKind::Unsupported,
                  "recording needs the llvm, emulated or remote device, and no checks");
    if (context_->fault() != executive::Status::Success)
      throw Error(ErrorKind::Unsupported, "an earlier kernel has failed");
    if (!hasPassedOver_) context_->scheduler().waitForDevice(context_->ordinal());
    allocations_ = context_->memory().all();
    std::erase_if(allocations_, [&](const Allocation& each) {
      const executive::Device* keeper = context_->memory().keeperOf(each.address);
      return (keeper != &device && keeper != nullptr) ||
             (keeper == nullptr && !each.isHostVisible() && !device.sharesHostMemory());
    });
    if (std::ranges::any_of(allocations_, &Allocation::isMapping))
      throw Error(ErrorKind::Unsupported, "the program has memory from cuMemMap");
    std::uint64_t total = 0;
    for (const Allocation& each : allocations_) total += each.bytes;
    if (total > kMaxMemoryBytes)
      throw Error(ErrorKind::OutOfResources,
                  fmt::format("the program has more than {} MiB of memory", kMaxMemoryBytes >> 20));

    Recording recording{
        .device = context_->deviceName(),
        .objects = kernel.module->program().objects(),
        .placement = kernel.module->placement(),
        .kernel = kernel.symbol,
        .shape = {launch.grid, launch.block, launch.dynamicSharedBytes, launch.isCooperative},
        .parameters = {reinterpret_cast<const char*>(launch.parameters.data()),
                       launch.parameters.size()},
        .stackBytes = launch.stackLimit,
        .heapBytes = context_->preferences().heapBytes};
    for (const Allocation& each : allocations_)
      recording.memory.push_back({each.address, each.kind, read(each.address, each.bytes)});
    return recording;
  }

  void save(Recording& recording) const {
    recording.hasFailed = context_->fault() != executive::Status::Success;
    for (std::size_t i = 0; !recording.hasFailed && i < allocations_.size(); ++i) {
      const std::optional<Allocation> now = context_->memory().find(allocations_[i].address);
      if (!now || now->serial != allocations_[i].serial) continue;  // The kernel has freed it.
      Piece& piece = recording.memory[i];
      if (std::string after = read(now->address, now->bytes); after != piece.before)
        piece.after = std::move(after);
    }
    // An earlier run or another process may have the name.
    const std::string bytes = encode(recording);
    const auto pathOf = [&](unsigned attempt) {
      return directory_ / fmt::format("{}{}{}{}", configuration_.recordPrefix, number_,
                                      attempt == 0 ? "" : fmt::format("-{}", attempt),
                                      configuration_.recordSuffix);
    };
    for (unsigned attempt = 0; exists(pathOf(attempt)) || !writeNewFile(pathOf(attempt), bytes);)
      ++attempt;
  }

  const Configuration& configuration_;
  const instrumentation::Selection selection_;
  const std::filesystem::path directory_;
  std::uint64_t launches_ = 0;
  std::map<std::string, bool> mayWait_;
  bool hasPassedOver_ = false;  // Such a kernel, which may still be running.

  // Of the launch under way.
  std::uint64_t number_ = 0;
  Context* context_ = nullptr;
  std::string name_;
  std::vector<Allocation> allocations_;
  std::optional<Recording> recording_;
};

}  // namespace

std::shared_ptr<executive::LaunchObserver> makeRecorder(const Configuration& configuration) {
  return std::make_shared<Recorder>(configuration);
}

}  // namespace ocelot::record
