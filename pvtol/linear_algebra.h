// Products of vectors and matrices, and the QR factorization.
#pragma once

#include "pvtol/rearrange.h"
#include "pvtol/reductions.h"
#include "pvtol/view.h"

namespace pvtol {

// Matrix by matrix, matrix by vector, or vector by matrix.
template <Expression X, Expression Y>
auto prod(const X& x, const Y& y) {
  static_assert(std::max(X::dim, Y::dim) == 2 && std::min(X::dim, Y::dim) >= 1,
                "pvtol: prod takes a matrix, and a matrix or a vector");
  using namespace detail;
  using T = Promoted<ValueOf<X>, ValueOf<Y>>;
  return Expr<T, X::dim + Y::dim - 2>(product(termOf<T>(x), termOf<T>(y)));
}

// With the second matrix transposed, or conjugated and transposed.
template <ExpressionOfRank<2> X, ExpressionOfRank<2> Y>
auto prodt(const X& x, const Y& y) {
  return prod(x, trans(y));
}
template <ExpressionOfRank<2> X, ExpressionOfRank<2> Y>
auto prodh(const X& x, const Y& y) {
  return prod(x, herm(y));
}

template <ExpressionOfRank<1> X, ExpressionOfRank<1> Y>
auto dot(const X& x, const Y& y) {
  return sumval(x * y);
}
// This and outer conjugate the second vector.
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Y>
auto cvjdot(const X& x, const Y& y) {
  return dot(x, conj(y));
}
template <ExpressionOfRank<1> X, ExpressionOfRank<1> Y>
auto outer(const X& x, const Y& y) {
  return broadcast<1>(x, y.size()) * broadcast<0>(conj(y), x.size());
}

// Of an m x n matrix, with k = min(m, n): q is m x k with orthonormal columns, and r is k x n and
// upper triangular.
template <class T>
struct QR {
  Matrix<T> q;
  Matrix<T> r;
};

template <ExpressionOfRank<2> M>
auto qr(const M& matrix) {
  using T = detail::Floating<typename M::value_type>;
  const length_type inner = std::min(matrix.size(0), matrix.size(1));
  QR<T> factors{Matrix<T>(matrix.size(0), inner), Matrix<T>(inner, matrix.size(1))};
  detail::factorQr(factors.q.array(), factors.r.array(), detail::termOf<T>(matrix));
  return factors;
}

}  // namespace pvtol
