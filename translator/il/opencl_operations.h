// Each operation of the IL as a statement of OpenCL C. Integers are kept unsigned, so that nothing
// overflows, and what C leaves undefined goes through a function of the prelude.
#pragma once

#include <set>
#include <string>

#include "translator/il/il.h"

namespace ocelot::il {

std::string typeInC(ir::Type type);
// Of a variable: never signed.
std::string storageInC(ir::Type type);

class OperationPrinter {
 public:
  // What the operations so far need before them.
  struct Uses {
    std::set<std::string> accessedTypes;
    bool integers = false;
    bool floats = false;
    bool atomics = false;
  };

  explicit OperationPrinter(const Kernel& kernel) : kernel_(kernel) {}

  std::string print(const ir::Instruction& operation);
  const Uses& uses() const { return uses_; }

 private:
  std::string read(const ir::Operand& operand, ir::Type type) const;
  // For what may become an integer minimum or maximum. See `opaque` in prelude/core.cl.
  std::string readOpaquely(const ir::Operand& operand, ir::Type type) const;
  std::string assign(const ir::Operand& result, ir::Type type, const std::string& value) const;

  std::string integerValue(const ir::Instruction& operation);
  std::string shiftValue(const ir::Instruction& shift) const;
  std::string floatValue(const ir::Instruction& operation);
  std::string comparisonValue(const ir::Instruction& setp) const;
  std::string conversionValue(const ir::Instruction& cvt);
  std::string place(const ir::Instruction& access, const std::string& type, bool isVolatile);
  std::string loadOrStore(const ir::Instruction& access);
  std::string atomic(const ir::Instruction& atom);
  std::string fenced(const ir::Instruction& access, std::string statement);
  std::string call(const ir::Instruction& call) const;

  const Kernel& kernel_;
  Uses uses_;
};

}  // namespace ocelot::il
