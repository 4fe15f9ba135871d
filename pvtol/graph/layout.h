// Facts about element types, shapes and the layout of arrays.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "pvtol/array.h"

namespace pvtol::detail {

constexpr bool isComplex(Element type) { return type >= Element::C32; }
constexpr bool isInexact(Element type) { return type >= Element::F32; }
constexpr bool isSignedInteger(Element type) { return type >= Element::S8 && type <= Element::S64; }
constexpr Element realOf(Element type) {
  return type == Element::C32 ? Element::F32 : type == Element::C64 ? Element::F64 : type;
}
constexpr Element complexOf(Element type) {
  return realOf(type) == Element::F32 ? Element::C32 : Element::C64;
}
constexpr int bytesOf(Element type) {
  constexpr int kBytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16};
  return kBytes[static_cast<int>(type)];
}

constexpr std::int64_t divideUp(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

template <class Error = std::invalid_argument, class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error("pvtol: " + fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Like "[3 x 4]".
std::string spell(const Shape& shape);
// Refuses extents that are negative or whose product could overflow an address.
Shape checkedSize(const Shape& shape);
void checkIndex(const Shape& shape, int axis, std::int64_t index);
Shape withExtent(Shape shape, int axis, std::int64_t extent);
Shape withoutAxis(const Shape& shape, int axis);

// That axis first, and then the others as in row order. Without an axis, it is row order.
Order orderFrom(int rank, int fastest = -1);
// The axis with the shortest steps. -1 for rank 0.
int fastAxisOf(const Array& array);
bool isDense(const Array& array, const Order& order);
bool isSameView(const Array& a, const Array& b);
// Conservative: views that interleave count as overlapping.
bool mayOverlap(const Array& a, const Array& b);
// The elements of a dense array as a vector.
Array flattened(Array array);

}  // namespace pvtol::detail
