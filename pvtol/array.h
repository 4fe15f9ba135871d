// A view without its static types, so that the library is compiled once and its templates are thin.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "pvtol/domain.h"
#include "pvtol/element.h"

namespace pvtol::detail {

inline constexpr int kMaxRank = 3;

using Coordinates = std::array<std::int64_t, kMaxRank>;
// A permutation of all three axes, from the one whose index changes fastest.
using Order = std::array<int, kMaxRank>;

struct Shape {
  int rank = 0;
  Coordinates extents = {1, 1, 1};  // Those beyond the rank are 1.

  std::int64_t size() const { return extents[0] * extents[1] * extents[2]; }
  std::int64_t operator[](int axis) const { return extents[axis]; }
  bool operator==(const Shape&) const = default;
};

class Storage;

struct Array {
  std::shared_ptr<Storage> storage = {};
  std::uint64_t address = 0;  // Of the first element, for kernels.
  Element type = Element::Bool;
  Shape shape;
  Coordinates strides = {};  // In elements.
  bool isVacant = false;     // Not even empty: nothing has been put in its view yet.
};

template <class... Lengths>
Shape shapeOf(Lengths... lengths) {
  Shape shape{.rank = sizeof...(Lengths)};
  [[maybe_unused]] int axis = 0;
  ((shape.extents[axis++] = static_cast<std::int64_t>(lengths)), ...);
  return shape;
}

template <int Rank>
Shape shapeOf(const Domain<Rank>& domain) {
  Shape shape{.rank = Rank};
  for (int axis = 0; axis < Rank; ++axis)
    shape.extents[axis] = static_cast<std::int64_t>(domain[axis].length());
  return shape;
}

// Each throws std::out_of_range, or std::invalid_argument, for what does not fit the shape.
int checkedAxis(const Shape& shape, int axis);
void checkDomain(const Shape& shape, int axis, const Domain<1>& domain);

Array allocate(Element type, const Shape& shape, const Order& order);
Array allocateZeros(Element type, const Shape& shape, const Order& order);
Array wrap(void* memory, Element type, const Shape& shape, const Order& order);

Array section(Array array, int axis, const Domain<1>& domain);
// Of one rank less.
Array slice(Array array, int axis, std::int64_t index);
Array elementAt(Array array, const Coordinates& index);
Array diagonal(Array matrix, std::int64_t offset);
// The result's axis `i` is the array's axis `axes[i]`.
Array permute(Array array, const std::array<int, kMaxRank>& axes);
// The real parts (0) or the imaginary ones (1).
Array part(Array array, int which);

// The host's elements are in row order. Both calls are done with them when they return.
void upload(const Array& array, const void* from, Element type, std::size_t count);
void download(const Array& array, void* to, Element type, std::size_t count);

}  // namespace pvtol::detail
