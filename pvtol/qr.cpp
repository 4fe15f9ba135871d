// Householder's QR, as array statements: a few kernels for each column, the same for every column,
// and no value visits the host.
#include "pvtol/plan/plan.h"

namespace pvtol::detail {
namespace {

// From that index on, along each axis.
Array tail(Array array, std::int64_t first) {
  for (int axis = 0; axis < array.shape.rank; ++axis)
    array = section(array, axis, Domain<1>(first, 1, array.shape[axis] - first));
  return array;
}

// The v of length sqrt(2) for which 1 - v v' reflects x onto the first axis; or 0 if x is.
Term reflectorOf(const Term& x) {
  const Element real = realOf(x->type);
  const Term zero = constant(0, real);
  const Term one = constant(1, real);
  const auto over = [&](const Term& a, const Term& b) { return a / cast(b, a->type); };
  const auto nonzero = [&](const Term& a) { return choose(perform(Op::Equal, a, zero), one, a); };

  // Scaled first, since its squares might overflow or vanish.
  const Term larger = perform(Op::Max, input(real, kLeftInput), input(real, kRightInput));
  const Term largest = reduce(perform(Op::Abs, x), kAllAxes, larger, {});
  const Term scaled = over(x, nonzero(largest));
  const Term squares = perform(Op::Real, scaled * perform(Op::Conj, scaled));
  const Term norm = perform(Op::Sqrt, reduce(squares, kAllAxes, addition(real), {}));

  const Term head = slice(scaled, 0, 0);
  const Term headSize = perform(Op::Abs, head);
  const Term phase =
      choose(perform(Op::Equal, headSize, zero), cast(one, x->type), over(head, headSize));
  const Term isHead = perform(Op::Equal, indexAlong(x->shape, 0), constant(0));
  const Term direction = choose(isHead, scaled + phase * cast(norm, x->type), scaled);
  return over(direction, nonzero(perform(Op::Sqrt, norm * (norm + headSize))));
}

void reflect(const Array& matrix, const Array& reflector) {
  const Term v = load(reflector);
  const Term weights = product(perform(Op::Conj, v), load(matrix));
  assign(matrix, load(matrix) - spread(v, matrix.shape, {0}) * spread(weights, matrix.shape, {1}));
}

}  // namespace

void factorQr(const Array& q, const Array& r, const Term& matrix) {
  const std::int64_t count = q.shape[1];
  const Array work = temporary(matrix->type, matrix->shape);
  const Array reflectors = temporary(matrix->type, shapeOf(count, matrix->shape[0]));
  const auto reflector = [&](std::int64_t j) { return tail(slice(reflectors, 0, j), j); };
  assign(work, matrix);
  for (std::int64_t j = 0; j < count; ++j) {
    assign(reflector(j), load(tail(slice(work, 1, j), j)));
    assign(reflector(j), reflectorOf(load(reflector(j))));
    reflect(tail(work, j), reflector(j));
  }
  const auto compareIndices = [](Op op, const Shape& shape) {
    return perform(op, indexAlong(shape, 0), indexAlong(shape, 1));
  };
  assign(r, choose(compareIndices(Op::LessOrEqual, r.shape), load(section(work, 0, count)),
                   constant(0, r.type)));
  assign(q, cast(compareIndices(Op::Equal, q.shape), q.type));
  for (std::int64_t j = count - 1; j >= 0; --j) reflect(tail(q, j), reflector(j));
}

}  // namespace pvtol::detail
