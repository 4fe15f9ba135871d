// Takes results to standard error and to the files that the configuration names.
#pragma once

#include <optional>
#include <set>

#include "instrumentation/reports/formats.h"
#include "ocelot/config/configuration.h"

namespace ocelot::instrumentation {

// Not thread-safe.
class Reporter {
 public:
  // Empties the files, unless a parent process has, whose reports this one then adds to. Throws an
  // Error for one that cannot be written.
  explicit Reporter(const Configuration& configuration);
  // For the start of a new run, whatever a parent has done.
  static void forgetParent();

  bool showsSites() const { return !pages_.empty(); }
  bool hasTimeline() const { return timeline_.has_value(); }

  void add(const Measurement& launch, std::uint64_t number, lynx::Extent grid, lynx::Extent block);
  void add(const Span& span);
  // Reports the sums of the launches since the last call.
  void summarize();

 private:
  std::vector<GrowingFile> lists_;
  std::vector<GrowingFile> pages_;
  std::optional<GrowingFile> timeline_;
  std::set<std::uint64_t> recentStreams_;
  Summary summary_;
};

}  // namespace ocelot::instrumentation
