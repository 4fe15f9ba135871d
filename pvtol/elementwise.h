// Operators and functions that work element by element. Types combine as they do in C++.
#pragma once

#include <numbers>

#include "pvtol/expression.h"

namespace pvtol {
namespace detail {

template <class... Xs>
concept Operands = (Operand<Xs> && ...) && (Expression<Xs> || ...);

// What an operation computes in, and what it gives for that.
template <class... Ts>
struct RealOnly {
  static_assert(!(kIsComplex<Ts> || ...), "pvtol: this operation is not defined on complex values");
  using Ordered = Common<Ts...>;
  using Inexact = Floating<Ts...>;
};
template <class... Ts>
struct IntegersOnly {
  static_assert((std::is_integral_v<Ts> && ...), "pvtol: this operation takes integers");
  using Arithmetic = Promoted<Ts...>;
  using Bits = std::conditional_t<(std::is_same_v<Ts, bool> && ...), bool, Arithmetic>;
};
template <class... Ts>
using Ordered = typename RealOnly<Ts...>::Ordered;
template <class... Ts>
using RealFloating = typename RealOnly<Ts...>::Inexact;
template <class... Ts>
using Integer = typename IntegersOnly<Ts...>::Arithmetic;
template <class... Ts>
using Bits = typename IntegersOnly<Ts...>::Bits;
template <class T, class...>
using Shifted = Integer<T>;
template <class...>
using Truth = bool;
template <class T>
using Same = T;
template <class T>
using Paired = std::complex<T>;

template <class Result, class T, class... Xs>
auto compute(Op op, const Xs&... xs) {
  return Expr<Result, commonRank<Xs...>()>(elementwise(op, {termOf<T>(xs)...}));
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of templates.
#define PVTOL_UNARY(name, op, Inner, Outer)                         \
  template <Expression X>                                           \
  auto name(const X& x) {                                           \
    using T = detail::Inner<detail::ValueOf<X>>;                    \
    return detail::compute<detail::Outer<T>, T>(detail::Op::op, x); \
  }
#define PVTOL_BINARY(name, op, Inner, Outer)                           \
  template <class X, class Y>                                          \
    requires detail::Operands<X, Y>                                    \
  auto name(const X& x, const Y& y) {                                  \
    using T = detail::Inner<detail::ValueOf<X>, detail::ValueOf<Y>>;   \
    return detail::compute<detail::Outer<T>, T>(detail::Op::op, x, y); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define PVTOL_DERIVED_UNARY(name, value) \
  template <Expression X>                \
  auto name(const X& x) {                \
    return value;                        \
  }
#define PVTOL_DERIVED_BINARY(name, value) \
  template <class X, class Y>             \
    requires detail::Operands<X, Y>       \
  auto name(const X& x, const Y& y) {     \
    return value;                         \
  }

PVTOL_UNARY(operator-, Neg, Promoted, Same)
PVTOL_UNARY(operator~, Not, Integer, Same)
PVTOL_UNARY(operator!, Not, Truth, Same)
PVTOL_UNARY(abs, Abs, Promoted, RealOf)
PVTOL_UNARY(real, Real, Same, RealOf)
PVTOL_UNARY(imag, Imag, Same, RealOf)
PVTOL_UNARY(conj, Conj, Same, Same)
PVTOL_UNARY(arg, Arg, Floating, RealOf)
PVTOL_UNARY(sqrt, Sqrt, Floating, Same)
PVTOL_UNARY(exp, Exp, Floating, Same)
PVTOL_UNARY(log, Log, Floating, Same)
PVTOL_UNARY(sin, Sin, Floating, Same)
PVTOL_UNARY(cos, Cos, Floating, Same)
PVTOL_UNARY(sinh, Sinh, Floating, Same)
PVTOL_UNARY(cosh, Cosh, Floating, Same)
PVTOL_UNARY(floor, Floor, RealFloating, Same)
PVTOL_UNARY(ceil, Ceil, RealFloating, Same)
PVTOL_UNARY(trunc, Trunc, RealFloating, Same)
PVTOL_UNARY(round, Round, RealFloating, Same)
PVTOL_UNARY(rint, Rint, RealFloating, Same)
PVTOL_UNARY(expm1, Expm1, RealFloating, Same)
PVTOL_UNARY(log1p, Log1p, RealFloating, Same)
PVTOL_UNARY(tan, Tan, RealFloating, Same)
PVTOL_UNARY(asin, Asin, RealFloating, Same)
PVTOL_UNARY(acos, Acos, RealFloating, Same)
PVTOL_UNARY(atan, Atan, RealFloating, Same)
PVTOL_UNARY(tanh, Tanh, RealFloating, Same)

PVTOL_BINARY(operator+, Add, Promoted, Same)
PVTOL_BINARY(operator-, Sub, Promoted, Same)
PVTOL_BINARY(operator*, Mul, Promoted, Same)
PVTOL_BINARY(operator/, Div, Promoted, Same)
PVTOL_BINARY(operator%, Rem, Integer, Same)
PVTOL_BINARY(operator&, And, Bits, Same)
PVTOL_BINARY(operator|, Or, Bits, Same)
PVTOL_BINARY(operator^, Xor, Bits, Same)
PVTOL_BINARY(operator<<, Shl, Shifted, Same)
PVTOL_BINARY(operator>>, Shr, Shifted, Same)
PVTOL_BINARY(operator&&, And, Truth, Same)
PVTOL_BINARY(operator||, Or, Truth, Same)
PVTOL_BINARY(operator==, Equal, Promoted, Truth)
PVTOL_BINARY(operator!=, Unequal, Promoted, Truth)
PVTOL_BINARY(operator<, Less, Ordered, Truth)
PVTOL_BINARY(operator<=, LessOrEqual, Ordered, Truth)
PVTOL_BINARY(min, Min, Ordered, Same)
PVTOL_BINARY(max, Max, Ordered, Same)
PVTOL_BINARY(pow, Pow, Floating, Same)
PVTOL_BINARY(fmod, Rem, RealFloating, Same)
PVTOL_BINARY(atan2, Atan2, RealFloating, Same)
PVTOL_BINARY(hypot, Hypot, RealFloating, Same)
PVTOL_BINARY(cmplx, Complex, RealFloating, Paired)

template <class T, Expression X>
auto cast(const X& x) {
  return Expr<T, X::dim>(detail::termOf<T>(x));
}

// Both sides are computed.
template <class C, class X, class Y>
  requires detail::Operands<C, X, Y>
auto select(const C& condition, const X& ifTrue, const Y& ifFalse) {
  using namespace detail;
  using T = Common<ValueOf<X>, ValueOf<Y>>;
  return Expr<T, commonRank<C, X, Y>()>(
      elementwise(Op::Select, {termOf<bool>(condition), termOf<T>(ifTrue), termOf<T>(ifFalse)}));
}

// x * y + z, rounded once for real values. Other products are never contracted.
template <class X, class Y, class Z>
  requires detail::Operands<X, Y, Z>
auto fma(const X& x, const Y& y, const Z& z) {
  using T = detail::Promoted<detail::ValueOf<X>, detail::ValueOf<Y>, detail::ValueOf<Z>>;
  return detail::compute<T, T>(detail::Op::Fma, x, y, z);
}

template <Expression X, Operand Low, Operand High>
auto clamp(const X& x, const Low& low, const High& high) {
  return pvtol::min(pvtol::max(x, low), high);
}

// Calls a generic function once, on expressions, and so learns what it does to each element.
template <class Function, Expression X, Expression... Xs>
auto map(Function&& function, const X& x, const Xs&... xs) {
  const auto result = function(Expr(x), Expr(xs)...);
  using Result = std::remove_const_t<decltype(result)>;
  using T = detail::ValueOf<Result>;
  return Expr<T, detail::commonRank<Result, X, Xs...>()>(
      detail::conform(detail::termOf<T>(result), {x.term(), xs.term()...}));
}

namespace detail {
// A constant in the precision that functions of X have.
template <class X>
auto like(double value) {
  return static_cast<RealOf<Floating<ValueOf<X>>>>(value);
}
}  // namespace detail

PVTOL_DERIVED_UNARY(operator+, cast<detail::Promoted<detail::ValueOf<X>>>(x))
PVTOL_DERIVED_UNARY(sq, x* x)
PVTOL_DERIVED_UNARY(recip, detail::like<X>(1) / x)
PVTOL_DERIVED_UNARY(rsqrt, recip(sqrt(x)))
PVTOL_DERIVED_UNARY(magsq, sq(real(x)) + sq(imag(x)))
PVTOL_DERIVED_UNARY(log2, log(x) / detail::like<X>(std::numbers::ln2))
PVTOL_DERIVED_UNARY(log10, log(x) / detail::like<X>(std::numbers::ln10))
PVTOL_DERIVED_UNARY(exp2, pow(detail::like<X>(2), x))
PVTOL_DERIVED_UNARY(exp10, pow(detail::like<X>(10), x))
PVTOL_DERIVED_UNARY(euler, cmplx(cos(x), sin(x)))
PVTOL_DERIVED_UNARY(isnan, x != x)  // NOLINT(misc-redundant-expression)
PVTOL_DERIVED_UNARY(isfinite, x * 0 == 0)
PVTOL_DERIVED_BINARY(operator>, y < x)
PVTOL_DERIVED_BINARY(operator>=, y <= x)
PVTOL_DERIVED_BINARY(polar, x* euler(y))

// The spellings of VSIPL++.
PVTOL_DERIVED_UNARY(mag, abs(x))
PVTOL_DERIVED_UNARY(neg, -x)
PVTOL_DERIVED_UNARY(lnot, !x)
PVTOL_DERIVED_BINARY(add, x + y)
PVTOL_DERIVED_BINARY(sub, x - y)
PVTOL_DERIVED_BINARY(mul, x* y)
PVTOL_DERIVED_BINARY(div, x / y)
PVTOL_DERIVED_BINARY(eq, x == y)
PVTOL_DERIVED_BINARY(ne, x != y)
PVTOL_DERIVED_BINARY(lt, x < y)
PVTOL_DERIVED_BINARY(le, x <= y)
PVTOL_DERIVED_BINARY(gt, x > y)
PVTOL_DERIVED_BINARY(ge, x >= y)
PVTOL_DERIVED_BINARY(land, x&& y)
PVTOL_DERIVED_BINARY(lor, x || y)
PVTOL_DERIVED_BINARY(jmul, x* conj(y))
template <class C, class X, class Y>
  requires detail::Operands<C, X, Y>
auto ite(const C& condition, const X& ifTrue, const Y& ifFalse) {
  return pvtol::select(condition, ifTrue, ifFalse);
}
template <class X, class Y, class Z>
  requires detail::Operands<X, Y, Z>
auto ma(const X& x, const Y& y, const Z& z) {
  return pvtol::fma(x, y, z);
}

#undef PVTOL_UNARY
#undef PVTOL_BINARY
#undef PVTOL_DERIVED_UNARY
#undef PVTOL_DERIVED_BINARY

}  // namespace pvtol
