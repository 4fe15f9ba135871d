// How kernels lay their grids over a shape.
#pragma once

#include "pvtol/plan/call.h"

namespace pvtol::detail {

// So many neighbouring threads make one vector on a CPU, and half a warp on a GPU.
inline constexpr int kLanes = 16;
inline constexpr int kWarp = ocelot::kWarpSize;

// Launches a thread for each position. Neighbouring threads follow `fastAxis`.
void sweep(Call& call, const Shape& shape, int fastAxis,
           const std::function<void(Writer&, const Position&)>& body);

// For blocks that work along one axis: the grid's y and z are the other two.
class Lines {
 public:
  Lines(Call& call, const Shape& shape, int axis)
      : shape_(shape), order_(call.fixed(orderFrom(shape.rank, axis))) {}

  Coordinates grid(std::int64_t blocksAlong) const {
    return {blocksAlong, shape_[order_[1]], shape_[order_[2]]};
  }
  Position at(Writer& writer, const Value& index) const {
    return arrange(order_, index, blockIndex(writer, 1), blockIndex(writer, 2));
  }

  static Position arrange(const Order& order, const Value& fast, const Value& middle,
                          const Value& slow) {
    Position position;
    position[order[0]] = fast;
    position[order[1]] = middle;
    position[order[2]] = slow;
    return position;
  }

 private:
  Shape shape_;
  Order order_;
};

inline Position moved(Position position, int axis, const Value& index) {
  position[axis] = index;
  return position;
}

// The formula's value where the condition holds, and elsewhere zero.
Number readIf(const Value& condition, Element type, const Formula& formula,
              const Position& position);

// The axis that threads should follow to read the term.
inline int fastAxisOf(const Term& term) {
  return term->fastAxis >= 0 ? term->fastAxis : term->shape.rank - 1;
}

}  // namespace pvtol::detail
