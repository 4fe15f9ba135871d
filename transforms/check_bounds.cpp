#include "transforms/check_bounds.h"

#include "transforms/rewrite.h"

namespace ocelot::transforms {

using ir::Mod;
using ir::Opcode;
using ir::Type;

void checkBounds(ir::Module& module, ir::Function& function) {
  const ir::Operand checker = ir::callee(module.functions.size());
  rewriteInstructions(function, [&](ir::Builder& build, const ir::Instruction& access) {
    const Mod space = access.space();
    if (access.opcode != Opcode::Ld && access.opcode != Opcode::St && access.opcode != Opcode::Atom)
      return true;
    if (space != Mod::Global && space != Mod::Shared && space != Mod::Local) return true;

    ir::Operand base = access.sources[0];
    if (base.isRegister() && ir::widthOf(function.typeOf(base)) == 32)
      base = build.convert(Type::S64, Type::S32, base);
    const ir::Operand address =
        build.add(Type::U64, build.emit(Opcode::Mov, Type::U64, {base}), access.sources[1]);
    const unsigned count = access.modifiers.vectorLength();
    build.append(
        {.opcode = Opcode::Call,
         .sources = {checker, ir::imm(static_cast<std::uint64_t>(space)), address,
                     ir::imm(count * ir::sizeOf(access.type())), ir::imm(access.origin.line)}});
    return true;
  });

  ir::Function declaration{.name = std::string(kCheckAccess), .linkage = ir::Linkage::Extern};
  for (const Type type : {Type::B32, Type::B64, Type::B32, Type::B32})
    declaration.parameters.push_back(declaration.addRegister(type));
  module.functions.push_back(std::move(declaration));
}

}  // namespace ocelot::transforms
