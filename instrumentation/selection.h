// Which kernels and launches the user wants measured, checked or recorded.
#pragma once

#include "instrumentation/lynx.h"
#include "ocelot/config/configuration.h"

namespace ocelot::instrumentation {

class Selection {
 public:
  // Throws an Error for a bad range.
  explicit Selection(const Words& kernels, const Words& launches = {});

  bool has(const lynx::Kernel& kernel) const;
  bool hasLaunch(std::uint64_t number) const;

 private:
  std::vector<std::string> patterns_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges_;  // Both ends count.
};

}  // namespace ocelot::instrumentation
