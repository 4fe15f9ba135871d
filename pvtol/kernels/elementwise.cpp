// Kernels that compute each element alone: plain ones, the corner turn, and search.
#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

constexpr int kTile = 32;
constexpr int kTileRows = 8;  // A block's height.
constexpr int kMinTurnedExtent = 8;

// A block reads a tile along the value's contiguous axis, and writes it along the target's.
void planCornerTurn(Plan& plan, const Array& target, const Term& value) {
  Call call(plan, "corner_turn");
  const Element type = call.fixed(target.type);
  const int readAxis = value->fastAxis;
  const int writeAxis = fastAxisOf(target);
  const Order order = call.fixed(Order{writeAxis, readAxis, kMaxRank - readAxis - writeAxis});
  const Formula read = call.read(value, Reading::InPlace);
  const Formula write = call.write(Sink::into(target));
  const Shape& shape = target.shape;
  const Slot width = call.argument(shape[writeAxis]);
  const Slot height = call.argument(shape[readAxis]);
  std::uint32_t sharedBytes = 0;
  constexpr int kPitch = kTile + 1;  // So that a column spreads over a GPU's banks.
  const SharedArray tile(type, kTile * kPitch, sharedBytes);

  const Coordinates grid = {divideUp(shape[writeAxis], kTile), divideUp(shape[readAxis], kTile),
                            shape[order[2]]};
  call.launch(grid, {kTile, kTileRows, 1}, sharedBytes, [&](Writer& writer) {
    const auto forTile = [&](bool isReading, const auto& visit) {
      writer.loopAtLeastOnce(
          0, writer.integer(ir::Type::U32, kTile), kTileRows, [&](const Value& top) {
            const Value lane = threadIndex(writer);
            const Value line = top + writer.special(ir::Special::TidY);
            const Value x = isReading ? line : lane;
            const Value y = isReading ? lane : line;
            const Position position =
                Lines::arrange(order, blockIndex(writer, 0) * kTile + wide(x),
                               blockIndex(writer, 1) * kTile + wide(y), blockIndex(writer, 2));
            writer.when(
                (position[writeAxis] < width(writer)) & (position[readAxis] < height(writer)),
                [&] { visit(position, x * kPitch + y); });
          });
    };
    forTile(true,
            [&](const Position& at, const Value& cell) { tile.store(cell, read(writer, at)); });
    writer.barrier();
    forTile(false,
            [&](const Position& at, const Value& cell) { write(writer, at, tile.load(cell)); });
  });
}

bool turnsCorner(const Array& target, const Node& value) {
  const int axis = fastAxisOf(target);
  return value.fastAxis >= 0 && value.fastAxis != axis &&
         2 * value.footprint > target.shape.size() &&
         std::min(target.shape[axis], target.shape[value.fastAxis]) >= kMinTurnedExtent;
}

int fastAxisOf(const Sink& sink) {
  const Store& store = sink.stores[0];
  return store.indices.empty() ? fastAxisOf(store.target) : store.indices[0]->fastAxis;
}

}  // namespace

void planElementwise(Plan& plan, const Sink& sink) {
  const auto& [target, value, indices, mask] = sink.stores[0];
  if (sink.shape.rank > 1 && sink.stores.size() == 1 && sink.stores[0].isPlain()) {
    Order order = orderFrom(target.shape.rank, fastAxisOf(target));
    if (!isDense(target, order)) std::swap(order[1], order[2]);
    if (const Term flat = isDense(target, order) ? plan.flatten(value, order) : nullptr)
      return planElementwise(plan, Sink::of(flattened(target), flat));
    if (turnsCorner(target, *value)) return planCornerTurn(plan, target, value);
  }
  Call call(plan, "map");
  const Formula write = call.write(sink);
  sweep(call, sink.shape, fastAxisOf(sink),
        [&](Writer& writer, const Position& at) { write(writer, at); });
}

// A bisection in which all threads take the same number of steps.
void planSearch(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  Call call(plan, "search");
  const bool isUpperBound = call.fixed(node.variant) != 0;
  const Formula sorted = call.read(node.operands[0]);
  const Formula query = call.read(node.operands[1], Reading::InPlace);
  const Formula write = call.write(sink);
  const Slot count = call.argument(node.operands[0]->shape[0]);
  sweep(call, sink.shape, fastAxisOf(sink), [&](Writer& writer, const Position& at) {
    const Value wanted = query(writer, at).re;
    // NaNs come last, as after a sort.
    const auto less = [](const Value& a, const Value& b) {
      return a.isFloat() ? (a < b) | (equal(a, a) & unequal(b, b)) : a < b;
    };
    const Variable first(writer.integer(ir::Type::S64, 0));
    const Variable undecided(count(writer));
    writer.repeat([&] {
      const Value step = (undecided.get() + 1) >> 1;
      const Value probe = sorted(writer, {first.get() + step - 1}).re;
      const Value isBefore = isUpperBound ? ~less(wanted, probe) : less(probe, wanted);
      first.set(select(isBefore, first.get() + step, first.get()));
      undecided.set(undecided.get() >> 1);
      return undecided.get() > 0;
    });
    write(writer, at, first.get());
  });
}

}  // namespace pvtol::detail
