// The building blocks of stream programs. See also map, gather and reduce.
#pragma once

#include "pvtol/rearrange.h"
#include "pvtol/reductions.h"
#include "pvtol/view.h"

namespace pvtol {

// Scans run along one axis, by default the last. The operation need only be associative.
inline constexpr dimension_type last = -1;

namespace detail {
template <class T, int Axis, class X, class Operation>
auto scanned(const X& x, const Operation& operation, bool isExclusive) {
  static_assert(Axis >= last && Axis < X::dim && X::dim > 0, "pvtol: no such axis");
  constexpr int kAxis = Axis == last ? X::dim - 1 : Axis;
  return Expr<T, X::dim>(scan(termOf<T>(x), kAxis, trace<T>(operation), isExclusive));
}
}  // namespace detail

template <dimension_type Axis = last, Expression X, class Operation = std::plus<>>
auto inclusive_scan(const X& x, const Operation& operation = {}) {
  using T = typename X::value_type;
  using Sum = std::conditional_t<std::is_same_v<Operation, std::plus<>>, detail::Total<T>, T>;
  return detail::scanned<Sum, Axis>(x, operation, false);
}

template <dimension_type Axis = last, Expression X,
          detail::Numeric Initial = detail::Total<typename X::value_type>,
          class Operation = std::plus<>>
auto exclusive_scan(const X& x, Initial initial = {}, const Operation& operation = {}) {
  using T = detail::Common<typename X::value_type, Initial>;
  const Expr<T, 0> first(detail::termOf<T>(initial));
  const auto rest = cast<T>(operation(first, detail::scanned<T, Axis>(x, operation, true)));
  return pvtol::select(indices(x, Axis == last ? X::dim - 1 : Axis) == 0, first, rest);
}

// Exclusive.
template <dimension_type Axis = last, Expression X, class... Rest>
auto scan(const X& x, const Rest&... rest) {
  return pvtol::exclusive_scan<Axis>(x, rest...);
}

// target[indices[i]] = values[i], where the indices are distinct. A bad one throws
// std::out_of_range before anything is written.
template <Operand X, Expression Indices, class T, class Block>
void scatter(const X& values, const Indices& indices, const Vector<T, Block>& target) {
  detail::scatter(target.array(), {detail::indexTerm(indices)}, detail::termOf<T>(values));
}
template <Operand X, Expression Rows, Expression Columns, class T, class Block>
void scatter(const X& values, const Rows& rows, const Columns& columns,
             const Matrix<T, Block>& target) {
  detail::scatter(target.array(), {detail::indexTerm(rows), detail::indexTerm(columns)},
                  detail::termOf<T>(values));
}

// Writes the values whose flags are set, in order, to the start of the target, and counts them. If
// they do not fit, it fills the target and throws.
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Flags, class T, class Block>
length_type compact(const X& values, const Flags& flags, const Vector<T, Block>& target) {
  return detail::compact(target.array(), detail::termOf<T>(values), detail::termOf<bool>(flags));
}
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Flags>
auto compact(const X& values, const Flags& flags) {
  Vector<typename X::value_type> kept(sumval(cast<bool>(flags)));
  compact(values, flags, kept);
  return kept;
}

// Writes the values whose flags are clear and then the others, each in order. Returns where the
// others start.
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Flags, class T, class Block>
length_type split(const X& values, const Flags& flags, const Vector<T, Block>& target) {
  return target.size() -
         detail::split(target.array(), detail::termOf<T>(values), detail::termOf<bool>(flags));
}
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Flags>
auto split(const X& values, const Flags& flags) {
  Vector<typename X::value_type> parted(values.size());
  split(values, flags, parted);
  return parted;
}

// A stable radix sort, in ascending order and in place. -0 equals 0, and NaNs come last.
template <class Key, class Block>
void sort(const Vector<Key, Block>& keys) {
  detail::sort(keys.array(), {}, detail::termOf<detail::Ordered<Key>>(keys), {});
}
template <class Key, class KeyBlock, class T, class Block>
void sort(const Vector<Key, KeyBlock>& keys, const Vector<T, Block>& values) {
  detail::sort(keys.array(), values.array(), detail::termOf<detail::Ordered<Key>>(keys),
               values.term());
}
// Of expressions, into other vectors.
template <ExpressionOfRank<1> Keys, ExpressionOfRank<1> X, class Key, class KeyBlock, class T,
          class Block>
void sort(const Keys& keys, const X& values, const Vector<Key, KeyBlock>& sortedKeys,
          const Vector<T, Block>& sortedValues) {
  detail::sort(sortedKeys.array(), sortedValues.array(), detail::termOf<detail::Ordered<Key>>(keys),
               detail::termOf<T>(values));
}

namespace detail {
template <class Sorted, class Queries>
auto searched(const Sorted& sorted, const Queries& queries, bool isUpperBound) {
  using T = Ordered<ValueOf<Sorted>, ValueOf<Queries>>;
  return Expr<std::int64_t, Traits<Queries>::rank>(
      search(termOf<T>(sorted), termOf<T>(queries), isUpperBound));
}
}  // namespace detail

// For each query, how many of the sorted values are less; or for upper_bound, not greater.
template <ExpressionOfRank<1> Sorted, Operand Queries>
auto lower_bound(const Sorted& sorted, const Queries& queries) {
  return detail::searched(sorted, queries, false);
}
template <ExpressionOfRank<1> Sorted, Operand Queries>
auto upper_bound(const Sorted& sorted, const Queries& queries) {
  return detail::searched(sorted, queries, true);
}
template <ExpressionOfRank<1> Sorted, Operand Queries>
auto search(const Sorted& sorted, const Queries& queries) {
  return pvtol::lower_bound(sorted, queries);
}

}  // namespace pvtol
