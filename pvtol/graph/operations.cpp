// The nodes that have kernels of their own, and what is composed of them.
#include <algorithm>
#include <limits>
#include <map>

#include "pvtol/graph/node.h"

namespace pvtol::detail {
namespace {

// A traced operation on other operands than its inputs.
class Substitution {
 public:
  Substitution(Term left, Term right) : left_(std::move(left)), right_(std::move(right)) {}

  Term operator()(const Term& term) {
    if (term->op == Op::Input) return term->variant == kLeftInput ? left_ : right_;
    if (!isElementwise(term->op)) return term;
    if (const auto found = done_.find(term.get()); found != done_.end()) return found->second;
    std::vector<Term> operands = term->operands;
    for (Term& operand : operands) operand = (*this)(operand);
    return done_[term.get()] = term->op == Op::Cast ? cast(operands[0], term->type)
                                                    : elementwise(term->op, std::move(operands));
  }

 private:
  const Term left_;
  const Term right_;
  std::map<const Node*, Term> done_;
};

std::int64_t halfSpectrum(std::int64_t length) { return length == 0 ? 0 : length / 2 + 1; }

Term convolution(const Term& taps, const Term& signal, const Shape& shape, int variant) {
  if (taps->shape.size() == 0) return at(constant(0, signal->type), shape, {});
  return make({.op = Op::Convolve,
               .type = signal->type,
               .shape = checkedSize(shape),
               .operands = {taps, signal},
               .variant = variant});
}

}  // namespace

Term reduce(const Term& term, int axis, const Term& operation, const Term& initial) {
  const Shape shape = axis == kAllAxes ? Shape() : withoutAxis(term->shape, axis);
  if (term->shape.size() == 0 && shape.size() != 0) {
    if (!initial) refuse("an array of the shape {} has nothing to reduce", spell(term->shape));
    return at(initial, shape, {});
  }
  const Term total = term->shape.rank == 0 ? term
                                           : make({.op = Op::Reduce,
                                                   .type = term->type,
                                                   .shape = shape,
                                                   .operands = {term, operation},
                                                   .axis = axis});
  return initial ? Substitution(initial, total)(operation) : total;
}

Term locate(const Term& term, int axis, const Term& extreme) {
  const Shape& shape = term->shape;
  Term position = constant(0);
  Term wanted = extreme;
  if (axis == kAllAxes) {
    for (int i = 0; i < shape.rank; ++i)
      position = position * size(shape[i]) + indexAlong(shape, i);
  } else {
    position = indexAlong(shape, axis);
    wanted = spread(extreme, shape, {axis == 0 ? 1 : 0, axis <= 1 ? 2 : 1});
  }
  // The extreme is a NaN only if all the elements are.
  const Term isIt =
      perform(Op::Or, perform(Op::Equal, term, wanted), perform(Op::Unequal, wanted, wanted));
  const Term earlier =
      perform(Op::Min, input(Element::S64, kLeftInput), input(Element::S64, kRightInput));
  return reduce(choose(isIt, position, constant(std::numeric_limits<std::int64_t>::max())), axis,
                earlier, {});
}

Term scan(const Term& term, int axis, const Term& operation, bool isExclusive) {
  return make({.op = Op::Scan,
               .type = term->type,
               .shape = term->shape,
               .operands = {term, operation},
               .axis = axis,
               .variant = isExclusive});
}

Term search(const Term& sorted, const Term& queries, bool isUpperBound) {
  if (sorted->shape.size() == 0) return at(constant(0), queries->shape, {});
  return make({.op = Op::Search,
               .type = Element::S64,
               .shape = queries->shape,
               .operands = {sorted, queries},
               .variant = isUpperBound});
}

Term partialFft(const Term& term, int axis, Transform kind, std::int64_t kept) {
  return make({.op = Op::Fft,
               .type = term->type,
               .shape = withExtent(term->shape, axis, kept),
               .operands = {term},
               .axis = axis,
               .variant = static_cast<int>(kind)});
}

Term fft(const Term& term, int axis, bool isInverse) {
  return partialFft(term, axis, isInverse ? Transform::Inverse : Transform::Forward,
                    term->shape[axis]);
}

Term realFft(const Term& term, int axis) {
  return partialFft(term, axis, Transform::OfReals,
                    halfSpectrum(term->shape[checkedAxis(term->shape, axis)]));
}

Term realInverseFft(const Term& half, int axis, std::int64_t length) {
  const Shape shape = withExtent(half->shape, checkedAxis(half->shape, axis), length);
  if (half->shape[axis] != halfSpectrum(length))
    refuse("a half spectrum of the shape {} does not give the shape {}", spell(half->shape),
           spell(shape));
  const Term index = indexAlong(shape, axis);
  const Term mirrored = size(length) - index;
  const Term value = along(half, axis, perform(Op::Min, index, mirrored));
  const Term whole = choose(perform(Op::Less, mirrored, index), perform(Op::Conj, value), value);
  return perform(Op::Real, fft(whole, axis, true));
}

Term filter(const Term& taps, const Term& signal) {
  Shape shape = signal->shape;
  if (taps->shape.rank == 2) {
    if (shape.rank == 1) shape = shapeOf(taps->shape[0], shape[0]);
    if (shape[0] != taps->shape[0])
      refuse("filters of the shape {} do not match signals of the shape {}", spell(taps->shape),
             spell(signal->shape));
  }
  return convolution(taps, signal, shape, kFilterBank);
}

Term convolve(const Term& taps, const Term& signal, support_region_type support) {
  Shape shape = signal->shape;
  for (int axis = 0; axis < shape.rank && support != support_same; ++axis) {
    const std::int64_t reach = taps->shape[axis] - 1;
    std::int64_t& extent = shape.extents[axis];
    if (extent == 0 || reach < 0)
      extent = 0;
    else
      extent = support == support_full ? extent + reach : std::max<std::int64_t>(extent - reach, 0);
  }
  return convolution(taps, signal, shape, support);
}

Term product(const Term& left, const Term& right) {
  const Shape& a = left->shape;
  const Shape& b = right->shape;
  if (a[a.rank - 1] != b[0])
    refuse("the shapes {} and {} cannot be multiplied", spell(a), spell(b));
  const Shape shape = a.rank == 1   ? shapeOf(b[1])
                      : b.rank == 1 ? shapeOf(a[0])
                                    : shapeOf(a[0], b[1]);
  if (b[0] == 0) return at(constant(0, left->type), shape, {});
  return make({.op = Op::Product,
               .type = left->type,
               .shape = checkedSize(shape),
               .operands = {left, right}});
}

}  // namespace pvtol::detail
