// Reductions of a whole expression, which return a value, and along an axis, which are expressions.
#pragma once

#include <functional>

#include "pvtol/elementwise.h"

namespace pvtol {

// As an axis: all of them. The result is an expression of rank 0, which stays on the device.
inline constexpr dimension_type all = detail::kAllAxes;

// Operations for reduce and scan, beside std::plus<> and any generic lambda. They ignore NaNs.
inline constexpr auto minimum = [](const auto& a, const auto& b) { return pvtol::min(a, b); };
inline constexpr auto maximum = [](const auto& a, const auto& b) { return pvtol::max(a, b); };

namespace detail {

template <class T, class Operation>
Term trace(const Operation& operation, Term left = input(elementOf<T>(), kLeftInput),
           Term right = input(elementOf<T>(), kRightInput)) {
  const auto result = operation(Expr<T, 0>(std::move(left)), Expr<T, 0>(std::move(right)));
  static_assert(Traits<std::remove_const_t<decltype(result)>>::rank == 0,
                "pvtol: the operation of a reduction or a scan must give a single value");
  return termOf<T>(result);
}

template <class T, int Axis, class X>
auto reduced(Term term) {
  static_assert(Axis >= all && Axis < X::dim, "pvtol: no such axis");
  return Expr<T, Axis == all ? 0 : X::dim - 1>(std::move(term));
}

// Narrow integers and flags are added up in 64 bits.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, std::int64_t, T>;

}  // namespace detail

// As for std::reduce, the operation is associative and commutative. Without an initial value there
// must be something to reduce.
template <dimension_type Axis, Expression X, class Operation = std::plus<>>
  requires(!Operand<Operation>)
auto reduce(const X& x, const Operation& operation = {}) {
  using T = typename X::value_type;
  return detail::reduced<T, Axis, X>(
      detail::reduce(x.term(), Axis, detail::trace<T>(operation), {}));
}
template <dimension_type Axis, Expression X, detail::Numeric Initial, class Operation = std::plus<>>
auto reduce(const X& x, Initial initial, const Operation& operation = {}) {
  using namespace detail;
  using T = Common<ValueOf<X>, Initial>;
  return reduced<T, Axis, X>(
      detail::reduce(termOf<T>(x), Axis, trace<T>(operation), termOf<T>(initial)));
}
template <Expression X, class... Rest>
auto reduce(const X& x, const Rest&... rest) {
  return pvtol::reduce<all>(x, rest...).get();
}

// `sumval<1>(m)` has the sum of each row, and `sumval(m)` is the sum of all.
#define PVTOL_REDUCTION(name, value)           \
  template <dimension_type Axis, Expression X> \
  auto name(const X& x) {                      \
    return value;                              \
  }                                            \
  template <Expression X>                      \
  auto name(const X& x) {                      \
    return pvtol::name<all>(x).get();          \
  }

namespace detail {
template <int Axis, class X>
auto countOf(const X& x) {
  return like<X>(static_cast<double>(Axis == all ? x.size() : x.size(Axis)));
}
template <int Axis, class X, class Extreme>
auto positionOf(const X& x, const Extreme& extreme) {
  return reduced<std::int64_t, Axis, X>(locate(x.term(), Axis, extreme.term()));
}
}  // namespace detail

PVTOL_REDUCTION(sumval, pvtol::reduce<Axis>(x, detail::Total<detail::ValueOf<X>>(0)))
PVTOL_REDUCTION(prodval,
                pvtol::reduce<Axis>(x, detail::Total<detail::ValueOf<X>>(1), std::multiplies<>()))
PVTOL_REDUCTION(sumsqval, sumval<Axis>(sq(cast<detail::Total<detail::ValueOf<X>>>(x))))
PVTOL_REDUCTION(meanval, sumval<Axis>(cast<detail::Floating<detail::ValueOf<X>>>(x)) /
                             detail::countOf<Axis>(x))
PVTOL_REDUCTION(meansqval, meanval<Axis>(magsq(cast<detail::Floating<detail::ValueOf<X>>>(x))))
PVTOL_REDUCTION(minval, pvtol::reduce<Axis>(x, minimum))
PVTOL_REDUCTION(maxval, pvtol::reduce<Axis>(x, maximum))
PVTOL_REDUCTION(minmgval, minval<Axis>(abs(x)))
PVTOL_REDUCTION(maxmgval, maxval<Axis>(abs(x)))
PVTOL_REDUCTION(alltrue, pvtol::reduce<Axis>(cast<bool>(x), true, std::logical_and<>()))
PVTOL_REDUCTION(anytrue, pvtol::reduce<Axis>(cast<bool>(x), false, std::logical_or<>()))
// The first position of the extreme: along the axis, or counted in row order.
PVTOL_REDUCTION(argmin, detail::positionOf<Axis>(x, minval<Axis>(x)))
PVTOL_REDUCTION(argmax, detail::positionOf<Axis>(x, maxval<Axis>(x)))
#undef PVTOL_REDUCTION

namespace detail {
template <class X, class Position>
auto findValue(const X& x, ValueOf<X> value, Position& index) {
  index_type flat = positionOf<all>(x, Expr<ValueOf<X>, 0>(termOf<ValueOf<X>>(value))).get();
  for (int axis = X::dim; axis-- != 0; flat /= x.size(axis)) index[axis] = flat % x.size(axis);
  return value;
}
}  // namespace detail

// These also give the first position of the value.
template <Expression X>
auto minval(const X& x, Index<X::dim>& index) {
  return detail::findValue(x, minval(x), index);
}
template <Expression X>
auto maxval(const X& x, Index<X::dim>& index) {
  return detail::findValue(x, maxval(x), index);
}

}  // namespace pvtol
