// The nodes behind a Term, and shorthand for the library's own expressions.
#pragma once

#include "pvtol/graph/layout.h"
#include "pvtol/term.h"

namespace pvtol::detail {

struct UserProxy;

enum class Transform { Forward, Inverse, OfReals };

// Of a Convolve node, after the values of support_region_type.
inline constexpr int kFilterBank = support_min + 1;

// The operands of those with kernels of their own:
//
//   Reduce    source, operation    along `axis`, or kAllAxes
//   Scan      source, operation    along `axis`; `variant` is whether it is exclusive
//   Search    sorted, queries      `variant` is whether it finds the upper bound
//   Fft       source               along `axis`; `variant` is a Transform
//   Convolve  taps, signal         `variant` is the support, or kFilterBank
//   Product   left, right
//   Proxy     those of the pattern
//
// Checked has an index, and a Size for each extent of the shape whose `axis` it indexes.
struct Node {
  Op op = Op::Load;
  Element type = Element::Bool;
  Shape shape;
  std::vector<Term> operands;
  int axis = 0;
  int variant = 0;                         // Also the number of an Input or a Placeholder.
  std::array<std::uint64_t, 2> bits = {};  // Of a Scalar's parts, a Size or a Constant.
  Array array;
  std::shared_ptr<const UserProxy> proxy;

  // The axis along which the largest array beneath is contiguous, or -1, and that array's size.
  int fastAxis = -1;
  std::int64_t footprint = 0;
  // Whether elementwise operations alone lead down to a node with a kernel of its own.
  bool leadsToKernel = false;
  // Whether it depends on an Input, which has a value only inside a reduction's or a scan's kernel.
  bool needsInput = false;
};

constexpr bool isElementwise(Op op) { return op >= Op::Cast && op <= Op::Select; }
constexpr bool hasKernel(Op op) { return op >= Op::Reduce && op <= Op::Proxy; }

// Fills in what follows from the operands.
Term make(Node node);
Term withOperands(const Node& node, std::vector<Term> operands);
// Refuses a term that depends on an Input.
void requireValue(const Term& term);

// A small whole number, in any type.
Term constant(std::int64_t value, Element type = Element::S64);
// An extent or an offset, which may change without new code.
Term size(std::int64_t value);
// `indices` have that shape, or rank 0.
Term at(const Term& source, const Shape& shape, std::vector<Term> indices);
// The indices that leave each element where it is.
std::vector<Term> identityIndices(const Shape& shape);
// Takes the source at `index` along one axis. The result has the shape of `index`.
Term along(const Term& source, int axis, const Term& index);
// The first `kept` outputs.
Term partialFft(const Term& term, int axis, Transform kind, std::int64_t kept);
// The operation of a sum.
Term addition(Element type);

inline Term perform(Op op, const Term& a) { return elementwise(op, {a}); }
inline Term perform(Op op, const Term& a, const Term& b) { return elementwise(op, {a, b}); }
inline Term choose(const Term& condition, const Term& a, const Term& b) {
  return elementwise(Op::Select, {condition, a, b});
}
inline Term operator+(const Term& a, const Term& b) { return perform(Op::Add, a, b); }
inline Term operator-(const Term& a, const Term& b) { return perform(Op::Sub, a, b); }
inline Term operator*(const Term& a, const Term& b) { return perform(Op::Mul, a, b); }
inline Term operator/(const Term& a, const Term& b) { return perform(Op::Div, a, b); }
inline Term operator%(const Term& a, const Term& b) { return perform(Op::Rem, a, b); }

// Refuses two shapes that differ, unless one has rank 0. Returns the other.
Shape commonShape(const Shape& a, const Shape& b);
// Each index is checked against its axis of `indexed`.
std::vector<Term> checkedIndices(std::vector<Term> indices, const Shape& indexed);

}  // namespace pvtol::detail
