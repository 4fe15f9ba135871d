// Where an array's elements are, and in what order.
#pragma once

#include "pvtol/array.h"

namespace pvtol {

// Waits until the device has done all that was asked of it. Throws if a kernel has failed.
void synchronize();

// The axes, from the one whose index changes slowest in memory.
template <dimension_type First = 0, dimension_type Second = 1, dimension_type Third = 2>
struct tuple {
  static_assert((1 << First | 1 << Second | 1 << Third) == 7, "pvtol: an order names 0, 1 and 2");
  static constexpr std::array<dimension_type, 3> axes = {First, Second, Third};
};

using row1_type = tuple<0, 1, 2>;
using row2_type = tuple<0, 1, 2>;
using row3_type = tuple<0, 1, 2>;
using col1_type = tuple<0, 1, 2>;
using col2_type = tuple<1, 0, 2>;
using col3_type = tuple<2, 1, 0>;
using plane3_type = tuple<2, 0, 1>;  // A matrix in row order for each value of the last index.

// The whole array is on the program's device.
struct LocalMap {};
using Local_map = LocalMap;

// Elements without gaps. Copies of a block share them.
template <dimension_type Rank, class T, class Order = tuple<>, class Map = LocalMap>
class Dense {
  static_assert(Rank >= 0 && Rank <= detail::kMaxRank, "pvtol: an array has at most 3 dimensions");
  static_assert(std::is_same_v<Map, LocalMap>, "pvtol: LocalMap is the only map");

 public:
  using value_type = T;
  using order_type = Order;
  using map_type = Map;
  static constexpr dimension_type dim = Rank;
  static constexpr detail::Order kOrder = {Order::axes[2], Order::axes[1], Order::axes[0]};

  // Of zeros.
  explicit Dense(const Domain<Rank>& domain, const Map& /*map*/ = {})
      : array_(detail::allocateZeros(detail::elementOf<T>(), detail::shapeOf(domain), kOrder)) {}
  // On the program's own memory, which must outlive the block, its views and their expressions.
  Dense(const Domain<Rank>& domain, T* memory, const Map& /*map*/ = {})
      : array_(detail::wrap(memory, detail::elementOf<T>(), detail::shapeOf(domain), kOrder)) {}

  // Kernels use the program's memory in place. So the program may touch it once they are done, and
  // handing it back takes no work.
  void release(bool /*update*/ = true) const { synchronize(); }
  void admit(bool /*update*/ = true) const {}

  length_type size() const { return array_.shape.size(); }
  const detail::Array& array() const { return array_; }

 private:
  detail::Array array_;
};

}  // namespace pvtol
