// What the translation made of a kernel, and why, for `ocelot analyze`. The translator itself
// supplies the remarks, so they cannot drift from the code.
#pragma once

#include <map>
#include <set>
#include <string>

#include "translator/llvm/gang.h"

namespace ocelot::translator {

class Explanation {
 public:
  explicit Explanation(const ir::Module& module) : module_(module) {}

  void beginSubkernel(const transforms::Subkernel& subkernel, bool isSerial, unsigned lanes);
  void remark(const ir::Instruction& access, const std::string& text);
  // Adds why the address has no shape, or which one it has.
  void remarkScattered(const Gang& gang, const ir::Instruction& access, const std::string& how);

  std::string finish();

 private:
  std::string causeOf(const Gang& gang, const ir::Operand& address) const;
  void endSubkernel();

  const ir::Module& module_;
  std::string text_;
  // By PTX line. The copies of one access mostly agree.
  std::map<std::uint32_t, std::set<std::string>> remarks_;
};

}  // namespace ocelot::translator
