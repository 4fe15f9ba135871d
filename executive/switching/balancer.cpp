#include "executive/switching/balancer.h"

#include <algorithm>

namespace ocelot::executive {
namespace {

constexpr double kLeastStaySeconds = 0.5;
constexpr double kStayPerLoss = 20;
constexpr double kTrialSeconds = 0.1;
constexpr double kClearGain = 0.8;
constexpr double kWeightOfLatest = 0.25;
constexpr std::size_t kMaxKeys = 4096;

}  // namespace

void Balancer::launched(const Key& key, double seconds) {
  elapsed_ += seconds;
  if (wanted_ == home_) {
    if (atHome_.size() == kMaxKeys) atHome_.clear();
    double& recent = atHome_.try_emplace(key, seconds).first->second;
    recent += kWeightOfLatest * (seconds - recent);
    if (elapsed_ < std::max(kLeastStaySeconds, kStayPerLoss * lost_)) return;
    do tried_ = (tried_ + 1) % devices_;
    while (tried_ == home_ && devices_ > 1);
    wanted_ = tried_;
    elapsed_ = lost_ = compared_ = expected_ = 0;
    return;
  }
  if (const auto known = atHome_.find(key); known != atHome_.end()) {
    compared_ += seconds;
    expected_ += known->second;
  }
  if (elapsed_ < kTrialSeconds) return;
  const bool isBetter = compared_ < kClearGain * expected_;
  if (!isBetter) lost_ += std::max(0.0, elapsed_ - expected_);
  settleOn(isBetter ? wanted_ : home_);
}

void Balancer::staysOn(std::size_t device) {
  lost_ += kTrialSeconds;
  settleOn(device);
}

void Balancer::settleOn(std::size_t device) {
  if (device != home_) atHome_.clear();
  home_ = wanted_ = device;
  elapsed_ = 0;
}

}  // namespace ocelot::executive
