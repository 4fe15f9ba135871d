// What the inserting pass has made of a kernel, and so how to read its counters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ocelot::instrumentation {

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// An instruction of the kernel or of a callee, as it was written.
struct Site {
  std::uint32_t function = 0;
  std::uint32_t basicBlock = 0;
  std::uint32_t ptxLine = 0;
  std::string_view opcode;
  std::vector<SourceLine> source;  // Its own line, then those that it was inlined into.
  std::string text;                // Only for a report that shows it.
};

// One of the launch's counters. It belongs to `extent` sites from `site` on, or to none.
struct Slot {
  std::uint32_t tool = 0;
  std::uint32_t counter = 0;
  std::uint32_t site = 0;
  std::uint32_t extent = 0;

  auto operator<=>(const Slot&) const = default;
};

// Without tallies of its own, a device gets this many copies of the slots, which spreads the
// atomics.
inline constexpr std::uint32_t kStripes = 8;

// The kernel has further parameters, of 64 bits each: the address of the stripes, if it uses
// those, and then the address and the size of globalMem for each tool that uses that.
struct Plan {
  std::vector<std::string> functions;
  std::vector<Site> sites;
  std::uint32_t basicBlocks = 0;
  std::vector<Slot> slots;
  bool usesStripes = false;

  // In slots, so that each stripe has cache lines of its own.
  std::size_t stripeLength() const { return (slots.size() / 8 + 1) * 8; }
};

}  // namespace ocelot::instrumentation
