// Fourier transforms of any length, and filters. An inverse transform scales by 1/n.
#pragma once

#include "pvtol/elementwise.h"

namespace pvtol {

using detail::support_full;
using detail::support_min;
using detail::support_region_type;
using detail::support_same;

namespace detail {

// Along the axes from First to Last.
template <int First, int Last, class X>
auto transformed(const X& x, bool isInverse) {
  static_assert(First >= 0 && Last < X::dim, "pvtol: no such axis");
  using T = ComplexOf<ValueOf<X>>;
  Term term = termOf<T>(x);
  for (int axis = Last; axis >= First; --axis) term = fft(term, axis, isInverse);
  return Expr<T, X::dim>(term);
}

}  // namespace detail

// Over all axes: the 1D, 2D or 3D transform.
template <Expression X>
auto fft(const X& x) {
  return detail::transformed<0, X::dim - 1>(x, false);
}
template <Expression X>
auto ifft(const X& x) {
  return detail::transformed<0, X::dim - 1>(x, true);
}

// A batch of transforms along one axis.
template <dimension_type Axis, Expression X>
auto fft(const X& x) {
  return detail::transformed<Axis, Axis>(x, false);
}
template <dimension_type Axis, Expression X>
auto ifft(const X& x) {
  return detail::transformed<Axis, Axis>(x, true);
}

// Of each row, or of each column.
template <dimension_type Each = row, ExpressionOfRank<2> M>
auto fftm(const M& matrix) {
  return fft<1 - Each>(matrix);
}
template <dimension_type Each = row, ExpressionOfRank<2> M>
auto ifftm(const M& matrix) {
  return ifft<1 - Each>(matrix);
}

// Of n real values along the axis, the n/2 + 1 outputs that determine the rest; and back.
template <dimension_type Axis, Expression X>
auto rfft(const X& x) {
  using T = detail::ComplexOf<detail::Ordered<typename X::value_type>>;
  return Expr<T, X::dim>(detail::realFft(detail::termOf<T>(x), Axis));
}
template <dimension_type Axis, Expression X>
auto irfft(const X& half, length_type length) {
  using T = detail::ComplexOf<typename X::value_type>;
  return Expr<detail::RealOf<T>, X::dim>(
      detail::realInverseFft(detail::termOf<T>(half), Axis, static_cast<std::int64_t>(length)));
}

// Over all axes, of which the last is halved.
template <Expression X>
auto rfft(const X& x) {
  return detail::transformed<0, X::dim - 2>(rfft<X::dim - 1>(x), false);
}
template <Expression X>
auto irfft(const X& half, length_type length) {
  return irfft<X::dim - 1>(detail::transformed<0, X::dim - 2>(half, true), length);
}

template <dimension_type Each = row, ExpressionOfRank<2> M>
auto rfftm(const M& matrix) {
  return rfft<1 - Each>(matrix);
}
template <dimension_type Each = row, ExpressionOfRank<2> M>
auto irfftm(const M& half, length_type length) {
  return irfft<1 - Each>(half, length);
}

// y[i] = sum of taps[k] * x[i - k], as long as x, which is 0 before its start. Each row of a matrix
// is filtered. A matrix of taps is a bank: a filter for each row, or all of them on one vector.
template <Expression Taps, Expression X>
auto fir(const Taps& taps, const X& x) {
  static_assert(Taps::dim >= 1 && Taps::dim <= 2 && X::dim >= 1 && X::dim <= 2,
                "pvtol: fir takes vectors and matrices");
  using namespace detail;
  using T = Promoted<ValueOf<Taps>, ValueOf<X>>;
  return Expr<T, std::max(Taps::dim, X::dim)>(filter(termOf<T>(taps), termOf<T>(x)));
}

// In one dimension or two. The signal is 0 beyond its edges.
template <Expression Taps, Expression X>
auto convolve(const Taps& taps, const X& x, support_region_type support = support_full) {
  static_assert(Taps::dim == X::dim && X::dim >= 1 && X::dim <= 2,
                "pvtol: convolve takes two vectors or two matrices");
  using namespace detail;
  using T = Promoted<ValueOf<Taps>, ValueOf<X>>;
  return Expr<T, X::dim>(detail::convolve(termOf<T>(taps), termOf<T>(x), support));
}

}  // namespace pvtol
