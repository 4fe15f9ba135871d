// Leaves, elementwise operations, and the nodes that move elements.
#include "pvtol/graph/node.h"

#include <algorithm>
#include <cstring>

namespace pvtol::detail {
namespace {

void findFastAxis(Node& node) {
  const auto consider = [&](int axis, std::int64_t footprint) {
    // In a tie the later axis wins, as it does in `row * width + column`.
    if (axis < 0 || std::pair(footprint, axis) < std::pair(node.footprint, node.fastAxis)) return;
    node.fastAxis = axis;
    node.footprint = footprint;
  };
  if (node.op == Op::Load) {
    consider(fastAxisOf(node.array), node.shape.size());
  } else if (node.op == Op::Index) {
    consider(node.axis, 0);
  } else if (node.op == Op::At) {
    const Node& source = *node.operands[0];
    if (source.fastAxis >= 0)
      consider(node.operands[1 + source.fastAxis]->fastAxis, source.footprint);
  } else if (node.op == Op::Fft || node.op == Op::Scan) {
    const Node& source = *node.operands[0];
    consider(source.footprint != 0 ? source.fastAxis : node.shape.rank - 1, node.shape.size());
  } else if (hasKernel(node.op)) {
    consider(node.shape.rank - 1, node.shape.size());
  } else {
    for (const Term& operand : node.operands) consider(operand->fastAxis, operand->footprint);
  }
}

Element resultOf(Op op, Element operands) {
  switch (op) {
    case Op::Abs:
    case Op::Real:
    case Op::Imag:
    case Op::Arg: return realOf(operands);
    case Op::Complex: return complexOf(operands);
    case Op::Equal:
    case Op::Unequal:
    case Op::Less:
    case Op::LessOrEqual: return Element::Bool;
    default: return operands;
  }
}

Shape commonShapeOf(Shape shape, const std::vector<Term>& terms) {
  for (const Term& term : terms) shape = commonShape(shape, term->shape);
  return shape;
}

}  // namespace

Term make(Node node) {
  findFastAxis(node);
  node.leadsToKernel =
      hasKernel(node.op) ||
      (isElementwise(node.op) && std::ranges::any_of(node.operands, &Node::leadsToKernel));
  if (isElementwise(node.op)) {
    node.needsInput = std::ranges::any_of(node.operands, &Node::needsInput);
  } else {
    node.needsInput = node.op == Op::Input;
    const bool hasOperation = node.op == Op::Reduce || node.op == Op::Scan;
    for (std::size_t i = 0; i < (hasOperation ? 1 : node.operands.size()); ++i)
      requireValue(node.operands[i]);
  }
  return std::make_shared<const Node>(std::move(node));
}

void requireValue(const Term& term) {
  if (term->needsInput)
    refuse("the operation of a reduction or a scan can use its arguments only elementwise");
}

Term withOperands(const Node& node, std::vector<Term> operands) {
  Node copy = node;
  copy.operands = std::move(operands);
  copy.fastAxis = -1;
  copy.footprint = 0;
  return make(std::move(copy));
}

const Shape& shapeOf(const Term& term) { return term->shape; }

Shape commonShape(const Shape& a, const Shape& b) {
  if (a.rank != 0 && b.rank != 0 && a != b)
    refuse("the shapes {} and {} do not match", spell(a), spell(b));
  return a.rank != 0 ? a : b;
}

Term load(const Array& array) {
  if (array.isVacant) refuse("a view that is vacant, or was moved from, has no value");
  return make({.op = Op::Load, .type = array.type, .shape = array.shape, .array = array});
}

Term scalar(Element type, const void* value) {
  Node node{.op = Op::Scalar, .type = type};
  const int bytes = bytesOf(realOf(type));
  for (int i = 0; i * bytes < bytesOf(type); ++i)
    std::memcpy(&node.bits[i], static_cast<const std::byte*>(value) + i * bytes, bytes);
  return make(std::move(node));
}

Term constant(std::int64_t value, Element type) {
  const auto bits = static_cast<std::uint64_t>(value);
  return make({.op = Op::Constant, .type = type, .bits = {bits}});
}

Term size(std::int64_t value) {
  return make({.op = Op::Size, .type = Element::S64, .bits = {static_cast<std::uint64_t>(value)}});
}

Term input(Element type, int number) {
  return make({.op = Op::Input, .type = type, .variant = number});
}

// With extents of 1, which every operation takes.
Term placeholder(Element type, int rank, int number) {
  return make({.op = Op::Placeholder, .type = type, .shape = {.rank = rank}, .variant = number});
}

Term indexAlong(const Shape& shape, int axis) {
  return make({.op = Op::Index,
               .type = Element::S64,
               .shape = checkedSize(shape),
               .axis = checkedAxis(shape, axis)});
}

Term cast(const Term& term, Element type) {
  if (term->type == type) return term;
  return make({.op = Op::Cast, .type = type, .shape = term->shape, .operands = {term}});
}

Term elementwise(Op op, std::vector<Term> operands) {
  return make({.op = op,
               .type = resultOf(op, operands.back()->type),
               .shape = commonShapeOf({}, operands),
               .operands = std::move(operands)});
}

Term addition(Element type) { return input(type, kLeftInput) + input(type, kRightInput); }

Term conform(const Term& value, const std::vector<Term>& others) {
  const Shape shape = commonShapeOf(value->shape, others);
  return shape == value->shape ? value : at(value, shape, {});
}

Term at(const Term& source, const Shape& shape, std::vector<Term> indices) {
  indices.insert(indices.begin(), source);
  return make({.op = Op::At,
               .type = source->type,
               .shape = checkedSize(shape),
               .operands = std::move(indices)});
}

std::vector<Term> identityIndices(const Shape& shape) {
  std::vector<Term> indices(shape.rank);
  for (int axis = 0; axis < shape.rank; ++axis) indices[axis] = indexAlong(shape, axis);
  return indices;
}

Term along(const Term& source, int axis, const Term& index) {
  std::vector<Term> indices = identityIndices(index->shape);
  indices[axis] = index;
  return at(source, index->shape, std::move(indices));
}

Term spread(const Term& term, const Shape& shape, const std::array<int, kMaxRank>& axes) {
  std::vector<Term> indices;
  for (int axis = 0; axis < term->shape.rank; ++axis) {
    if (term->shape[axis] != shape[axes[axis]])
      refuse("the shape {} does not match axis {} of the shape {}", spell(term->shape), axes[axis],
             spell(shape));
    indices.push_back(indexAlong(shape, axes[axis]));
  }
  return at(term, shape, std::move(indices));
}

Term section(const Term& term, int axis, const Domain<1>& domain) {
  checkDomain(term->shape, axis, domain);
  const Shape shape = withExtent(term->shape, axis, static_cast<std::int64_t>(domain.length()));
  const Term stride = domain.stride() == 1 || domain.stride() == -1 ? constant(domain.stride())
                                                                    : size(domain.stride());
  const Term first = size(static_cast<std::int64_t>(domain.first()));
  return along(term, axis, indexAlong(shape, axis) * stride + first);
}

Term slice(const Term& term, int axis, std::int64_t index) {
  checkIndex(term->shape, checkedAxis(term->shape, axis), index);
  const Shape shape = withoutAxis(term->shape, axis);
  std::vector<Term> indices = identityIndices(shape);
  indices.insert(indices.begin() + axis, size(index));
  return at(term, shape, std::move(indices));
}

Term window(const Term& term, const Shape& shape, const Coordinates& offsets, Boundary boundary) {
  const Term zero = constant(0, term->type);
  if (term->shape.size() == 0) return at(zero, shape, {});
  std::vector<Term> indices = identityIndices(shape);
  Term isInside;
  for (int axis = 0; axis < shape.rank; ++axis) {
    const std::int64_t extent = term->shape[axis];
    Term& index = indices[axis];
    if (boundary == Boundary::wrap) {
      const Term end = size(extent);
      index = index + size((offsets[axis] % extent + extent) % extent);
      index = choose(perform(Op::Less, index, end), index, index - end);
      continue;
    }
    const Term moved = index + size(std::clamp(offsets[axis], -shape[axis], extent));
    index = perform(Op::Min, perform(Op::Max, moved, constant(0)), size(extent - 1));
    const Term stayed = perform(Op::Equal, index, moved);
    isInside = isInside ? perform(Op::And, isInside, stayed) : stayed;
  }
  const Term value = at(term, shape, std::move(indices));
  return boundary == Boundary::zero && isInside ? choose(isInside, value, zero) : value;
}

std::vector<Term> checkedIndices(std::vector<Term> indices, const Shape& indexed) {
  for (int axis = 0; axis < indexed.rank; ++axis) {
    Node node{.op = Op::Checked,
              .type = Element::S64,
              .shape = indices[axis]->shape,
              .operands = {indices[axis]},
              .axis = axis};
    for (int i = 0; i < indexed.rank; ++i) node.operands.push_back(size(indexed[i]));
    indices[axis] = make(std::move(node));
  }
  return indices;
}

Term gather(const Term& term, std::vector<Term> indices) {
  const Shape shape = commonShapeOf({}, indices);
  return at(term, shape, checkedIndices(std::move(indices), term->shape));
}

}  // namespace pvtol::detail
