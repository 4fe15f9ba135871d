#include "instrumentation/reports/reporter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {
namespace {

// The files that a parent has started, each between line ends.
constexpr const char* kStartedVariable = "OCELOT_REPORTS_STARTED";
constexpr std::size_t kMostRecentStreams = 1024;

}  // namespace

Reporter::Reporter(const Configuration& configuration) {
  std::vector<std::string> paths = configuration.reports;
  for (const std::string& path : paths)
    if (!path.ends_with(".json") && !path.ends_with(".html"))
      throw Error(ErrorKind::InvalidConfiguration, {path}, "a report must end in .json or .html");
  if (!configuration.timeline.empty()) paths.push_back(configuration.timeline);
  for (std::string& path : paths) path = std::filesystem::absolute(path).lexically_normal();
  for (const std::string& path : paths)
    if (std::ranges::count(paths, path) > 1)
      throw Error(ErrorKind::InvalidConfiguration, {path}, "two reports cannot share a file");

  const char* inherited = std::getenv(kStartedVariable);
  std::string started = inherited != nullptr ? inherited : "";
  const std::size_t lengthBefore = started.size();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string entry = '\n' + paths[i] + '\n';
    const bool startsAnew = started.find(entry) == std::string::npos;
    if (startsAnew) started += entry;
    if (i == configuration.reports.size())
      timeline_.emplace(paths[i], kTimelineLayout, startsAnew);
    else if (paths[i].ends_with(".json"))
      lists_.emplace_back(paths[i], kJsonLayout, startsAnew);
    else
      pages_.emplace_back(paths[i], pageLayout(), startsAnew);
  }
  if (started.size() != lengthBefore) setenv(kStartedVariable, started.c_str(), 1);
}

void Reporter::forgetParent() { unsetenv(kStartedVariable); }

void Reporter::add(const Measurement& launch, std::uint64_t number, lynx::Extent grid,
                   lynx::Extent block) {
  summary_.add(launch);
  for (GrowingFile& list : lists_) list.add(jsonOf(launch, number, grid, block));
}

void Reporter::add(const Span& span) {
  if (!timeline_) return;
  if (recentStreams_.size() == kMostRecentStreams) recentStreams_.clear();
  timeline_->add(timelineEventOf(span, recentStreams_.insert(span.stream).second));
}

void Reporter::summarize() {
  const Summary summary = std::exchange(summary_, {});
  if (summary.isEmpty()) return;
  std::fflush(stdout);
  std::fputs(tablesOf(summary).c_str(), stderr);
  for (GrowingFile& page : pages_) page.add(pageSectionOf(summary));
}

}  // namespace ocelot::instrumentation
