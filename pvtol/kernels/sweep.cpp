#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {

void sweep(Call& call, const Shape& shape, int fastAxis,
           const std::function<void(Writer&, const Position&)>& body) {
  const int rank = call.fixed(shape.rank);
  const Order order = call.fixed(orderFrom(rank, fastAxis));
  const Dim3 block = rank == 0 ? Dim3{1, 1, 1} : rank == 1 ? Dim3{256, 1, 1} : Dim3{64, 4, 1};
  const Slot width = call.argument(shape[order[0]]);
  const Slot height = call.argument(shape[order[1]]);
  const Coordinates grid = {divideUp(shape[order[0]], block.x), divideUp(shape[order[1]], block.y),
                            shape[order[2]]};
  call.launch(grid, block, 0, [&](Writer& writer) {
    if (rank == 0) return body(writer, {});
    const Value x = blockIndex(writer, 0) * block.x + wide(threadIndex(writer));
    if (rank == 1) return writer.when(x < width(writer), [&] { body(writer, {x}); });
    const Value y = blockIndex(writer, 1) * block.y + wide(writer.special(ir::Special::TidY));
    writer.when(y < height(writer), [&] {
      writer.when(x < width(writer),
                  [&] { body(writer, Lines::arrange(order, x, y, blockIndex(writer, 2))); });
    });
  });
}

Number readIf(const Value& condition, Element type, const Formula& formula,
              const Position& position) {
  Writer& writer = condition.writer();
  const Accumulator value(type, zeroOf(writer, type));
  writer.when(condition, [&] { value.set(formula(writer, position)); });
  return value.get();
}

}  // namespace pvtol::detail
