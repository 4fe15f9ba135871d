// A long axis is reduced in segments, and then their results are. So sums are accurate, and do not
// depend on the device or on how many workers it has. No identity element is needed.
#include <algorithm>

#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kFinishers = 16;  // The threads that take over the results of the others.
constexpr std::int64_t kBlockSegment = 512 * kThreads;
constexpr std::int64_t kThreadSegment = 128;
constexpr std::int64_t kMinBlockExtent = 64;

class Reduction {
 public:
  Reduction(Plan& plan, const Sink& sink, const Term& source, int axis, bool isByBlocks)
      : call_(plan, isByBlocks ? "reduce" : "reduce_across"),
        type_(call_.fixed(source->type)),
        axis_(call_.fixed(axis)),
        segment_(isByBlocks ? kBlockSegment : kThreadSegment),
        shape_(withExtent(source->shape, axis, divideUp(source->shape[axis], segment_))),
        isFinal_(call_.fixed(shape_[axis] == 1)),
        extent_(call_.argument(source->shape[axis])),
        read_(call_.read(source)),
        operation_(call_.read(sink.producer->operands[1])) {
    int fastAxis = fastAxisOf(source);
    if (!isByBlocks && fastAxis == axis) fastAxis = orderFrom(shape_.rank, axis)[1];
    const Array partial = isFinal_ ? Array() : temporary(type_, shape_, fastAxis);
    write_ = call_.write(isFinal_ ? sink : Sink::into(partial));
    if (isByBlocks)
      launchBlocks();
    else
      launchThreads(fastAxis);
    if (!isFinal_) plan.substitute(sink.producer, again(*sink.producer, partial, axis));
  }

  bool isFinal() const { return isFinal_; }

 private:
  static Term again(const Node& node, const Array& partial, int axis) {
    return reduce(load(partial), axis, node.operands[1], {});
  }

  void include(Writer& writer, const Accumulator& total, const Number& value) const {
    total.set(operation_(writer, {}, total.get(), value));
  }

  // At a position whose index along the axis is the segment's.
  void store(Writer& writer, Position position, const Number& total) const {
    if (isFinal_) std::shift_left(position.begin() + axis_, position.end(), 1);
    write_(writer, position, total);
  }

  // A thread for each segment, beside those of the neighbouring lines.
  void launchThreads(int fastAxis) {
    sweep(call_, shape_, fastAxis, [&](Writer& writer, const Position& at) {
      const Value start = isFinal_ ? writer.integer(ir::Type::S64, 0) : at[axis_] * segment_;
      const Accumulator total(type_, read_(writer, moved(at, axis_, start)));
      writer.loop(start + 1, min(start + segment_, extent_(writer)), 1, [&](const Value& index) {
        include(writer, total, read_(writer, moved(at, axis_, index)));
      });
      store(writer, at, total.get());
    });
  }

  void launchBlocks() {
    const Lines lines(call_, shape_, axis_);
    std::uint32_t sharedBytes = 0;
    const SharedArray totals(type_, kThreads, sharedBytes);
    call_.launch(lines.grid(shape_[axis_]), {kThreads, 1, 1}, sharedBytes, [&](Writer& writer) {
      // Each warp has a part of the segment: a CPU fetches several streams faster than one.
      const auto start = [&] { return blockIndex(writer, 0) * segment_; };
      const auto count = [&] { return min(extent_(writer) - start(), segment_); };
      const auto part = [&] {
        return ((count() + (kThreads - 1)) & -kThreads) >> std::countr_zero<unsigned>(kWarps);
      };
      const auto firstOf = [&](const Value& thread) {
        return wide(thread / kWarp) * part() + wide(thread % kWarp);
      };
      const auto has = [&](const Value& thread) { return firstOf(thread) < count(); };
      const Value thread = threadIndex(writer);
      writer.when(has(thread), [&] {
        const auto read = [&](const Value& row) {
          return read_(writer, lines.at(writer, start() + firstOf(thread) + row));
        };
        const Accumulator total(type_, read(0));
        const Value wholeRows = max((count() - part() * (kWarps - 1)) & -kWarp, kWarp);
        writer.loop(kWarp, wholeRows, kWarp,
                    [&](const Value& row) { include(writer, total, read(row)); });
        writer.loop(wholeRows, part(), kWarp, [&](const Value& row) {
          writer.when(firstOf(thread) + row < count(), [&] { include(writer, total, read(row)); });
        });
        totals.store(thread, total.get());
      });

      // Each of the first `stride` threads takes the totals that are multiples of that away.
      const auto finish = [&](int stride, int threads, const auto& deliver) {
        writer.barrier();
        const Value own = threadIndex(writer);
        writer.when((own < stride) & has(own), [&] {
          const Accumulator total(type_, totals.load(own));
          writer.loopAtLeastOnce(
              stride, writer.integer(own.type(), threads), stride, [&](const Value& offset) {
                writer.when(has(own + offset),
                            [&] { include(writer, total, totals.load(own + offset)); });
              });
          deliver(total.get());
        });
      };
      finish(kFinishers, kThreads,
             [&](const Number& total) { totals.store(threadIndex(writer), total); });
      finish(1, kFinishers, [&](const Number& total) {
        store(writer, lines.at(writer, blockIndex(writer, 0)), total);
      });
    });
  }

  Call call_;
  const Element type_;
  const int axis_;
  const std::int64_t segment_;
  const Shape shape_;  // With the segments along the axis.
  const bool isFinal_;
  const Slot extent_;
  const Formula read_;
  const Formula operation_;
  Formula write_;
};

}  // namespace

void planReduce(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  Term source = node.operands[0];
  const Term& operation = node.operands[1];
  if (node.axis == kAllAxes && source->shape.rank > 1) {
    const int fastAxis = fastAxisOf(source);
    const Term flat = plan.flatten(source, orderFrom(source->shape.rank, fastAxis));
    return planAs(
        plan, sink,
        reduce(flat ? flat : reduce(source, fastAxis, operation, {}), kAllAxes, operation, {}));
  }
  const int axis = std::max(node.axis, 0);
  const std::int64_t extent = source->shape[axis];
  const bool isByBlocks =
      source->shape.rank == 1 || (axis == fastAxisOf(source) && extent >= kMinBlockExtent);
  if (!Reduction(plan, sink, source, axis, isByBlocks).isFinal()) plan.store(sink);
}

}  // namespace pvtol::detail
