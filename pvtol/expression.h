// The value of an expression, not yet computed, and what can be an operand of one.
#pragma once

#include <algorithm>
#include <utility>

#include "pvtol/term.h"

namespace pvtol {

// A view or an expression.
template <class X>
concept Expression = requires(const X& x) {
  typename X::value_type;
  X::dim;
  { x.term() } -> std::convertible_to<detail::Term>;
};

template <class X, dimension_type Rank>
concept ExpressionOfRank = Expression<X> && X::dim == Rank;

template <class X>
concept Operand = Expression<X> || detail::Numeric<X>;

namespace detail {

template <class X>
struct Traits {
  using type = X;
  static constexpr int rank = 0;
};
template <Expression X>
struct Traits<X> {
  using type = typename X::value_type;
  static constexpr int rank = X::dim;
};

template <class X>
using ValueOf = typename Traits<X>::type;

template <class... Xs>
constexpr int commonRank() {
  constexpr int rank = std::max({Traits<Xs>::rank...});
  static_assert(((Traits<Xs>::rank == rank || Traits<Xs>::rank == 0) && ...),
                "pvtol: the operands differ in rank; use broadcast or vmmul");
  return rank;
}

// The operand, converted to T.
template <class T, class X>
Term termOf(const X& x) {
  static_assert(kIsComplex<T> || !kIsComplex<ValueOf<X>>,
                "pvtol: a complex value does not convert to a real one; use real, imag or mag");
  constexpr Element own = elementOf<ValueOf<X>>();
  if constexpr (Expression<X>)
    return cast(x.term(), elementOf<T>());
  else
    return cast(scalar(own, &x), elementOf<T>());
}

}  // namespace detail

// It shares the arrays that it reads, and reads them when it is assigned.
template <class T, dimension_type Rank>
class Expr {
 public:
  using value_type = T;
  static constexpr dimension_type dim = Rank;

  explicit Expr(detail::Term term) : term_(std::move(term)) {}
  template <ExpressionOfRank<Rank> X>
  Expr(const X& other) : term_(detail::termOf<T>(other)) {}
  Expr(const Expr&) = default;
  Expr(Expr&&) noexcept = default;
  // Only a variable takes a new value, since `real(z) = x` would write to no array.
  Expr& operator=(const Expr&) & = default;
  Expr& operator=(Expr&&) & noexcept = default;

  const detail::Term& term() const { return term_; }

  length_type size() const { return detail::shapeOf(term_).size(); }
  length_type size(dimension_type axis) const {
    const detail::Shape& shape = detail::shapeOf(term_);
    return shape[detail::checkedAxis(shape, axis)];
  }

  Expr operator()(const Domain<Rank>& domain) const {
    detail::Term part = term_;
    for (int axis = 0; axis < Rank; ++axis) part = detail::section(part, axis, domain[axis]);
    return Expr(part);
  }
  auto operator()(std::integral auto index) const
    requires(Rank == 1)
  {
    return slice(0, index);
  }
  auto row(index_type index) const
    requires(Rank == 2)
  {
    return slice(0, index);
  }
  auto col(index_type index) const
    requires(Rank == 2)
  {
    return slice(1, index);
  }
  auto slice(dimension_type axis, index_type index) const
    requires(Rank > 0)
  {
    return Expr<T, Rank - 1>(detail::slice(term_, axis, static_cast<std::int64_t>(index)));
  }

  // Computes a single value, and waits for it.
  T get() const
    requires(Rank == 0)
  {
    T value{};
    detail::evaluateInto(&value, term_);
    return value;
  }

  // These make a longer expression and write to no array, so `x += y` works in a traced function.
  template <Operand X>
  Expr& operator+=(const X& x) & {
    return *this = *this + x;
  }
  template <Operand X>
  Expr& operator-=(const X& x) & {
    return *this = *this - x;
  }
  template <Operand X>
  Expr& operator*=(const X& x) & {
    return *this = *this * x;
  }
  template <Operand X>
  Expr& operator/=(const X& x) & {
    return *this = *this / x;
  }

 private:
  detail::Term term_;
};

template <Expression X>
Expr(const X&) -> Expr<typename X::value_type, X::dim>;

}  // namespace pvtol
