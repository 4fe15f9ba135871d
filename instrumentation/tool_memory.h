// A tool's variables and buffer inside a kernel.
#pragma once

#include "instrumentation/probes.h"
#include "ocelot/ir/builder.h"

namespace ocelot::instrumentation {

// Gives the kernel one more parameter, of 64 bits, and returns its value.
ir::Operand addParameter(ir::Builder& build);

class ToolMemory {
 public:
  // `start` writes the kernel's first instructions. A null tool has nothing.
  ToolMemory(const Probes* tool, ir::Builder& start);

  // For globalMemAddress and globalMemSize.
  ir::Operand valueOf(Query query) const {
    return query == Query::globalMemAddress ? address_ : size_;
  }
  // Makes an instruction of a section name the kernel's copies.
  void rebind(ir::Instruction& instruction) const;

 private:
  std::vector<ir::Operand> variables_;
  ir::Operand address_;
  ir::Operand size_;
};

}  // namespace ocelot::instrumentation
