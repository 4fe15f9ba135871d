#include "instrumentation/specification/language.h"

namespace ocelot::instrumentation {
namespace {

constexpr std::string_view kPlacements[] = {"ON_KERNEL_ENTRY", "ON_KERNEL_EXIT",
                                            "ON_BASIC_BLOCK_ENTRY", "ON_BASIC_BLOCK_EXIT",
                                            "ON_INSTRUCTION"};

#define OCELOT_FILTER_LABEL(name, label, kind) {label, FilterKind::kind},
constexpr FilterLabel kFilters[] = {OCELOT_FILTERS(OCELOT_FILTER_LABEL)};

#define OCELOT_QUERY_SPELLING(name) #name,
constexpr std::string_view kQueries[] = {OCELOT_QUERIES(OCELOT_QUERY_SPELLING)};

}  // namespace

std::span<const std::string_view> placementLabels() { return kPlacements; }
std::span<const FilterLabel> filterLabels() { return kFilters; }
std::span<const std::string_view> queryNames() { return kQueries; }

}  // namespace ocelot::instrumentation
