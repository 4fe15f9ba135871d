// The words of Lynx's language, and what a specification says apart from its C.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ocelot::instrumentation {

enum class Placement { KernelEntry, KernelExit, BlockEntry, BlockExit, Instruction };

// X(name, label, kind). Filters of one kind are alternatives.
// clang-format off
#define OCELOT_FILTERS(X)                                                                          \
  X(Read, "MEM_READ", Class) X(Write, "MEM_WRITE", Class) X(Branch, "BRANCH", Class)               \
  X(Call, "CALL", Class) X(Barrier, "BARRIER", Class) X(Atomic, "ATOMIC", Class)                   \
  X(Predicated, "PREDICATED", Class) X(Arithmetic, "ARITHMETIC", Class)                            \
  X(FloatInstruction, "FLOATING_POINT_INSTRUCTION", Class)                                         \
  X(TextureInstruction, "TEXTURE_INSTRUCTION", Class)                                              \
  X(ConditionalBranch, "CONDITIONAL_BRANCH", Class) X(BlockBarrier, "BLOCK_BARRIER", Class)        \
  X(AsyncCopy, "ASYNC_COPY", Class)                                                                \
  X(Global, "GLOBAL", Space) X(Local, "LOCAL", Space) X(Shared, "SHARED", Space)                   \
  X(Const, "CONST", Space) X(Param, "PARAM", Space) X(Texture, "TEXTURE", Space)                   \
  X(Generic, "GENERIC", Space)                                                                     \
  X(Integer, "INTEGER", Type) X(FloatingPoint, "FLOATING_POINT", Type)

// X(name): a built-in whose value the inserting pass gives. The prelude makes the others from them.
#define OCELOT_QUERIES(X)                                                                          \
  X(basicBlockId) X(basicBlockCount) X(basicBlockInstructionCount)                                 \
  X(basicBlockMemoryInstructionCount) X(basicBlockGlobalMemoryInstructionCount)                    \
  X(basicBlockExecutedInstructionCount) X(basicBlockPredicatedInstructionCount)                    \
  X(instructionId) X(instructionCount) X(ptxLine) X(sourceLine)                                    \
  X(activeMask) X(getPredicateValue) X(divergentWarp)                                              \
  X(accessAddress) X(accessBytes) X(accessesGlobal) X(accessesShared)                              \
  X(globalMemAddress) X(globalMemSize)
// clang-format on

enum class FilterKind { Class, Space, Type };

enum class Filter {
#define OCELOT_FILTER_NAME(name, ...) name,
  OCELOT_FILTERS(OCELOT_FILTER_NAME)
#undef OCELOT_FILTER_NAME
};

enum class Query {
#define OCELOT_QUERY_NAME(name) name,
  OCELOT_QUERIES(OCELOT_QUERY_NAME)
#undef OCELOT_QUERY_NAME
};

struct FilterLabel {
  std::string_view label;
  FilterKind kind;
};

// Each in the order of its enumeration.
std::span<const std::string_view> placementLabels();
std::span<const FilterLabel> filterLabels();
std::span<const std::string_view> queryNames();

// What the C calls things. A section's number, a query or a counter follows.
inline constexpr std::string_view kSectionPrefix = "__lynx_section";
inline constexpr std::string_view kQueryPrefix = "__lynx_";
inline constexpr std::string_view kTallyPrefixes[] = {"count__", "countWarp__", "countDistinct__"};
// Every specification has this counter, last, for the indices that lay outside a buffer.
inline constexpr std::string_view kStrayIndices = "stray_indices";

struct Section {
  Placement placement = Placement::KernelEntry;
  std::vector<Filter> filters;
  std::uint32_t line = 0;
};

struct Counter {
  std::string name;
  bool isPerSite = false;  // Reported for each place in the kernel, as well as in total.
};

struct Ratio {
  std::string name;
  std::size_t numerator = 0;  // These two are counters.
  std::size_t denominator = 0;
  std::uint64_t scale = 1;  // Of the denominator.
};

struct BufferSize {
  std::uint64_t perLaunch = 0;
  std::uint64_t perBlock = 0;
  std::uint64_t perWarp = 0;
  std::uint64_t perThread = 0;
};

struct Specification {
  std::string file;
  std::vector<Section> sections;  // The first has the statements before any label.
  std::vector<Filter> commonFilters;
  std::vector<Counter> counters;
  std::vector<Ratio> ratios;
  std::optional<BufferSize> globalMem;
  std::uint64_t sharedMem = 1024;
  std::string code;  // Plain C, with a function for each section.
};

}  // namespace ocelot::instrumentation
