// An expression without its static types: a graph of immutable nodes, which holds on to its arrays.
// Each function checks shapes, and throws std::invalid_argument with both of those that disagree.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "pvtol/array.h"

namespace pvtol::detail {

// clang-format off
enum class Op : std::uint16_t {
  // Leaves. A Scalar and a Size are arguments of the kernel, and a Constant is part of its code.
  Load, Scalar, Size, Constant, Index, Input, Placeholder,
  // Elementwise.
  Cast, Neg, Not, Abs, Real, Imag, Conj, Arg, Floor, Ceil, Trunc, Round, Rint, Sqrt,
  Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh,
  Add, Sub, Mul, Div, Rem, Min, Max, And, Or, Xor, Shl, Shr, Pow, Atan2, Hypot, Complex,
  Equal, Unequal, Less, LessOrEqual, Fma, Select,
  // The first operand, at the position that the others give; and an index that the user computed.
  At, Checked,
  // Those with kernels of their own.
  Reduce, Scan, Search, Fft, Convolve, Product, Proxy,
  // Only in formulas.
  Store,
};
// clang-format on

struct Node;
using Term = std::shared_ptr<const Node>;

// What a shifted view holds beyond the edge of its source.
enum class Boundary { zero, clamp, wrap };
// The outputs of a convolution: all that the input reaches, the central ones that match its size,
// or those that need no padding.
enum support_region_type { support_full, support_same, support_min };

// Inputs 0 to 2 are a position. The operands of a reduction's operation follow.
inline constexpr int kLeftInput = kMaxRank;
inline constexpr int kRightInput = kMaxRank + 1;

const Shape& shapeOf(const Term& term);

Term load(const Array& array);
Term scalar(Element type, const void* value);
Term input(Element type, int number);
Term placeholder(Element type, int rank, int number);
Term indexAlong(const Shape& shape, int axis);
Term cast(const Term& term, Element type);
// The operands have one type, but for the condition of Select. One of rank 0 suits any shape.
Term elementwise(Op op, std::vector<Term> operands);
// The value in the shape that the others share.
Term conform(const Term& value, const std::vector<Term>& others);

// The term's axis `i` becomes the result's axis `axes[i]`, and it is repeated along the others.
Term spread(const Term& term, const Shape& shape, const std::array<int, kMaxRank>& axes);
Term section(const Term& term, int axis, const Domain<1>& domain);
Term slice(const Term& term, int axis, std::int64_t index);
// The result at `i` is the term at `i + offsets`.
Term window(const Term& term, const Shape& shape, const Coordinates& offsets, Boundary boundary);
Term gather(const Term& term, std::vector<Term> indices);

inline constexpr int kAllAxes = -1;
// Without `initial`, there must be something to reduce.
Term reduce(const Term& term, int axis, const Term& operation, const Term& initial);
// The first position of the least or greatest element: along the axis, or in row order.
Term locate(const Term& term, int axis, const Term& extreme);
// The first element of an exclusive scan is not defined.
Term scan(const Term& term, int axis, const Term& operation, bool isExclusive);
Term search(const Term& sorted, const Term& queries, bool isUpperBound);

// These take complex elements, even if their values are real.
Term fft(const Term& term, int axis, bool isInverse);
Term realFft(const Term& term, int axis);
Term realInverseFft(const Term& half, int axis, std::int64_t length);
// Along the last axis, by one row of taps or by one for each row of the signal.
Term filter(const Term& taps, const Term& signal);
// Over all axes.
Term convolve(const Term& taps, const Term& signal, support_region_type support);
Term product(const Term& left, const Term& right);

// These run at once, in the order of the calls, though they may return before the device is done.
void assign(const Array& target, const Term& value);
void evaluateInto(void* result, const Term& scalar);
void scatter(const Array& target, std::vector<Term> indices, const Term& values);
// Each returns how many flags are set.
std::int64_t compact(const Array& target, const Term& values, const Term& flags);
std::int64_t split(const Array& target, const Term& values, const Term& flags);
// `values` is null for keys alone.
void sort(const Array& sortedKeys, const Array& sortedValues, const Term& keys, const Term& values);
void factorQr(const Array& q, const Array& r, const Term& matrix);

}  // namespace pvtol::detail
