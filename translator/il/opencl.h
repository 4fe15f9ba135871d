// The IL as a program in OpenCL C 1.2.
#pragma once

#include <string>

#include "translator/il/il.h"

namespace ocelot::il {

// Every kernel takes these, and then its own Arguments:
//   global uchar* memory, ulong origin     A byte of device memory, and its address.
//   global uint* reports                   See below.
//   local shared, local seats              The second has kSeatBytes for each thread that
//   exchanges. uint dynamic_smem_size, ulong gridid
inline constexpr unsigned kMemoryArgument = 0;
inline constexpr unsigned kOriginArgument = 1;
inline constexpr unsigned kReportsArgument = 2;

inline constexpr std::uint32_t kSeatBytes = 16;
// The further local memory of a kernel that runs in rounds, at most.
inline constexpr std::uint32_t kTableBytes = 1280;

// What a kernel leaves for the host, as in prelude/reports.cl. Records follow it.
struct Reports {
  Failure failure = Failure::None;
  std::uint32_t line = 0;
  std::uint32_t startedBlocks = 0;
  std::uint32_t capacity = 0;  // In bytes, for the records.
  std::uint32_t used = 0;
  std::uint32_t lost = 0;
  std::uint32_t patience = UINT32_MAX;  // The most rounds in a row in which a block only waits.
  std::uint32_t padding = 0;
};

// Offsets into the record take the place of addresses. After it come the arguments of a printf, or
// those of __assertfail and then the block and the thread, as 64-bit words.
struct Record {
  std::uint32_t size = 0;    // 0 where no more records fit.
  std::uint32_t format = 0;  // 0 for an assertion.
};

// Define it where the build has -cl-fp32-correctly-rounded-divide-sqrt. Otherwise f32 divisions and
// roots go through f64.
inline constexpr std::string_view kRoundedDivisionMacro = "OCELOT_ROUNDED_DIVISION";

std::string entryNameOf(const Kernel& kernel);

// For blocks of that shape, or for any if its extents are 0.
std::string printOpenCl(const Kernel& kernel, Dim3 block);

}  // namespace ocelot::il
