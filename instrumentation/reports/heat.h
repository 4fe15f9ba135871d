// A kernel's counters, by instruction and by source line.
#pragma once

#include "instrumentation/reports/results.h"

namespace ocelot::instrumentation {

// What a counter has for a basic block is shared among its instructions, unless it is a
// SITE_COUNTER, where each shows all of it. A source line has what was inlined into it too.
struct Heat {
  explicit Heat(const Measurement& kernel);

  struct Column {
    std::string_view tool;
    std::string_view counter;
  };
  using Row = std::vector<double>;  // For each column.

  std::vector<Column> columns;
  std::vector<Row> ofSites;
  std::map<SourceLine, Row> ofLines;
};

}  // namespace ocelot::instrumentation
