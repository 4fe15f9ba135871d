// A warp scans a tile, 32 elements at a time. With several tiles, a first kernel finds the total of
// each, and the scan of those is what each tile starts from. No block waits for another, so every
// device can run this. A long line goes slab by slab, so that the
// second kernel finds in the cache what the first has read.
#include <algorithm>

#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

constexpr std::int64_t kTile = 2048;
constexpr std::int64_t kSlabTiles = 1024;

bool commutes(const Node& operation) {
  constexpr Op kSymmetric[] = {Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  return std::ranges::count(kSymmetric, operation.op) != 0 &&
         std::ranges::all_of(operation.operands,
                             [](const Term& x) { return x->op == Op::Input; }) &&
         operation.operands[0]->variant != operation.operands[1]->variant;
}

class WarpScan {
 public:
  WarpScan(Call& call, const Node& node)
      : type_(call.fixed(node.type)),
        lines_(call, node.shape, node.axis),
        read_(call.read(node.operands[0], Reading::InPlace)),
        operation_(call.read(node.operands[1])) {}

  const Lines& lines() const { return lines_; }

  // Visits each element of the block's tile with the scan up to it, and up to the one before.
  // `carry` is what precedes the tile if the tile starts after `origin`, and ends as the total.
  template <class Visit>
  void run(Writer& writer, const Value& origin, const Value& end, const Accumulator& carry,
           const Visit& visit) const {
    const Value lane = threadIndex(writer);
    writer.loopAtLeastOnce(blockIndex(writer, 0) * kTile, end, kWarp, [&](const Value& first) {
      const Value isInside = first + wide(lane) < end;
      const Position at = lines_.at(writer, first + wide(lane));
      const Number sum = overLanes(writer, readIf(isInside, type_, read_, at));
      const Number before = carry.get();
      const auto continued = [&](const Number& value) {
        return select(first > origin, operation_(writer, {}, before, value), value);
      };
      // In this order, the next trip need not wait for the shuffle.
      carry.set(continued(shuffle(sum, ir::Mod::Idx, kWarp - 1)));
      visit(isInside, at, continued(sum), before);
    });
  }

  // The total of a whole tile, in any order: each lane has its own until the end.
  void addUp(Writer& writer, const Value& start, const Accumulator& total) const {
    const auto read = [&](const Value& first) {
      return read_(writer, lines_.at(writer, first + wide(threadIndex(writer))));
    };
    total.set(read(start));
    writer.loopAtLeastOnce(start + kWarp, start + kTile, kWarp, [&](const Value& first) {
      total.set(operation_(writer, {}, total.get(), read(first)));
    });
    total.set(shuffle(overLanes(writer, total.get()), ir::Mod::Idx, kWarp - 1));
  }

 private:
  Number overLanes(Writer& writer, Number sum) const {
    for (int distance = 1; distance < kWarp; distance *= 2)
      sum = select(threadIndex(writer) < distance, sum,
                   operation_(writer, {}, shuffle(sum, ir::Mod::Up, distance), sum));
    return sum;
  }

  const Element type_;
  const Lines lines_;
  const Formula read_;
  const Formula operation_;
};

void defineTotals(Call& call, const Node& node, const Array& totals) {
  const WarpScan scan(call, node);
  const bool isCommutative = call.fixed(commutes(*node.operands[1]));
  const Formula write = call.write(Sink::into(totals));
  call.define({kWarp, 1, 1}, 0, [&](Writer& writer) {
    const Value start = blockIndex(writer, 0) * kTile;
    const Accumulator total(node.type, zeroOf(writer, node.type));
    if (isCommutative)
      scan.addUp(writer, start, total);
    else
      scan.run(writer, start, start + kTile, total, [](const auto&...) {});
    writer.when(equal(threadIndex(writer), 0), [&] {
      write(writer, scan.lines().at(writer, blockIndex(writer, 0)), total.get());
    });
  });
}

// Across contiguous lines, a thread scans each.
void planScanAcross(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  Call call(plan, "scan_across");
  const Element type = call.fixed(node.type);
  const int axis = call.fixed(node.axis);
  const bool isExclusive = call.fixed(node.variant) != 0;
  const Formula read = call.read(node.operands[0], Reading::InPlace);
  const Formula operation = call.read(node.operands[1]);
  const Formula write = call.write(sink);
  const Slot extent = call.argument(node.shape[axis]);
  sweep(call, withExtent(node.shape, axis, 1), node.fastAxis,
        [&](Writer& writer, const Position& at) {
          const Accumulator sum(type, zeroOf(writer, type));
          writer.loopAtLeastOnce(0, extent(writer), 1, [&](const Value& index) {
            const Number before = sum.get();
            const Number value = read(writer, moved(at, axis, index));
            sum.set(select(index > 0, operation(writer, {}, before, value), value));
            write(writer, moved(at, axis, index), isExclusive ? before : sum.get());
          });
        });
}

}  // namespace

void planScan(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  if (node.fastAxis != node.axis && node.shape[node.fastAxis] >= kLanes)
    return planScanAcross(plan, sink);

  const std::int64_t tiles = divideUp(node.shape[node.axis], kTile);
  Call call(plan, "scan");
  const bool hasTiles = call.fixed(tiles > 1);
  const bool isExclusive = call.fixed(node.variant) != 0;
  // Of each tile but the last, and then of all up to each.
  const Array totals =
      temporary(node.type, withExtent(node.shape, node.axis, tiles - 1), node.axis);
  Call adding(plan, "scan_totals");
  if (hasTiles) defineTotals(adding, node, totals);
  const Formula carries = hasTiles ? call.read(load(totals)) : Formula();
  const WarpScan scan(call, node);
  const Formula write = call.write(sink);
  const Slot extent = call.argument(node.shape[node.axis]);
  call.define({kWarp, 1, 1}, 0, [&](Writer& writer) {
    writer.streamStores();
    const Value tile = blockIndex(writer, 0);
    const Accumulator carry(node.type, hasTiles ? readIf(tile > 0, node.type, carries,
                                                         scan.lines().at(writer, tile - 1))
                                                : zeroOf(writer, node.type));
    scan.run(writer, 0, min(tile * kTile + kTile, extent(writer)), carry,
             [&](const Value& isInside, const Position& at, Number sum, const Number& before) {
               if (isExclusive)
                 sum = select(threadIndex(writer) < 1, before, shuffle(sum, ir::Mod::Up, 1));
               writer.when(isInside, [&] { write(writer, at, sum); });
             });
  });

  for (std::int64_t first = 0; first < tiles; first += kSlabTiles) {
    const std::int64_t end = std::min(first + kSlabTiles, tiles);
    if (const std::int64_t added = std::min(end, tiles - 1); added > first) {
      adding.launchPart(scan.lines().grid(added - first), first);
      const std::int64_t known = std::max<std::int64_t>(first - 1, 0);
      const Array part = section(totals, node.axis, Domain<1>(known, 1, added - known));
      plan.assign(part, detail::scan(load(part), node.axis, node.operands[1], false));
    }
    call.launchPart(scan.lines().grid(end - first), first);
  }
  call.finish();
}

}  // namespace pvtol::detail
