#include <fmt/format.h>

#include <algorithm>

#include "instrumentation/reports/formats.h"

namespace ocelot::instrumentation {
namespace {

constexpr std::size_t kMostRows = 10;
constexpr std::size_t kLongestName = 64;

struct Row {
  const Measurement* kernel;
  const ToolResult* result;
};

std::string nameOf(const Measurement& kernel, bool withDevice) {
  std::string name = briefNameOf(kernel.kernel);
  if (name.size() > kLongestName) name = name.substr(0, kLongestName - 3) + "...";
  return withDevice ? fmt::format("{} on {}", name, kernel.device) : name;
}

std::string tableOf(const std::vector<Row>& all, bool withDevices) {
  const std::span rows(all.data(), std::min(all.size(), kMostRows));
  std::vector<std::string_view> columns;
  for (const Row& row : rows)
    for (const Metric& metric : row.result->metrics)
      if (std::ranges::count(columns, metric.name) == 0) columns.push_back(metric.name);

  std::vector<std::string> lines(rows.size() + 1);
  for (const std::string_view column : columns) {
    std::vector<std::string> cells = {std::string(column)};
    for (const Row& row : rows) {
      const auto found = std::ranges::find(row.result->metrics, column, &Metric::name);
      cells.push_back(found != row.result->metrics.end() ? found->spelled() : "-");
    }
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < lines.size(); ++i)
      lines[i] += fmt::format("  {:>{}}", cells[i], width);
  }
  std::string text = fmt::format("ocelot: {}\n{}  kernel\n", rows[0].result->name, lines[0]);
  for (std::size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("{}  {}\n", lines[i + 1], nameOf(*rows[i].kernel, withDevices));
  if (all.size() > rows.size())
    text +=
        fmt::format("  and {} quicker kernels, which --report lists\n", all.size() - rows.size());
  return text;
}

}  // namespace

std::string tablesOf(const Summary& summary) {
  const std::vector<const Measurement*> kernels = summary.kernels();
  std::map<std::uint32_t, std::vector<Row>> byTool;
  bool withDevices = false;
  for (const Measurement* kernel : kernels) {
    withDevices |= kernel->device != kernels[0]->device;
    for (const ToolResult& result : kernel->tools) byTool[result.tool].push_back({kernel, &result});
  }
  std::string text;
  for (const auto& [tool, rows] : byTool) text += tableOf(rows, withDevices);
  return text;
}

}  // namespace ocelot::instrumentation
