#include "instrumentation/reports/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ocelot::instrumentation {

double Metric::value() const {
  if (kind == Kind::Count) return static_cast<double>(count);
  return kind == Kind::Real ? real : denominator != 0 ? real / denominator : NAN;
}

std::string Metric::spelled() const {
  if (kind == Kind::Count) return std::to_string(count);
  if (std::isnan(value())) return "-";
  return kind == Kind::Ratio ? fmt::format("{:.3f}", value()) : fmt::format("{:.6g}", value());
}

void ToolResult::add(const Metric& metric) {
  const auto found = std::ranges::find(metrics, metric.name, &Metric::name);
  if (found == metrics.end()) return metrics.push_back(metric);
  found->count += metric.count;
  found->real += metric.real;
  found->denominator += metric.denominator;
}

std::string briefNameOf(const lynx::Kernel& kernel) {
  constexpr std::size_t kShortName = 64;
  if (kernel.name.size() <= kShortName) return kernel.name;
  std::string brief;
  for (const char letter : kernel.name) {
    brief += letter;
    if (brief.ends_with("::") && !brief.ends_with(">::") && !brief.ends_with(")::"))
      brief.erase(brief.find_last_of(" (<,*&") + 1);
  }
  return brief.starts_with("void ") ? brief.substr(brief.find(' ') + 1) : brief;
}

void Summary::add(const Measurement& launch) {
  const Key key(launch.kernel.symbol, launch.device, launch.plan ? launch.plan->sites.size() : 0,
                launch.slots.size());
  const auto [entry, isNew] = kernels_.try_emplace(key);
  Measurement& total = entry->second;
  if (isNew)
    total = {launch.kernel,
             launch.device,
             0,
             0,
             launch.plan,
             std::vector<std::uint64_t>(launch.slots.size())};
  ++total.launches;
  total.seconds += launch.seconds;
  std::ranges::transform(total.slots, launch.slots, total.slots.begin(), std::plus());
  for (const ToolResult& result : launch.tools) {
    auto sum = std::ranges::lower_bound(total.tools, result.tool, {}, &ToolResult::tool);
    if (sum == total.tools.end() || sum->tool != result.tool)
      sum = total.tools.insert(sum, {result.tool, result.name, result.specification});
    sum->add({.name = "launches", .count = 1});
    for (const Metric& metric : result.metrics) sum->add(metric);
  }
}

std::vector<const Measurement*> Summary::kernels() const {
  std::vector<const Measurement*> sorted;
  sorted.reserve(kernels_.size());
  for (const auto& [key, total] : kernels_) sorted.push_back(&total);
  std::ranges::sort(sorted, std::greater(), &Measurement::seconds);
  return sorted;
}

}  // namespace ocelot::instrumentation
