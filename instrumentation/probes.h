// A specification's sections as IR.
#pragma once

#include <optional>

#include "instrumentation/specification/language.h"
#include "ocelot/ir/module.h"

namespace ocelot::instrumentation {

class Probes {
 public:
  // Throws an Error for a section that calls an unknown function, or asks what its place cannot
  // tell.
  Probes(Specification specification, const std::string& ptx);

  const Specification& specification() const { return specification_; }
  // Its variables are in `.local`, one for each thread, and in `.shared`.
  const ir::Module& module() const { return module_; }
  // Core code in SSA form. A tally has the number of the specification's counter, and what calls
  // remain are queries.
  const ir::Function& section(std::size_t number) const { return sections_[number]; }
  std::optional<Query> queryOf(const ir::Instruction& instruction) const;
  bool usesGlobalMem() const { return usesGlobalMem_; }

 private:
  void makeVariablesPrivate();
  ir::Function prepare(std::size_t number);
  void bind(ir::Instruction& call, const Section& section);

  const Specification specification_;
  ir::Module module_;
  std::vector<ir::Function> sections_;
  bool usesGlobalMem_ = false;
};

}  // namespace ocelot::instrumentation
