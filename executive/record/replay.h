#pragma once

#include "executive/record/recording.h"

namespace ocelot::record {

struct Difference {
  executive::Address address = 0;  // Of the piece, as it was recorded.
  std::uint64_t bytes = 0;
  std::string variable;  // That holds the first byte which differs, if one does.
  std::uint64_t count = 0;
  std::uint64_t offset = 0;  // Of the first 32-bit word that differs.
  std::uint32_t recorded = 0;
  std::uint32_t found = 0;
};

struct Outcome {
  std::string device;
  bool hasFailed = false;
  std::vector<Difference> differences;  // None if either run has failed.
};

// Runs the launch on the first device of the process's runtime, which nothing may have opened.
Outcome replay(Recording recording);

}  // namespace ocelot::record
