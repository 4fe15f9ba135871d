// Results as text.
#pragma once

#include "instrumentation/reports/growing_file.h"
#include "instrumentation/reports/results.h"

namespace ocelot::instrumentation {

// For a terminal: a table for each tool, of the slowest kernels.
std::string tablesOf(const Summary& summary);

// The rest are entries for files of these layouts.
extern const FileLayout kJsonLayout;
extern const FileLayout kTimelineLayout;
const FileLayout& pageLayout();

std::string jsonOf(const Measurement& launch, std::uint64_t number, lynx::Extent grid,
                   lynx::Extent block);

struct Span {
  std::string_view category;
  std::string name;
  std::string_view device;
  std::uint64_t stream = 0;
  double start = 0;  // In seconds, on a clock that processes share.
  double seconds = 0;
  std::vector<std::pair<std::string_view, std::string>> details;
};

// With `namesTrack`, it also says what its stream and its process are called.
std::string timelineEventOf(const Span& span, bool namesTrack);

std::string pageSectionOf(const Summary& summary);

}  // namespace ocelot::instrumentation
