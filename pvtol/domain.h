// Indices, and the regular sets of them that name a subview.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

namespace pvtol {

using dimension_type = int;
using index_type = std::size_t;
using length_type = std::size_t;
using stride_type = std::ptrdiff_t;

// As in `fftm<row>(m)`: each row is treated as a vector, or each column.
inline constexpr dimension_type row = 0;
inline constexpr dimension_type col = 1;

template <dimension_type Rank>
using Index = std::array<index_type, Rank>;

template <dimension_type Rank>
class Domain;

// The indices first, first + stride, and so on. The stride may be negative.
template <>
class Domain<1> {
 public:
  Domain(length_type length) : length_(length) {}
  Domain(index_type first, stride_type stride, length_type length)
      : first_(first), stride_(stride), length_(length) {}

  index_type first() const { return first_; }
  stride_type stride() const { return stride_; }
  length_type length() const { return length_; }
  length_type size() const { return length_; }
  const Domain& operator[](dimension_type /*axis*/) const { return *this; }

 private:
  index_type first_ = 0;
  stride_type stride_ = 1;
  length_type length_;
};

template <dimension_type Rank>
class Domain {
 public:
  Domain()
    requires(Rank == 0)
  = default;
  Domain(Domain<1> rows, Domain<1> columns)
    requires(Rank == 2)
      : axes_{rows, columns} {}
  Domain(Domain<1> planes, Domain<1> rows, Domain<1> columns)
    requires(Rank == 3)
      : axes_{planes, rows, columns} {}

  const Domain<1>& operator[](dimension_type axis) const { return axes_.at(axis); }
  length_type size() const {
    length_type product = 1;
    for (const Domain<1>& axis : axes_) product *= axis.length();
    return product;
  }

 private:
  std::array<Domain<1>, Rank> axes_;
};

}  // namespace pvtol
