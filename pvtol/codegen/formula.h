// An expression as a kernel sees it: a list of steps without sizes, addresses or scalars, which are
// in the launch's arguments. Equal formulas give equal code, so their bytes are the key to it.
#pragma once

#include <array>
#include <vector>

#include "pvtol/codegen/number.h"

namespace pvtol::detail {

inline constexpr int kNoStep = -1;

// Beside the elementwise operations:
//
//   Input     the kernel's input number `value`
//   Scalar    the argument in slot `value`, and the next for a complex one
//   Constant  `value`
//   Load      of the element at an offset, from the address in slot `value`
//   Store     likewise, of a value, and if there is a third operand, only where that is true
struct Step {
  Op op = Op::Input;
  Element type = Element::S64;
  std::array<int, 3> operands = {kNoStep, kNoStep, kNoStep};  // Earlier steps.
  std::int64_t value = 0;

  auto operator<=>(const Step&) const = default;
};
static_assert(std::has_unique_object_representations_v<Step>);

// An index along each axis, as S64. Those beyond the rank may be missing.
using Position = std::array<Value, kMaxRank>;

struct Formula {
  std::vector<Step> steps;
  int result = kNoStep;

  // Emits the steps, and returns the result if there is one.
  Number operator()(Writer& writer, const Position& position, const Number& left = {},
                    const Number& right = {}) const;
};

}  // namespace pvtol::detail
