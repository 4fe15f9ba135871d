#include "instrumentation/reports/heat.h"

#include <algorithm>
#include <set>

namespace ocelot::instrumentation {

Heat::Heat(const Measurement& kernel) {
  if (!kernel.plan) return;
  const Plan& plan = *kernel.plan;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::size_t>> slotsOfCounter;
  for (std::size_t i = 0; i < plan.slots.size(); ++i)
    if (plan.slots[i].extent != 0 && kernel.slots[i] != 0)
      slotsOfCounter[{plan.slots[i].tool, plan.slots[i].counter}].push_back(i);

  const Row zeros(slotsOfCounter.size());
  ofSites.assign(plan.sites.size(), zeros);
  for (const auto& [key, slots] : slotsOfCounter) {
    const ToolResult& tool = *std::ranges::find(kernel.tools, key.first, &ToolResult::tool);
    const Counter& counter = tool.specification->counters[key.second];
    const std::size_t column = columns.size();
    columns.push_back({tool.name, counter.name});
    for (const std::size_t index : slots) {
      const Slot& slot = plan.slots[index];
      const double share =
          static_cast<double>(kernel.slots[index]) / (counter.isPerSite ? 1 : slot.extent);
      std::set<SourceLine> seen;
      for (std::uint32_t site = slot.site; site < slot.site + slot.extent; ++site) {
        ofSites[site][column] += share;
        if (!counter.isPerSite) seen.clear();
        for (const SourceLine& line : plan.sites[site].source)
          if (seen.insert(line).second)
            ofLines.try_emplace(line, zeros).first->second[column] += share;
      }
    }
  }
}

}  // namespace ocelot::instrumentation
