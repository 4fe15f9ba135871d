// What the checks of all launches share, and the checks of the host's own calls.
#pragma once

#include "executive/check/allocations.h"
#include "executive/check/reporter.h"
#include "executive/check/timeline.h"
#include "executive/observer.h"

namespace ocelot::check {

// Where a kernel first came upon an uninitialized value.
struct Origin {
  std::shared_ptr<const KernelFacts> kernel;
  std::size_t op = 0;
  std::string text;  // As in "read from shared memory that was never written".
  std::optional<Region> region;
};

// Thread-safe.
class Checker final : public executive::RuntimeObserver {
 public:
  explicit Checker(const Configuration& configuration);

  Reporter& reporter() { return reporter_; }
  Allocations& allocations() { return allocations_; }
  Timeline& timeline() { return timeline_; }
  bool forgivesIrrelevantWrites() const { return forgivesIrrelevantWrites_; }

  // For Taint::origin. There is one for each operation and each line that allocates.
  std::uint32_t addOrigin(Origin origin);
  void explainOrigin(std::uint32_t number, Finding& finding);

  // Before a copy, or with `from` 0 before a fill.
  void transfer(Address to, Address from, std::uint64_t bytes);
  void hostFaulted(Address address, bool isWrite);
  void reportLeaks();

  bool hidesAddresses() const override { return seesAllKernels_; }
  void allocated(const executive::Allocation& allocation) override { allocations_.add(allocation); }
  void retired(const executive::Allocation& allocation) override {
    allocations_.retire(allocation.address);
  }
  void released(const executive::Allocation& allocation) override {
    allocations_.release(allocation.address);
  }
  void refusedFree(Address address) override;
  void refusedTransfer(Address address, std::uint64_t bytes) override;
  void submitted(const executive::Mark& operation,
                 std::span<const executive::Mark> after) override {
    timeline_.submit(operation, after);
  }
  void started(const executive::Stream& stream, std::uint64_t count) override {
    timeline_.start(stream, count);
  }
  void finished() override { timeline_.finish(); }
  void signalling() override { timeline_.noteSignal(); }
  void acquired(Address word, unsigned bytes) override;
  void awaited(const executive::Stream& stream, std::uint64_t count) override {
    timeline_.await(stream, count);
  }
  void awaited(const std::function<bool(const executive::Stream&)>& isAwaited) override {
    timeline_.await(isAwaited);
  }

 private:
  void reportHostCall(Kind kind, const HostStack& caller, std::string summary,
                      const std::optional<Region>& region);
  void findRaces(const Region& region, Address address, std::uint64_t bytes, bool isWrite);

  const bool forgivesIrrelevantWrites_;
  const bool seesAllKernels_;
  Reporter reporter_;
  Allocations allocations_;
  Timeline timeline_;

  std::mutex originsMutex_;
  std::deque<Origin> origins_;
  std::map<std::pair<const Site*, const HostStack*>, std::uint32_t> originNumbers_;
};

}  // namespace ocelot::check
