#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "instrumentation/reports/formats.h"
#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kMicroseconds = 1e6;

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json sitesOf(const Measurement& launch, const ToolResult& result) {
  std::map<std::uint32_t, Json> sites;
  for (std::size_t i = 0; i < launch.slots.size(); ++i) {
    const Slot& slot = launch.plan->slots[i];
    if (slot.tool != result.tool || slot.extent == 0) continue;
    const Counter& counter = result.specification->counters[slot.counter];
    if (!counter.isPerSite) continue;
    const Site& site = launch.plan->sites[slot.site];
    Json& entry = sites[slot.site];
    entry["function"] = demangle(launch.plan->functions[site.function]);
    entry["basic_block"] = site.basicBlock;
    entry["ptx_line"] = site.ptxLine;
    if (!site.source.empty()) {
      entry["file"] = site.source[0].file;
      entry["line"] = site.source[0].line;
    }
    Json& counts = entry["counts"];
    counts[counter.name] =
        launch.slots[i] + (counts.is_null() ? 0 : counts.value(counter.name, 0UL));
  }
  Json list = Json::array();
  for (auto& [site, entry] : sites) list.push_back(std::move(entry));
  return list;
}

Json resultsOf(const Measurement& launch, const ToolResult& result) {
  Json all = Json::object();
  for (const Metric& metric : result.metrics)
    all[metric.name] =
        metric.kind == Metric::Kind::Count ? Json(metric.count) : Json(metric.value());
  if (Json sites = sitesOf(launch, result); !sites.empty()) all["sites"] = std::move(sites);
  if (!result.globalMem.empty()) all["globalMem"] = result.globalMem;
  return all;
}

}  // namespace

const FileLayout kJsonLayout = {"{\"launches\": [\n", ",\n", "\n]}\n"};
const FileLayout kTimelineLayout = {"{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n", ",\n",
                                    "\n]}\n"};

std::string jsonOf(const Measurement& launch, std::uint64_t number, lynx::Extent grid,
                   lynx::Extent block) {
  Json tools = Json::object();
  for (const ToolResult& result : launch.tools) tools[result.name] = resultsOf(launch, result);
  return dump({{"kernel", launch.kernel.name},
               {"symbol", launch.kernel.symbol},
               {"device", launch.device},
               {"process", getpid()},
               {"number", number},
               {"grid", {grid.x, grid.y, grid.z}},
               {"block", {block.x, block.y, block.z}},
               {"tools", std::move(tools)}});
}

std::string timelineEventOf(const Span& span, bool namesTrack) {
  const auto nameTrack = [&](const char* kind, const std::string& name) {
    return dump({{"ph", "M"},
                 {"name", kind},
                 {"pid", getpid()},
                 {"tid", span.stream},
                 {"args", {{"name", name}}}}) +
           ",\n";
  };
  Json details = {{"device", span.device}};
  for (const auto& [key, value] : span.details) details[std::string(key)] = value;
  std::string event = dump({{"ph", "X"},
                            {"cat", span.category},
                            {"name", span.name},
                            {"pid", getpid()},
                            {"tid", span.stream},
                            {"ts", span.start * kMicroseconds},
                            {"dur", span.seconds * kMicroseconds},
                            {"args", std::move(details)}});
  if (!namesTrack) return event;
  return nameTrack("process_name", program_invocation_short_name) +
         nameTrack("thread_name", fmt::format("stream {} on {}", span.stream, span.device)) + event;
}

}  // namespace ocelot::instrumentation
