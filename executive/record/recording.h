// One launch, with all that it takes to run it again, and its file. docs/replay.md has the format.
#pragma once

#include "executive/launch.h"

namespace ocelot::record {

inline constexpr std::uint64_t kMaxMemoryBytes = std::uint64_t{1} << 30;

struct Piece {
  executive::Address address = 0;
  executive::MemoryKind kind = executive::MemoryKind::Device;
  std::string before;
  std::string after;  // Empty if it is the same.
};

struct Recording {
  std::string device;
  std::vector<ptx::Source> objects;
  executive::Placement placement;
  std::string kernel;
  executive::LaunchShape shape;
  std::string parameters;
  std::uint64_t stackBytes = 0;
  std::uint64_t heapBytes = 0;
  bool hasFailed = false;
  std::vector<Piece> memory;  // By address.
};

std::string encode(const Recording& recording);
// Throws an Error that names the file.
Recording decode(std::string_view bytes, const std::string& file);

}  // namespace ocelot::record
