// Each function reduces its argument to a short interval, and sums a Taylor series there. So one
// definition serves both precisions, which differ in the number of terms.
#include "pvtol/codegen/real_functions.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace pvtol::detail {
namespace {

using ir::Mod;
using ir::Type;
using std::numbers::pi;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Format {
  Type integer;
  int fractionBits;
  int bias;
  double ln2High;  // So short that its product with any exponent is exact.
  double ln2Low;
  std::array<double, 3> halfPi;  // The sum of these.
  double largestPlainAngle;      // That they reduce.
  int expTerms, logTerms, sineTerms, arcTerms;
};

// clang-format off
constexpr Format kSingle = {Type::S32, 23, 127, 0x1.62e4p-1, 0x1.7f7d1cp-20,
                            {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50}, 0x1p15, 6, 4, 4, 8};
constexpr Format kDouble = {Type::S64, 52, 1023, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33,
                            {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
                            0x1p30, 12, 11, 8, 20};
// The bits of 2/pi, after a word for its integer part.
constexpr std::uint64_t kTwoOverPi[] = {
    0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
// clang-format on

const Format& formatOf(const Value& x) { return x.type() == Type::F32 ? kSingle : kDouble; }
Value bitsOf(const Value& x) { return reinterpret(x, formatOf(x).integer); }
Value isNan(const Value& x) { return unequal(x, x); }
Value hasSignBit(const Value& x) { return bitsOf(x) < 0; }

double inverseFactorial(int n) { return n == 0 ? 1 : inverseFactorial(n - 1) / n; }
double alternating(int n) { return n % 2 == 0 ? 1 : -1; }

Value series(const Value& x, int terms, const std::function<double(int)>& coefficient) {
  Value sum = Value(coefficient(terms - 1)).like(x);
  for (int n = terms - 2; n >= 0; --n) sum = fma(sum, x, coefficient(n));
  return sum;
}

// x 2^power, in two steps so that neither factor overflows.
Value scaled(const Value& x, const Value& power) {
  const Format& format = formatOf(x);
  const auto factor = [&](const Value& exponent) {
    return reinterpret(convert(exponent + format.bias, format.integer) << format.fractionBits,
                       x.type());
  };
  return x * factor(power >> 1) * factor(power - (power >> 1));
}

// exp(x + correction) is (1 + fraction) 2^power.
struct Exponential {
  Value fraction;
  Value power;

  Value value(int morePower = 0) const { return scaled(fraction + 1, power + morePower); }
};

Exponential exponential(const Value& x, const Value& correction = {}) {
  const Format& format = formatOf(x);
  const double limit = (format.bias + format.fractionBits + 3) * std::numbers::ln2;
  const Value bounded = select(abs(x) > limit, copysign(Value(limit).like(x), x), x);
  const Value power = rounded(bounded * std::numbers::log2e, Mod::Rni);
  Value rest = fma(power, -format.ln2Low, fma(power, -format.ln2High, bounded));
  if (correction.exists()) rest = rest + select(abs(x) > limit, 0, correction);
  const Value tail = series(rest, format.expTerms, [](int n) { return inverseFactorial(n + 2); });
  return {fma(rest * rest, tail, rest), convert(power, Type::S32)};
}

// Of a positive finite number: a sum of two, which together have some bits to spare.
// With x = m 2^e and s = (m - 1) / (m + 1), it is e ln 2 + 2 (s + s^3/3 + s^5/5 + ...).
std::pair<Value, Value> logarithm(const Value& x) {
  const Format& format = formatOf(x);
  const Value isSubnormal = x < std::ldexp(1, 1 - format.bias);
  const Value bits = bitsOf(select(isSubnormal, x * std::ldexp(1, format.fractionBits), x));
  const Value exponent =
      (bits - bitsOf(Value(std::numbers::sqrt2 / 2).like(x))) >> format.fractionBits;
  const Value f = reinterpret(bits - (exponent << format.fractionBits), x.type()) - 1;
  const Value e = convert(convert(exponent, Type::S32), x.type()) -
                  select(isSubnormal, Value(format.fractionBits).like(x), 0);

  const Value s = f / (f + 2);
  const Value lostFromS = fma(-s, f, fma(s, -2, f)) * fma(s, -0.5, 0.5);
  const Value tail =
      s * s * s * series(s * s, format.logTerms, [](int n) { return 2.0 / (2 * n + 3); });
  const Value whole = e * format.ln2High;
  const Value head = fma(s, 2, whole);
  const Value low = fma(s, 2, whole - head) + fma(e, format.ln2Low, fma(lostFromS, 2, tail));
  const Value high = head + low;
  return {high, (head - high) + low};
}

Value logarithmAtLimits(const Value& x, const Value& ordinary) {
  const Value special = select(equal(x, 0), -kInfinity, select(x < 0, kNan, x));
  return select((x > 0) & (x < kInfinity), ordinary, special);
}

// x is (quadrant + 4n) pi/2 + rest.
struct Angle {
  Value quadrant;
  Value rest;
};

// Payne and Hanek's reduction of a positive double. Of x = m 2^e times 2/pi, only the bits of 2/pi
// from position e - 1 on matter modulo 4, and 192 of them suffice.
Angle reduceHugeAngle(const Value& x) {
  Writer& writer = x.writer();
  const Value bits = reinterpret(x, Type::U64);
  const Value mantissa = (bits << 12) >> 12 | std::uint64_t{1} << 52;
  const Value start = convert(bits >> 52, Type::U32) + (62 - 1075);
  const auto word = [&](int index) {
    Value found = writer.integer(Type::U64, 0);
    for (int i = 0; i + 3 < std::ssize(kTwoOverPi); ++i)
      found = select(equal(start / 64, i), kTwoOverPi[i + index], found);
    return found;
  };
  const auto window = [&](int i) {
    return word(i) << start % 64 | word(i + 1) >> (64 - start % 64);
  };
  const auto high = [&](const Value& factor) {
    return writer.compute(ir::Opcode::Mul, Type::U64, {mantissa, factor}, Mod::Hi);
  };
  const Value low = mantissa * window(1) + high(window(2));
  const Value top =
      mantissa * window(0) + high(window(1)) + convert(low < high(window(2)), Type::U64);
  // The two bits of the quadrant are followed by a fraction, which is signed when read alone. Its
  // magnitude is converted, so that the two words do not cancel.
  const Value upper = convert(top << 2 | low >> 62, Type::S64);
  const Value flip = upper >> 63;
  const Value fraction = fma(convert(low << 2 ^ convert(flip, Type::U64), Type::F64), 0x1p-64,
                             convert(upper ^ flip, Type::F64));
  return {convert((top + (std::uint64_t{1} << 61)) >> 62, Type::S32),
          select(upper < 0, -fraction, fraction) * (pi / 2 * 0x1p-64)};
}

// Of a value that is not negative.
Angle reduceAngle(const Value& x) {
  const Value quarters = rounded(x * (2 / pi), Mod::Rni);
  Value plain = x;
  for (const double part : formatOf(x).halfPi) plain = fma(quarters, -part, plain);
  const Variable quadrant(convert(quarters, Type::S32));
  const Variable rest(plain);
  x.writer().when(x >= formatOf(x).largestPlainAngle, [&] {
    const Angle exact = reduceHugeAngle(convert(x, Type::F64));
    quadrant.set(exact.quadrant);
    rest.set(select(x < kInfinity, convert(exact.rest, x.type()), kNan));
  });
  return {quadrant.get(), rest.get()};
}

}  // namespace

Value copysign(const Value& magnitude, const Value& sign) {
  return sign.writer().compute(ir::Opcode::Copysign, sign.type(), {sign, magnitude.like(sign)});
}

Value round(const Value& x) {
  const Value whole = rounded(x, Mod::Rzi);
  return select(abs(x - whole) >= 0.5, whole + copysign(1, x), whole);
}

// Long division, with quotients so short that each remainder is exact.
Value fmod(const Value& x, const Value& y) {
  constexpr double kDigit = 0x1p20;
  Writer& writer = x.writer();
  const Value divisor = abs(y);
  const Value isDefined = (abs(x) < kInfinity) & (divisor > 0);
  const Variable rest(abs(x));
  writer.when(isDefined & (abs(x) >= divisor), [&] {
    const Variable step(divisor);
    writer.repeat([&] {
      const Value now = rest.get();
      const Value unit = step.get();
      const Value grows = unit * kDigit <= now;
      const Value left = fma(-rounded(now / unit, Mod::Rzi), unit, now);
      rest.set(select(grows, now, select(left < 0, left + unit, left)));
      step.set(select(grows, unit * kDigit, max(unit * (1 / kDigit), divisor)));
      return rest.get() >= divisor;
    });
  });
  return select(isDefined, copysign(rest.get(), x), kNan);
}

Value hypot(const Value& x, const Value& y) {
  const int half = formatOf(x).bias / 2;
  const double big = std::ldexp(1, half - 4);
  const double factor = std::ldexp(1, half + half / 2);
  const Value larger = max(abs(x), abs(y));
  const auto pick = [&](double ifBig) {
    return select(larger > big, ifBig, select(larger < 0x1p16 / big, Value(1 / ifBig).like(x), 1));
  };
  const Value a = x * pick(1 / factor);
  const Value b = y * pick(1 / factor);
  return select(equal(larger, kInfinity), larger, sqrt(fma(a, a, b * b)) * pick(factor));
}

Value exp(const Value& x) { return exponential(x).value(); }

Value expm1(const Value& x) {
  const Exponential e = exponential(x);
  const Value unit = scaled(Value(1).like(x), e.power);
  return select(abs(x) < 30, copysign(fma(unit, e.fraction, unit - 1), x), e.value() - 1);
}

Value log(const Value& x) { return logarithmAtLimits(x, logarithm(x).first); }

Value log1p(const Value& x) {
  const Value sum = x + 1;
  const auto [high, low] = logarithm(sum);
  const Value lostFromSum = (x - (sum - 1)) / sum;
  return logarithmAtLimits(sum, copysign(high + (low + lostFromSum), x));
}

Value pow(const Value& x, const Value& y) {
  if (x.type() == Type::F32)
    return convert(pow(convert(x, Type::F64), convert(y, Type::F64)), Type::F32);
  const auto [ordinary, low] = logarithm(abs(x));
  const Value high = logarithmAtLimits(abs(x), ordinary);
  const Value exponent = y * high;
  const Value magnitude =
      select(equal(abs(x), 1) & ~isNan(y), 1,
             exponential(exponent, fma(y, low, fma(y, high, -exponent))).value());
  const Value isWhole = equal(rounded(y, Mod::Rzi), y);
  const Value isOdd = isWhole & unequal(rounded(y * 0.5, Mod::Rzi), y * 0.5);
  const Value isUndefined = (x < 0) & (x > -kInfinity) & ~isWhole;
  const Value result =
      select(isUndefined, kNan, select(isOdd & hasSignBit(x), -magnitude, magnitude));
  return select(equal(y, 0) | equal(x, 1), 1, result);
}

Value sinh(const Value& x) {
  const Value e = expm1(abs(x));
  return copysign(select(abs(x) < 20, (e + e / (e + 1)) * 0.5, exponential(abs(x)).value(-1)), x);
}

Value cosh(const Value& x) {
  const Value half = exponential(abs(x)).value(-1);
  return half + 0.25 / half;
}

Value tanh(const Value& x) {
  const Value e = expm1(abs(x) * -2);
  return copysign(e / (e + 2), x);
}

SineAndCosine sincos(const Value& x) {
  const int terms = formatOf(x).sineTerms;
  const auto [quadrant, r] = reduceAngle(abs(x));
  const auto tail = [&, square = r * r](int count, int firstPower) {
    return series(square, count,
                  [&](int n) { return -alternating(n) * inverseFactorial(2 * n + firstPower); });
  };
  const Value sine = fma(r * r * r, tail(terms, 3), r);
  const Value cosine = fma(r * r, tail(terms + 1, 2), 1);
  const auto turned = [&](const Value& by) {
    const Value value = select(equal(by & 1, 0), sine, cosine);
    return select(equal(by & 2, 0), value, -value);
  };
  return {select(hasSignBit(x), -turned(quadrant), turned(quadrant)), turned(quadrant + 1)};
}

Value atan2(const Value& y, const Value& x) {
  const Value smaller = min(abs(x), abs(y));
  const Value larger = max(abs(x), abs(y));
  const Value ratio =
      select(equal(larger, 0), 0, select(equal(smaller, larger), 1, smaller / larger));
  // atan(t) = pi/4 + atan((t - 1) / (t + 1))
  const Value isFar = ratio > std::numbers::sqrt2 - 1;
  const Value t = select(isFar, (ratio - 1) / (ratio + 1), ratio);
  const Value tail =
      series(t * t, formatOf(x).arcTerms, [](int n) { return -alternating(n) / (2 * n + 3); });
  Value angle = fma(t * t * t, tail, t);
  angle = select(isFar, angle + pi / 4, angle);
  angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
  angle = select(hasSignBit(x), pi - angle, angle);
  return select(isNan(x) | isNan(y), kNan, copysign(angle, y));
}

}  // namespace pvtol::detail
