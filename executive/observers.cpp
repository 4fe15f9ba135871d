#include "executive/observers.h"

#include <fmt/format.h>

#include "executive/context.h"

namespace ocelot::executive {
namespace {

struct Broadcast final : Tracer {
  void begin(const TracedLaunch& launch) override {
    hasBegun = true;
    for (const auto& observer : observers) observer->begin(launch);
  }
  void before(const WarpEvent& event) override {
    for (const auto& observer : observers) observer->before(event);
  }
  void after(const WarpEvent& event) override {
    for (const auto& observer : observers) observer->after(event);
  }
  void fault(const TracedBlock& block, std::uint32_t thread, const std::string& what) override {
    for (const auto& observer : observers) observer->fault(block, thread, what);
  }
  void end() override {
    for (const auto& observer : observers) observer->end();
  }

  std::vector<std::shared_ptr<LaunchObserver>> observers;
  bool hasBegun = false;
};

}  // namespace

void Observers::add(std::shared_ptr<LaunchObserver> observer, Term term) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({std::move(observer), term});
  isEmpty_ = false;
}

void Observers::clear() { dropUpTo(Term::UntilCleared); }

void Observers::dropUpTo(Term longest) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.term <= longest; });
  isEmpty_ = entries_.empty();
}

bool Observers::want(Context& context, const LoadedKernel& kernel, const Stream& stream) {
  if (isEmpty()) return false;
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.observer->wants(context, kernel, stream); });
}

void Observers::observe(Context& context, const LoadedKernel& kernel, const Launch& launch,
                        const std::function<void(Tracer*)>& run) {
  const std::lock_guard lock(mutex_);
  Broadcast all;
  for (const Entry& entry : entries_) all.observers.push_back(entry.observer);
  dropUpTo(Term::NextLaunch);

  for (const auto& observer : all.observers) observer->start(context, kernel, launch);
  const bool traces = std::ranges::any_of(all.observers, &LaunchObserver::wantsInstructions);
  run(traces ? &all : nullptr);
  if (traces && !all.hasBegun && context.fault() == Status::Success)
    reportWarningOnce(
        fmt::format("trace generators get no instruction events on the '{}' device, only "
                    "initialize and finish. Run with --device emulated",
                    context.deviceName()));
  for (const auto& observer : all.observers) observer->finish();
}

}  // namespace ocelot::executive
