#pragma once

#include <vector>

#include "pvtol/graph/node.h"

namespace pvtol::detail {

struct Store {
  Array target;
  Term value;
  std::vector<Term> indices;  // None to store at the sink's own position.
  Term mask;                  // Null to store everywhere.

  bool isPlain() const { return indices.empty() && !mask; }
};

// What a kernel does at each position of a shape. The terms may contain the `producer`, whose value
// there the kernel has just computed: that is how an expression fuses with the kernel beneath it.
struct Sink {
  Shape shape;
  std::vector<Store> stores;
  Term producer;

  static Sink of(const Array& target, const Term& value) {
    return {target.shape, {{target, value}}};
  }
  // Stores what the kernel computes, as it is.
  static Sink into(const Array& target) { return of(target, input(target.type, kLeftInput)); }
};

}  // namespace pvtol::detail
