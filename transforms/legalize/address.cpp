#include "transforms/legalize/address.h"

#include "transforms/legalize/rewriter.h"

namespace ocelot::transforms::legalization {

using namespace ir;

namespace {

Value baseOf(const Operation& op, std::size_t index, Mod space) {
  const Type type = space == Mod::Shared ? Type::U32 : Type::U64;
  const Operand& base = op.sources[index];
  if (base.isSymbol()) return emit(Opcode::Mov, {Value(op.rewriter(), type, base)});
  if (!base.isRegister()) return {op.rewriter(), type, base};
  const Type declared = op.rewriter().writer().function().typeOf(base);
  return Value(op.rewriter(), unsignedType(widthOf(declared)), base).to(type);
}

}  // namespace

Address::Address(const Operation& op, std::size_t index, Mod space)
    : Address(baseOf(op, index, space), op.sources[index + 1].value, space) {}

Address Address::inShared(const Operation& op, std::size_t index) {
  const Address written(op, index, op.has(Mod::Shared) ? Mod::Shared : Mod::None);
  if (op.has(Mod::Shared)) return written;
  const Value inWindow = emit(Opcode::Cvta, {written.value()}, {Mod::To, Mod::Shared});
  return {inWindow.to(Type::U32), 0, Mod::Shared};
}

Address Address::operator+(Value bytes) const {
  if (bytes.isConstant()) return {base_, offset_ + bytes.bits(), space_};
  return {base_ + bytes.to(base_.type()), offset_, space_};
}

Values Address::access(Opcode opcode, Type type, Modifiers modifiers, std::size_t results,
                       const Values& values) const {
  Instruction instruction{.opcode = opcode,
                          .types = {type},
                          .modifiers = modifiers | space_,
                          .results = std::vector<Operand>(results),
                          .sources = {base_.operand(), imm(offset_)}};
  for (const Value& value : values) instruction.sources.push_back(value.operand());
  return base_.rewriter().run(std::move(instruction));
}

Values Address::load(Type type, Modifiers modifiers) const {
  const std::size_t count = modifiers.vectorLength();
  return access(Opcode::Ld, type, modifiers, count, {});
}

void Address::store(const Values& values, Modifiers modifiers) const {
  access(Opcode::St, values[0].type(), modifiers, 0, values);
}

Value Address::atomicAdd(Value addend, Modifiers modifiers) const {
  return access(Opcode::Atom, addend.type(), modifiers | Mod::Add, 1, {addend})[0];
}

}  // namespace ocelot::transforms::legalization
