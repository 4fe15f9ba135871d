#pragma once

#include <list>

#include "executive/memory.h"
#include "executive/profile/tool_view.h"

namespace ocelot::executive {

class Context;

// What an instrumented kernel counts in during one launch, and the parameters that lead it there.
class Buffers {
 public:
  // Adds itself to `launch`. There is a view for each tool that the kernel has the code of.
  Buffers(Context& context, instrumentation::Measurement& measured, std::vector<ToolView>& views,
          Launch& launch);

  // Into the measurement and the views.
  void read();

 private:
  Address allocate(std::uint64_t elements);
  void pass(std::uint64_t word);
  std::vector<std::uint64_t> fetch(Address address, std::uint64_t elements) const;

  Context& context_;
  instrumentation::Measurement& measured_;
  std::vector<std::byte> parameters_;
  std::list<VariableStorage> storage_;
  Address stripes_ = 0;
  std::vector<std::pair<ToolView*, Address>> globalMems_;
};

}  // namespace ocelot::executive
