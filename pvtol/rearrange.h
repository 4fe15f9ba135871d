// Expressions that take their elements from other positions. None of them makes a copy.
#pragma once

#include "pvtol/elementwise.h"

namespace pvtol {

using detail::Boundary;

// The index along one axis, for each element of something of that shape.
template <Expression X>
auto indices(const X& like, dimension_type axis = 0) {
  return Expr<std::int64_t, X::dim>(detail::indexAlong(detail::shapeOf(like.term()), axis));
}

// start, start + step, and so on.
template <detail::Numeric T>
auto ramp(T start, T step, length_type length) {
  const Expr<std::int64_t, 1> index(detail::indexAlong(detail::shapeOf(length), 0));
  return cast<T>(start + step * cast<T>(index));
}

// Repeats an expression along a new axis. `broadcast<0>(v, n)` has n rows, each of them v.
template <dimension_type Axis, Expression X>
auto broadcast(const X& x, length_type count) {
  static_assert(Axis >= 0 && Axis <= X::dim && X::dim < detail::kMaxRank, "pvtol: no such axis");
  const detail::Term& term = x.term();
  detail::Shape shape{.rank = X::dim + 1};
  shape.extents[Axis] = static_cast<std::int64_t>(count);
  std::array<int, detail::kMaxRank> axes{};
  for (int axis = 0; axis < X::dim; ++axis) {
    axes[axis] = axis < Axis ? axis : axis + 1;
    shape.extents[axes[axis]] = detail::shapeOf(term)[axis];
  }
  return Expr<typename X::value_type, X::dim + 1>(detail::spread(term, shape, axes));
}

// Multiplies each row of the matrix, or each column, by the vector.
template <dimension_type Each = row, ExpressionOfRank<1> V, ExpressionOfRank<2> M>
auto vmmul(const V& vector, const M& matrix) {
  static_assert(Each == row || Each == col, "pvtol: vmmul goes by row or by col");
  const detail::Term all =
      detail::spread(vector.term(), detail::shapeOf(matrix.term()), {1 - Each});
  return Expr<typename V::value_type, 2>(all) * matrix;
}

template <ExpressionOfRank<2> M>
auto trans(const M& matrix) {
  const detail::Shape shape = detail::shapeOf(matrix.size(1), matrix.size(0));
  return Expr<typename M::value_type, 2>(detail::spread(matrix.term(), shape, {1, 0}));
}

template <ExpressionOfRank<2> M>
auto herm(const M& matrix) {
  return conj(trans(matrix));
}

// For stencils: the element at i is that of x at i + offsets.
template <Expression X>
auto shift(const X& x, const std::array<stride_type, X::dim>& offsets,
           Boundary boundary = Boundary::zero) {
  detail::Coordinates all{};
  std::copy(offsets.begin(), offsets.end(), all.begin());
  const detail::Term& term = x.term();
  return Expr<typename X::value_type, X::dim>(
      detail::window(term, detail::shapeOf(term), all, boundary));
}
template <ExpressionOfRank<1> V>
auto shift(const V& vector, stride_type offset, Boundary boundary = Boundary::zero) {
  return pvtol::shift(vector, std::array{offset}, boundary);
}
template <ExpressionOfRank<2> M>
auto shift(const M& matrix, stride_type rows, stride_type columns,
           Boundary boundary = Boundary::zero) {
  return pvtol::shift(matrix, std::array{rows, columns}, boundary);
}

namespace detail {
template <class X>
Term indexTerm(const X& x) {
  static_assert(std::is_integral_v<ValueOf<X>>, "pvtol: indices are integers");
  return termOf<std::int64_t>(x);
}
}  // namespace detail

// The elements of x that the indices name, one array of them for each axis of x. The statement
// throws std::out_of_range for a bad index, before it writes anything.
template <Expression X, Operand... Indices>
auto gather(const X& x, const Indices&... indices) {
  static_assert(sizeof...(Indices) == X::dim, "pvtol: gather takes indices for each dimension");
  return Expr<typename X::value_type, detail::commonRank<Indices...>()>(
      detail::gather(x.term(), {detail::indexTerm(indices)...}));
}

}  // namespace pvtol
