#include "pvtol/graph/layout.h"

#include <algorithm>
#include <cstdlib>

#include "pvtol/runtime/device.h"

namespace pvtol::detail {
namespace {

constexpr std::int64_t kMaxElements = std::int64_t{1} << 58;

Array denseArray(Element type, const Shape& shape, const Order& order) {
  Array array{.type = type, .shape = checkedSize(shape)};
  for (std::int64_t stride = 1; const int axis : order) {
    array.strides[axis] = stride;
    stride *= shape[axis];
  }
  return array;
}

template <class... Arguments>
Array backed(Array array, Arguments... memory) {
  if (array.shape.size() == 0) return array;
  array.storage = std::make_shared<Storage>(memory..., array.shape.size() * bytesOf(array.type));
  array.address = array.storage->address();
  return array;
}

void advance(Array& array, int axis, std::int64_t steps) {
  array.address += steps * array.strides[axis] * bytesOf(array.type);
}

// The first byte, and the one past the last.
std::pair<std::uint64_t, std::uint64_t> boundsOf(const Array& array) {
  std::pair bounds(array.address, array.address + bytesOf(array.type));
  for (int axis = 0; axis < array.shape.rank; ++axis) {
    const std::int64_t reach = (array.shape[axis] - 1) * array.strides[axis] * bytesOf(array.type);
    (reach < 0 ? bounds.first : bounds.second) += reach;
  }
  return bounds;
}

}  // namespace

std::string spell(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(std::span(shape.extents).first(shape.rank), " x "));
}

Shape checkedSize(const Shape& shape) {
  for (std::int64_t product = 1; const std::int64_t extent : shape.extents)
    if (extent < 0 ||
        __builtin_mul_overflow(product, std::max<std::int64_t>(extent, 1), &product) ||
        product > kMaxElements)
      refuse<std::length_error>("no array can have the shape {}", spell(shape));
  return shape;
}

int checkedAxis(const Shape& shape, int axis) {
  if (axis < 0 || axis >= shape.rank)
    refuse<std::out_of_range>("the shape {} has no axis {}", spell(shape), axis);
  return axis;
}

void checkIndex(const Shape& shape, int axis, std::int64_t index) {
  if (index < 0 || index >= shape[checkedAxis(shape, axis)])
    refuse<std::out_of_range>("the index {} is outside axis {} of the shape {}", index, axis,
                              spell(shape));
}

void checkDomain(const Shape& shape, int axis, const Domain<1>& domain) {
  const auto extent = static_cast<std::uint64_t>(shape[axis]);
  const __int128 last = domain.first() + (__int128{domain.length()} - 1) * domain.stride();
  // An empty domain may start just outside either end, as the reverse of an empty vector does.
  const bool fits = domain.length() == 0 ? domain.first() + 1 <= extent + 1
                                         : domain.length() <= extent && domain.first() < extent &&
                                               last >= 0 && last < extent;
  if (!fits)
    refuse<std::out_of_range>(
        "the domain (first {}, stride {}, length {}) is outside axis {} of the shape {}",
        domain.first(), domain.stride(), domain.length(), axis, spell(shape));
  if (domain.stride() == 0 && domain.length() > 1)
    refuse("a domain's stride cannot be 0; use broadcast to repeat elements");
}

Shape withExtent(Shape shape, int axis, std::int64_t extent) {
  shape.extents[axis] = extent;
  return shape;
}

Shape withoutAxis(const Shape& shape, int axis) {
  Shape rest{.rank = shape.rank - 1};
  for (int i = 0; i < rest.rank; ++i) rest.extents[i] = shape[i < axis ? i : i + 1];
  return rest;
}

Order orderFrom(int rank, int fastest) {
  Order order = {0, 1, 2};
  std::reverse(order.begin(), order.begin() + rank);
  if (const auto found = std::ranges::find(order, fastest); found != order.end())
    std::rotate(order.begin(), found, found + 1);
  return order;
}

int fastAxisOf(const Array& array) {
  const auto cost = [&](int axis) {
    return std::pair(array.shape[axis] <= 1, std::abs(array.strides[axis]));
  };
  int fastest = array.shape.rank - 1;
  for (int axis = fastest - 1; axis >= 0; --axis)
    if (cost(axis) < cost(fastest)) fastest = axis;
  return fastest;
}

bool isDense(const Array& array, const Order& order) {
  for (std::int64_t stride = 1; const int axis : order) {
    if (array.shape[axis] != 1 && array.strides[axis] != stride) return false;
    stride *= array.shape[axis];
  }
  return true;
}

bool isSameView(const Array& a, const Array& b) {
  return a.address == b.address && a.type == b.type && a.shape == b.shape &&
         std::equal(a.strides.begin(), a.strides.begin() + a.shape.rank, b.strides.begin());
}

bool mayOverlap(const Array& a, const Array& b) {
  if (a.storage != b.storage || a.shape.size() == 0 || b.shape.size() == 0) return false;
  const auto [startOfA, endOfA] = boundsOf(a);
  const auto [startOfB, endOfB] = boundsOf(b);
  return startOfA < endOfB && startOfB < endOfA;
}

Array flattened(Array array) {
  array.shape = shapeOf(array.shape.size());
  array.strides = {1};
  return array;
}

Array allocate(Element type, const Shape& shape, const Order& order) {
  return backed(denseArray(type, shape, order));
}

Array allocateZeros(Element type, const Shape& shape, const Order& order) {
  Array array = allocate(type, shape, order);
  clear(array.address, shape.size() * bytesOf(type));
  return array;
}

Array wrap(void* memory, Element type, const Shape& shape, const Order& order) {
  Array array = denseArray(type, shape, order);
  if (memory == nullptr && shape.size() != 0) refuse("a null pointer cannot be wrapped");
  if (std::bit_cast<std::uintptr_t>(memory) % bytesOf(realOf(type)) != 0)
    refuse("the memory at {} is not aligned for its elements", memory);
  return backed(std::move(array), memory);
}

Array section(Array array, int axis, const Domain<1>& domain) {
  checkDomain(array.shape, axis, domain);
  advance(array, axis, static_cast<std::int64_t>(domain.first()));
  array.shape.extents[axis] = static_cast<std::int64_t>(domain.length());
  if (domain.length() > 1) array.strides[axis] *= domain.stride();
  return array;
}

Array slice(Array array, int axis, std::int64_t index) {
  checkIndex(array.shape, checkedAxis(array.shape, axis), index);
  advance(array, axis, index);
  array.shape = withoutAxis(array.shape, axis);
  std::shift_left(array.strides.begin() + axis, array.strides.end(), 1);
  return array;
}

Array elementAt(Array array, const Coordinates& index) {
  for (int axis = 0; axis < array.shape.rank; ++axis) {
    if (index[axis] < 0 || index[axis] >= array.shape[axis])
      refuse<std::out_of_range>("the index ({}) is outside the shape {}",
                                fmt::join(std::span(index).first(array.shape.rank), ", "),
                                spell(array.shape));
    advance(array, axis, index[axis]);
  }
  array.shape = {};
  return array;
}

Array diagonal(Array matrix, std::int64_t offset) {
  if (offset < -matrix.shape[0] || offset > matrix.shape[1])
    refuse<std::out_of_range>("the shape {} has no diagonal {}", spell(matrix.shape), offset);
  const int axis = offset < 0 ? 0 : 1;
  advance(matrix, axis, std::abs(offset));
  matrix.shape = shapeOf(std::min(matrix.shape[axis] - std::abs(offset), matrix.shape[1 - axis]));
  matrix.strides = {matrix.strides[0] + matrix.strides[1]};
  return matrix;
}

Array permute(Array array, const std::array<int, kMaxRank>& axes) {
  const Shape shape = array.shape;
  const Coordinates strides = array.strides;
  for (int axis = 0; axis < shape.rank; ++axis) {
    array.shape.extents[axis] = shape[axes[axis]];
    array.strides[axis] = strides[axes[axis]];
  }
  return array;
}

Array part(Array array, int which) {
  array.type = realOf(array.type);
  array.address += which * bytesOf(array.type);
  for (std::int64_t& stride : array.strides) stride *= 2;
  return array;
}

}  // namespace pvtol::detail
