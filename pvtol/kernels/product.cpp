// Matrix products. Both operands are first packed into panels, which is where their own expressions
// and layouts are dealt with. Then 16 threads keep a tile of the result in registers over the whole
// inner dimension, and read one panel of each operand from start to end.
#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

constexpr int kTilesPerBlock = 8;  // One above the other, so that they share the right panel.

// A thread's part of a tile fills three quarters of a CPU's vector registers.
struct Tile {
  int rows = 6;
  int vectors;

  explicit Tile(Element type) : vectors(16 / bytesOf(type)) {}
  int columns() const { return vectors * kLanes; }
};

// Past its edges a matrix repeats its last row and column, which reach no result.
Term padded(const Term& matrix, const Term& row, const Term& column) {
  const auto within = [&](const Term& index, int axis) {
    return perform(Op::Min, index, size(matrix->shape[axis] - 1));
  };
  return at(matrix, row->shape, {within(row, 0), within(column, 1)});
}

// [panel][k / 16][row][k % 16]: runs of 16 stay whole, so packing needs no transposition.
Term packLeft(const Term& left, Tile tile) {
  const Shape shape = shapeOf(divideUp(left->shape[0], tile.rows), divideUp(left->shape[1], kLanes),
                              tile.rows * kLanes);
  const Term inner = indexAlong(shape, 2);
  return padded(
      left, indexAlong(shape, 0) * constant(tile.rows) + perform(Op::Shr, inner, constant(4)),
      indexAlong(shape, 1) * constant(kLanes) + perform(Op::And, inner, constant(kLanes - 1)));
}

// [panel][k][column]
Term packRight(const Term& right, Tile tile) {
  const Shape shape =
      shapeOf(divideUp(right->shape[1], tile.columns()), right->shape[0] * tile.columns());
  const Term inner = indexAlong(shape, 1);
  const Term shift = constant(std::countr_zero<unsigned>(tile.columns()));
  return padded(right, perform(Op::Shr, inner, shift),
                indexAlong(shape, 0) * constant(tile.columns()) +
                    perform(Op::And, inner, constant(tile.columns() - 1)));
}

Term packed(Plan& plan, const Term& panels) {
  Array array = temporary(panels->type, panels->shape);
  plan.assign(array, panels);
  return load(flattened(array));
}

// A matrix by a vector is a sum along one axis.
Term asReduction(const Term& left, const Term& right) {
  const bool isMatrixLeft = left->shape.rank == 2;
  const Term& matrix = isMatrixLeft ? left : right;
  const int axis = isMatrixLeft ? 1 : 0;
  return reduce(matrix * spread(isMatrixLeft ? right : left, matrix->shape, {axis}), axis,
                addition(matrix->type), {});
}

}  // namespace

void planProduct(Plan& plan, const Sink& sink) {
  const Term& left = sink.producer->operands[0];
  const Term& right = sink.producer->operands[1];
  if (sink.shape.rank == 1) return planAs(plan, sink, asReduction(left, right));

  Call call(plan, "product");
  const Element type = call.fixed(left->type);
  const Tile tile(type);
  const Formula readLeft = call.read(packed(plan, packLeft(left, tile)));
  const Formula readRight = call.read(packed(plan, packRight(right, tile)));
  const Formula write = call.write(sink);
  const Slot height = call.argument(sink.shape[0]);
  const Slot width = call.argument(sink.shape[1]);
  const Slot depth = call.argument(left->shape[1]);

  const Coordinates grid = {divideUp(sink.shape[0], tile.rows * kTilesPerBlock),
                            divideUp(sink.shape[1], tile.columns()), 1};
  call.launch(grid, {kLanes * kTilesPerBlock, 1, 1}, 0, [&](Writer& writer) {
    const Value lane = wide(threadIndex(writer) % kLanes);
    const Value top =
        (blockIndex(writer, 0) * kTilesPerBlock + wide(threadIndex(writer) / kLanes)) * tile.rows;
    const Value firstColumn = blockIndex(writer, 1) * tile.columns();
    writer.when(top < height(writer), [&] {
      const std::vector<Accumulator> sums = zeroSums(writer, type, tile.rows * tile.vectors);
      const Value leftPanel = top * ((depth(writer) + (kLanes - 1)) & -kLanes);
      const Value rightPanel = firstColumn * depth(writer) + lane;
      writer.loopAtLeastOnce(0, depth(writer), 1, [&](const Value& k) {
        const Value first = leftPanel + (k & -kLanes) * tile.rows + (k & (kLanes - 1));
        std::vector<Number> columns(tile.vectors);
        for (int v = 0; v < tile.vectors; ++v)
          columns[v] = readRight(writer, {rightPanel + k * tile.columns() + v * kLanes});
        for (int row = 0; row < tile.rows; ++row) {
          const Number factor = readLeft(writer, {first + row * kLanes});
          for (int v = 0; v < tile.vectors; ++v) {
            const Accumulator& sum = sums[row * tile.vectors + v];
            sum.set(multiplyAdd(factor, columns[v], sum.get()));
          }
        }
      });
      for (int i = 0; i < std::ssize(sums); ++i) {
        const Position at = {top + i / tile.vectors,
                             firstColumn + lane + i % tile.vectors * kLanes};
        writer.when((at[0] < height(writer)) & (at[1] < width(writer)),
                    [&] { write(writer, at, sums[i].get()); });
      }
    });
  });
}

}  // namespace pvtol::detail
