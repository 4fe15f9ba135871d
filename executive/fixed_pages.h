// Memory at the addresses that another process has chosen, for a worker or a replay.
#pragma once

#include <map>

#include "executive/device.h"

namespace ocelot::executive {

// Ranges may share a page. Not thread-safe.
class FixedPages {
 public:
  FixedPages() = default;
  FixedPages(const FixedPages&) = delete;
  ~FixedPages();

  // Returns false, and changes nothing, if this process has something else there.
  bool add(Address address, std::uint64_t bytes);
  void remove(Address address, std::uint64_t bytes);

 private:
  std::map<Address, unsigned> users_;  // Of each page.
};

}  // namespace ocelot::executive
