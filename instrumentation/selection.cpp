#include "instrumentation/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {

Selection::Selection(const Words& kernels, const Words& launches) {
  for (const std::string& pattern : kernels) patterns_.push_back('*' + pattern + '*');
  for (const std::string_view range : launches) {
    auto& [first, last] = ranges_.emplace_back();
    std::from_chars_result read = std::from_chars(range.begin(), range.end(), first);
    const std::string_view rest(read.ptr, range.end());
    last = rest == "-" ? UINT64_MAX : first;
    if (read.ec == std::errc() && rest.size() > 1 && rest[0] == '-')
      read = std::from_chars(rest.begin() + 1, rest.end(), last);
    if (read.ec != std::errc() || (read.ptr != range.end() && rest != "-") || last < first)
      throw Error(ErrorKind::InvalidConfiguration,
                  fmt::format("'{}' names no launches. Write 3, 5-9 or 100-", range));
  }
}

bool Selection::has(const lynx::Kernel& kernel) const {
  return patterns_.empty() || std::ranges::any_of(patterns_, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), kernel.name.c_str(), 0) == 0 ||
                  pattern == '*' + kernel.symbol + '*';
         });
}

bool Selection::hasLaunch(std::uint64_t number) const {
  return ranges_.empty() || std::ranges::any_of(ranges_, [&](const auto& range) {
           return range.first <= number && number <= range.second;
         });
}

}  // namespace ocelot::instrumentation
