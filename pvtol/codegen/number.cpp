#include "pvtol/codegen/number.h"

#include "ocelot/bits.h"
#include "pvtol/codegen/real_functions.h"

namespace pvtol::detail {
namespace {

using ir::Mod;
using ir::Type;

constexpr int kLineBytes = 64;

Type storedAs(Element type) {
  const unsigned width = 8 * bytesOf(realOf(type));
  if (isInexact(type)) return width == 32 ? Type::F32 : Type::F64;
  return isSignedInteger(type) ? ir::signedType(width) : ir::unsignedType(width);
}

// Brings a value into the range of a narrow type.
Value narrowed(const Value& value, Element type) {
  const int spare = 32 - 8 * bytesOf(type);
  return type == Element::Bool || spare <= 0 ? value : value << spare >> spare;
}

Number cast(const Number& a, Element type) {
  const Type held = registerOf(type);
  return {narrowed(convert(a.re, held), type), a.im.exists() ? convert(a.im, held) : Value()};
}

Value equal(const Number& a, const Number& b) {
  const Value inReal = equal(a.re, b.re);
  return a.im.exists() || b.im.exists() ? inReal & equal(a.imag(), b.imag()) : inReal;
}

// Smith's method, which squares nothing and so does not overflow early.
Number divide(const Number& a, const Number& b) {
  if (!b.im.exists()) return {a.re / b.re, a.im.exists() ? a.im / b.re : Value()};
  const Value isSteep = abs(b.im) > abs(b.re);
  const Number top = select(isSteep, Number(a.imag(), -a.re), a);
  const Number bottom = select(isSteep, Number(b.im, -b.re), b);
  const Value slope = select(equal(bottom.re, 0), 0, bottom.im / bottom.re);
  const Value scale = fma(bottom.im, slope, bottom.re);
  return {fma(top.im, slope, top.re) / scale, fma(-top.re, slope, top.im) / scale};
}

// A factor of 0 wins against an infinite one.
Value timesSine(const Value& factor, const Value& sine) {
  return select(equal(sine, 0), sine, factor * sine);
}

Number complexExp(const Number& z) {
  const auto [sine, cosine] = sincos(z.imag());
  return {exp(z.re) * cosine, timesSine(exp(z.re), sine)};
}

Number complexLog(const Number& z) { return {log(hypot(z.re, z.imag())), atan2(z.imag(), z.re)}; }

Number complexSqrt(const Number& z) {
  const Value larger = sqrt(fma(abs(z.re), 0.5, hypot(z.re, z.imag()) * 0.5));
  const Value smaller = select(equal(larger, 0), 0, abs(z.imag()) / (larger * 2));
  const Value isLeft = z.re < 0;
  return {select(isLeft, smaller, larger), copysign(select(isLeft, larger, smaller), z.imag())};
}

Number complexPow(const Number& z, const Number& w) {
  const Number zero(Value(0).like(z.re));
  const Number atZero = select(equal(w, zero), Number(zero.re + 1), zero);
  return select(equal(z, zero), atZero, complexExp(w * complexLog(z)));
}

// The cosine and sine of `turn`, scaled by the hyperbolic functions of `growth` in either order.
Number hyperbolic(const Value& growth, const Value& turn, bool isSine) {
  const auto [sine, cosine] = sincos(turn);
  const Value odd = sinh(growth);
  const Value even = cosh(growth);
  return {(isSine ? odd : even) * cosine, timesSine(isSine ? even : odd, sine)};
}

Number complexFunction(Op op, const Number& z) {
  switch (op) {
    case Op::Sqrt: return complexSqrt(z);
    case Op::Exp: return complexExp(z);
    case Op::Log: return complexLog(z);
    case Op::Sinh: return hyperbolic(z.re, z.imag(), true);
    case Op::Cosh: return hyperbolic(z.re, z.imag(), false);
    case Op::Cos: return hyperbolic(-z.imag(), z.re, false);
    default: {  // sin z = -i sinh(iz)
      const Number turned = hyperbolic(-z.imag(), z.re, true);
      return {turned.im, -turned.re};
    }
  }
}

Value realFunction(Op op, const Value& x) {
  const auto cathetus = [&] { return sqrt((1 - x) * (1 + x)); };
  switch (op) {
    case Op::Floor: return rounded(x, Mod::Rmi);
    case Op::Ceil: return rounded(x, Mod::Rpi);
    case Op::Trunc: return rounded(x, Mod::Rzi);
    case Op::Rint: return rounded(x, Mod::Rni);
    case Op::Round: return round(x);
    case Op::Sqrt: return sqrt(x);
    case Op::Exp: return exp(x);
    case Op::Expm1: return expm1(x);
    case Op::Log: return log(x);
    case Op::Log1p: return log1p(x);
    case Op::Sin: return sincos(x).sine;
    case Op::Cos: return sincos(x).cosine;
    case Op::Tan: {
      const auto [sine, cosine] = sincos(x);
      return sine / cosine;
    }
    case Op::Asin: return atan2(x, cathetus());
    case Op::Acos: return atan2(cathetus(), x);
    case Op::Atan: return atan2(x, Value(1).like(x));
    case Op::Sinh: return sinh(x);
    case Op::Cosh: return cosh(x);
    default: return tanh(x);
  }
}

}  // namespace

Type registerOf(Element type) {
  if (type == Element::Bool) return Type::Pred;
  return bytesOf(type) >= 4 ? storedAs(type) : isSignedInteger(type) ? Type::S32 : Type::U32;
}

Number zeroOf(Writer& writer, Element type) { return writer.integer(registerOf(type), 0); }

Number operator+(const Number& a, const Number& b) {
  return {a.re + b.re, !a.im.exists() ? b.im : !b.im.exists() ? a.im : a.im + b.im};
}

Number operator-(const Number& a, const Number& b) {
  return {a.re - b.re, !b.im.exists() ? a.im : !a.im.exists() ? -b.im : a.im - b.im};
}

Number operator*(const Number& a, const Number& b) {
  if (!b.im.exists()) return {a.re * b.re, a.im.exists() ? a.im * b.re : Value()};
  if (!a.im.exists()) return b * a;
  return {fma(-a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im)};
}

Number multiplyAdd(const Number& a, const Number& b, const Number& c) {
  Number sum(fma(a.re, b.re, c.re), c.im);
  if (b.im.exists()) sum.im = fma(a.re, b.im, sum.imag());
  if (a.im.exists()) sum.im = fma(a.im, b.re, sum.imag());
  if (a.im.exists() && b.im.exists()) sum.re = fma(-a.im, b.im, sum.re);
  return sum;
}

Number select(const Value& condition, const Number& a, const Number& b) {
  return {select(condition, a.re, b.re),
          a.im.exists() || b.im.exists() ? select(condition, a.imag(), b.imag()) : Value()};
}

Number shuffle(const Number& a, Mod mode, int lane) {
  return {shuffle(a.re, mode, lane), a.im.exists() ? shuffle(a.im, mode, lane) : Value()};
}

Number evaluate(Op op, Element type, std::span<const Number> operands) {
  const Number& a = operands.front();
  const Number& b = operands[operands.size() > 1 ? 1 : 0];
  switch (op) {
    case Op::Cast: return cast(a, type);
    case Op::Neg: return {-a.re, a.im.exists() ? -a.im : Value()};
    case Op::Not: return ~a.re;
    case Op::Abs: return a.im.exists() ? hypot(a.re, a.im) : abs(a.re);
    case Op::Real: return a.re;
    case Op::Imag: return a.imag();
    case Op::Conj: return {a.re, a.im.exists() ? -a.im : Value()};
    case Op::Arg: return atan2(a.imag(), a.re);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return divide(a, b);
    case Op::Rem: return isInexact(type) ? fmod(a.re, b.re) : a.re % b.re;
    case Op::Min: return min(a.re, b.re);
    case Op::Max: return max(a.re, b.re);
    case Op::And: return a.re & b.re;
    case Op::Or: return a.re | b.re;
    case Op::Xor: return a.re ^ b.re;
    case Op::Shl: return a.re << b.re;
    case Op::Shr: return a.re >> b.re;
    case Op::Pow: return isComplex(type) ? complexPow(a, b) : pow(a.re, b.re);
    case Op::Atan2: return atan2(a.re, b.re);
    case Op::Hypot: return hypot(a.re, b.re);
    case Op::Complex: return {a.re, b.re};
    case Op::Equal: return equal(a, b);
    case Op::Unequal: return ~equal(a, b);
    case Op::Less: return a.re < b.re;
    case Op::LessOrEqual: return a.re <= b.re;
    case Op::Fma: return multiplyAdd(a, b, operands[2]);
    case Op::Select: return select(a.re, b, operands[2]);
    default: return isComplex(type) ? complexFunction(op, a) : realFunction(op, a.re);
  }
}

Number loadNumber(Mod space, Element type, const Value& address, int partDistance) {
  const Type held = type == Element::Bool ? Type::U32 : registerOf(type);
  const auto part = [&](int offset) {
    return convert(address.writer().load(space, storedAs(type), held, address + offset),
                   registerOf(type));
  };
  const Value re = part(0);
  if (!isComplex(type)) return re;
  return {re, part(partDistance != 0 ? partDistance : bytesOf(realOf(type)))};
}

void storeNumber(Mod space, Element type, const Value& address, const Number& value) {
  Writer& writer = address.writer();
  writer.store(space, storedAs(type), address,
               type == Element::Bool ? convert(value.re, Type::U32) : value.re);
  if (isComplex(type))
    writer.store(space, storedAs(type), address + bytesOf(realOf(type)), value.imag());
}

Accumulator::Accumulator(Element type, const Number& initial) : parts_{Variable(initial.re)} {
  if (isComplex(type)) parts_.emplace_back(initial.imag());
}

Number Accumulator::get() const {
  return {parts_[0].get(), parts_.size() == 2 ? parts_[1].get() : Value()};
}

void Accumulator::set(const Number& value) const {
  parts_[0].set(value.re);
  if (parts_.size() == 2) parts_[1].set(value.imag());
}

std::vector<Accumulator> zeroSums(Writer& writer, Element type, int count) {
  std::vector<Accumulator> sums;
  sums.reserve(count);
  for (int i = 0; i < count; ++i) sums.emplace_back(type, zeroOf(writer, type));
  return sums;
}

SharedArray::SharedArray(Element type, int count, std::uint32_t& end)
    : type_(type),
      start_(end),
      planeBytes_(static_cast<int>(ocelot::alignUp(count * bytesOf(realOf(type)), kLineBytes))) {
  end += planeBytes_ * (isComplex(type) ? 2 : 1);
}

Value SharedArray::addressOf(const Value& index) const {
  return convert(index, Type::U32) * bytesOf(realOf(type_)) + start_;
}

Number SharedArray::load(const Value& index) const {
  return loadNumber(Mod::Shared, type_, addressOf(index), planeBytes_);
}

void SharedArray::store(const Value& index, const Number& value) const {
  store(index, 1, {&value, 1});
}

void SharedArray::store(const Value& first, int stride, std::span<const Number> values) const {
  for (int plane = 0; plane < (isComplex(type_) ? 2 : 1); ++plane)
    for (int i = 0; i < std::ssize(values); ++i)
      storeNumber(Mod::Shared, realOf(type_), addressOf(first + i * stride) + plane * planeBytes_,
                  plane == 0 ? values[i].re : values[i].imag());
}

}  // namespace pvtol::detail
