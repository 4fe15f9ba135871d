// The operators of writer.h.
#include <bit>

#include "ocelot/bits.h"
#include "pvtol/codegen/writer.h"

namespace pvtol::detail {

using ir::Mod;
using ir::Opcode;
using ir::Type;

namespace {

Type bitsOf(const Value& a) { return ir::bitsType(ir::widthOf(a.type())); }

Value binary(Opcode opcode, const Value& a, const Value& b, ir::Modifiers modifiers = {}) {
  const Value left = a.like(b);
  return left.writer().compute(opcode, left.type(), {left, b.like(a)}, modifiers);
}

Value bitwise(Opcode opcode, const Value& a, const Value& b) {
  const Value left = a.like(b);
  return left.writer().compute(opcode, bitsOf(left), {left, b.like(a)});
}

Value countOf(const Value& count, const Value& shifted) {
  return count.exists() ? convert(count, Type::U32)
                        : shifted.writer().integer(Type::U32, static_cast<int>(count.addend()));
}

}  // namespace

Value Value::like(const Value& other) const {
  if (exists() || !other.exists()) return *this;
  return other.isFloat() ? other.writer().real(other.type(), real_)
                         : other.writer().integer(other.type(), static_cast<std::int64_t>(addend_));
}

ir::Operand Value::operand() const {
  if (isConstant()) return ir::imm(ocelot::truncate(addend_, ir::widthOf(type_)));
  if (addend_ == 0) return operand_;
  return writer_->compute(Opcode::Add, type_, {withAddend(0), {*writer_, type_, {}, addend_}})
      .operand_;
}

Value operator+(const Value& a, const Value& b) {
  const Value x = a.like(b);
  const Value y = b.like(a);
  if (x.isFloat()) return binary(Opcode::Add, x, y, Mod::Rn);
  const Value registers = y.isConstant()   ? x
                          : x.isConstant() ? y
                                           : binary(Opcode::Add, x.withAddend(0), y.withAddend(0));
  return registers.withAddend(x.addend() + y.addend());
}

Value operator-(const Value& a, const Value& b) {
  const Value x = a.like(b);
  const Value y = b.like(a);
  if (x.isFloat()) return binary(Opcode::Sub, x, y, Mod::Rn);
  const Value registers =
      y.isConstant() ? x : binary(Opcode::Sub, x.withAddend(0), y.withAddend(0));
  return registers.withAddend(x.addend() - y.addend());
}

Value operator*(const Value& a, const Value& b) {
  const Value x = a.like(b);
  const Value y = b.like(a);
  if (x.isFloat()) return binary(Opcode::Mul, x, y, Mod::Rn);
  if (!y.isConstant()) return x.isConstant() ? y * x : binary(Opcode::Mul, x, y, Mod::Lo);
  if (y.addend() == 0) return y;
  const Value scaled =
      x.isConstant() || y.addend() == 1 ? x : binary(Opcode::Mul, x.withAddend(0), y, Mod::Lo);
  return scaled.withAddend(x.addend() * y.addend());
}

Value operator/(const Value& a, const Value& b) {
  const Value divisor = b.like(a);
  if (divisor.isFloat()) return binary(Opcode::Div, a, b, Mod::Rn);
  if (divisor.isConstant() && divisor.addend() == 1) return a;
  if (divisor.isConstant() && !ir::isSigned(divisor.type()) &&
      std::has_single_bit(divisor.addend()))
    return a >> std::countr_zero(divisor.addend());
  return binary(Opcode::Div, a, b);
}

Value operator%(const Value& a, const Value& b) {
  const Value divisor = b.like(a);
  if (divisor.isConstant() && divisor.addend() == 1) return divisor.withAddend(0);
  if (divisor.isConstant() && !ir::isSigned(divisor.type()) &&
      std::has_single_bit(divisor.addend()))
    return a & (divisor - 1);
  return binary(Opcode::Rem, a, b);
}

Value operator-(const Value& a) {
  return a.isFloat() ? a.writer().compute(Opcode::Neg, a.type(), {a}) : 0 - a;
}

Value operator&(const Value& a, const Value& b) { return bitwise(Opcode::And, a, b); }
Value operator|(const Value& a, const Value& b) { return bitwise(Opcode::Or, a, b); }
Value operator^(const Value& a, const Value& b) { return bitwise(Opcode::Xor, a, b); }
Value operator~(const Value& a) { return a.writer().compute(Opcode::Not, bitsOf(a), {a}); }

Value operator<<(const Value& a, const Value& count) {
  return a.writer().compute(Opcode::Shl, bitsOf(a), {a, countOf(count, a)});
}

Value operator>>(const Value& a, const Value& count) {
  return a.writer().compute(Opcode::Shr, a.type(), {a, countOf(count, a)});
}

// PTX compares no predicates.
Value operator<(const Value& a, const Value& b) {
  return a.type() == Type::Pred ? ~a & b : binary(Opcode::Setp, a, b, Mod::Lt);
}

Value operator<=(const Value& a, const Value& b) {
  return a.type() == Type::Pred ? ~a | b : binary(Opcode::Setp, a, b, Mod::Le);
}

Value equal(const Value& a, const Value& b) {
  return a.type() == Type::Pred ? ~(a ^ b) : binary(Opcode::Setp, a, b, Mod::Eq);
}

Value unequal(const Value& a, const Value& b) {
  if (a.type() == Type::Pred) return a ^ b;
  return binary(Opcode::Setp, a, b, a.isFloat() ? Mod::Neu : Mod::Ne);
}

Value select(const Value& condition, const Value& a, const Value& b) {
  const Value x = a.like(b);
  if (x.type() == Type::Pred) return (condition & x) | (~condition & b.like(a));
  return x.writer().compute(Opcode::Selp, x.type(), {x, b.like(a), condition});
}

Value min(const Value& a, const Value& b) {
  return a.type() == Type::Pred ? a & b : binary(Opcode::Min, a, b);
}

Value max(const Value& a, const Value& b) {
  return a.type() == Type::Pred ? a | b : binary(Opcode::Max, a, b);
}

Value abs(const Value& a) {
  return a.isFloat() || ir::isSigned(a.type()) ? a.writer().compute(Opcode::Abs, a.type(), {a}) : a;
}

Value sqrt(const Value& a) { return a.writer().compute(Opcode::Sqrt, a.type(), {a}, Mod::Rn); }

Value fma(const Value& a, const Value& b, const Value& c) {
  if (!a.isFloat()) return a * b + c;
  return a.writer().compute(Opcode::Fma, a.type(), {a, b.like(a), c.like(a)}, Mod::Rn);
}

Value rounded(const Value& a, Mod rounding) {
  return a.writer().compute(a.type(), {.opcode = Opcode::Cvt,
                                       .types = {a.type(), a.type()},
                                       .modifiers = rounding,
                                       .sources = {a.operand()}});
}

Value convert(const Value& a, Type type) {
  Writer& writer = a.writer();
  if (a.type() == type) return a;
  if (type == Type::Pred) return unequal(a, 0);
  if (a.type() == Type::Pred) return select(a, writer.integer(type, 1), 0);
  if (!a.isFloat() && !ir::isFloat(type)) {
    const unsigned width = ir::widthOf(a.type());
    if (a.isConstant())
      return writer.integer(type, ir::isSigned(a.type()) ? ocelot::signExtend(a.addend(), width)
                                                         : ocelot::truncate(a.addend(), width));
    if (ir::widthOf(type) == width) return {writer, type, a.withAddend(0).operand(), a.addend()};
  }
  const bool widens = a.type() == Type::F32 && type == Type::F64;
  const Mod rounding = ir::isFloat(type) ? (widens ? Mod::None : Mod::Rn)
                       : a.isFloat()     ? Mod::Rzi
                                         : Mod::None;
  return writer.compute(type, {.opcode = Opcode::Cvt,
                               .types = {type, a.type()},
                               .modifiers = rounding,
                               .sources = {a.operand()}});
}

Value reinterpret(const Value& a, Type type) {
  if (a.type() == type) return a;
  if (!a.isFloat() && !ir::isFloat(type)) return convert(a, type);
  return a.writer().compute(type, {.types = {bitsOf(a)}, .sources = {a.operand()}});
}

Value shuffle(const Value& a, Mod mode, int lane) {
  if (a.type() == Type::Pred)
    return convert(shuffle(convert(a, Type::U32), mode, lane), Type::Pred);
  if (ir::widthOf(a.type()) == 64) {
    const Value bits = reinterpret(a, Type::U64);
    const auto moved = [&](const Value& half) {
      return convert(shuffle(convert(half, Type::U32), mode, lane), Type::U64);
    };
    const Value low = moved(bits);
    return reinterpret(moved(bits >> 32) << 32 | low, a.type());
  }
  const std::uint64_t lastLane = mode == Mod::Up ? 0 : 31;
  return a.writer().perform(
      a.type(), {.opcode = Opcode::Shfl,
                 .types = {Type::B32},
                 .modifiers = {Mod::Sync, mode},
                 .sources = {a.operand(), ir::imm(lane), ir::imm(lastLane), ir::imm(~0U)}});
}

}  // namespace pvtol::detail
