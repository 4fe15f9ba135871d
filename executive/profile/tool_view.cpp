#include "executive/profile/tool_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "executive/reports.h"

namespace ocelot::executive {
namespace {

using instrumentation::Counter;
using instrumentation::Metric;

constexpr double kMostUndeclaredElements = 1 << 24;
constexpr double kMostElements = 1ULL << 40;

}  // namespace

ToolView::ToolView(ProfiledLaunch& shared, const instrumentation::LoadedTool& loaded,
                   std::uint32_t number)
    : result{number, loaded.name, loaded.probes ? &loaded.probes->specification() : nullptr},
      shared_(shared),
      loaded_(loaded) {}

std::uint64_t ToolView::sumOf(std::size_t counter) const {
  const instrumentation::Measurement& measured = shared_.measured;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < measured.slots.size(); ++i)
    if (measured.plan->slots[i].tool == result.tool && measured.plan->slots[i].counter == counter)
      sum += measured.slots[i];
  return sum;
}

std::uint64_t ToolView::counter(const std::string& name) const {
  std::span<const Counter> counters;
  if (result.specification != nullptr) counters = result.specification->counters;
  const auto found = std::ranges::find(counters, name, &Counter::name);
  if (found == counters.end())
    throw std::invalid_argument(fmt::format("its specification has no counter '{}'", name));
  return sumOf(found - counters.begin());
}

void ToolView::reportCount(const std::string& name, std::uint64_t value) {
  result.add({.name = name, .count = value});
}

void ToolView::reportReal(const std::string& name, double value) {
  result.add({.name = name, .kind = Metric::Kind::Real, .real = value});
}

// In floating point, since a grid may be too large for the products.
std::uint64_t ToolView::globalMemSize() const {
  if (!takesPart_) return 0;
  if (chosenSize_) return std::min(static_cast<double>(*chosenSize_), kMostElements);
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  const std::uint64_t threads = shared_.launch.block.volume();
  const double blocks = real(shared_.launch.grid.volume());
  if (const auto& size = result.specification->globalMem)
    return std::min(real(size->perLaunch) +
                        blocks * real(size->perBlock + size->perThread * threads +
                                      size->perWarp * ((threads + kWarpSize - 1) / kWarpSize)),
                    kMostElements);
  // Enough for a counter for each basic block in each thread, and some more.
  const double basicBlocks = shared_.measured.plan->basicBlocks;
  return std::min((basicBlocks + 4) * (blocks * real(threads) + basicBlocks),
                  kMostUndeclaredElements);
}

void ToolView::begin() {
  takesPart_ = callTool(loaded_, [&](lynx::Tool& tool) { return tool.begin(*this); });
}

void ToolView::reportDeclared() {
  const instrumentation::Specification& specification = *result.specification;
  const std::size_t stray = specification.counters.size() - 1;
  for (std::size_t i = 0; i < specification.counters.size(); ++i)
    if (i != stray || sumOf(i) != 0) reportCount(specification.counters[i].name, sumOf(i));
  for (const auto& [name, numerator, denominator, scale] : specification.ratios)
    result.add(
        {.name = name,
         .kind = Metric::Kind::Ratio,
         .real = static_cast<double>(sumOf(numerator)),
         .denominator = static_cast<double>(sumOf(denominator)) * static_cast<double>(scale)});
  if (loaded_.probes->usesGlobalMem())
    reportCount("globalMem_sum", std::reduce(result.globalMem.begin(), result.globalMem.end()));
  if (sumOf(stray) != 0)
    reportWarningOnce(fmt::format(
        "the tool '{}' used an index beyond the end of globalMem or sharedMem, so its results lack "
        "something. Declare the size with GLOBAL_MEM or SHARED_MEM",
        result.name));
}

void ToolView::end() {
  if (loaded_.probes) reportDeclared();
  callTool(loaded_, [&](lynx::Tool& tool) { tool.end(*this); });
  // Where nobody chose the size, most of it is unused.
  if (loaded_.probes && !chosenSize_ && !result.specification->globalMem)
    while (!result.globalMem.empty() && result.globalMem.back() == 0) result.globalMem.pop_back();
}

}  // namespace ocelot::executive
