// FIR banks and convolution in the time domain.
//
// A block computes a tile of one row. For each row of taps, a piece at a time, it puts those taps
// and the samples that they meet into shared memory. A thread's outputs are 16 apart, and it takes
// taps that are 16 apart together, so that one load of a sample serves several products:
//
//     y[i + 16 r] += h[k + 16 q] * x[i - k + 16 (r - q)]
#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

using ir::Type;

constexpr int kTile = 512;
constexpr int kPiece = 256;  // Of a row of taps.
constexpr int kTapsTogether = 4;
constexpr int kAccumulatorBytes = 64;  // For each thread: half of a CPU's vector registers.

// Which sample the first output meets with the first tap.
std::int64_t offsetOf(const Node& node, int axis) {
  if (axis < 0 || node.variant == kFilterBank || node.variant == support_full) return 0;
  const std::int64_t taps = node.operands[0]->shape[axis];
  return node.variant == support_same ? taps / 2 : taps - 1;
}

Value isWithin(const Value& index, const Value& end) {
  return convert(index, Type::U64) < convert(end, Type::U64);
}

// A real operand of a complex filter takes half the products.
Term realIfPossible(const Term& term) {
  const bool wasReal = term->op == Op::Cast && !isComplex(term->operands[0]->type);
  return wasReal ? cast(term->operands[0], realOf(term->type)) : term;
}

class Convolution {
 public:
  Convolution(Plan& plan, const Sink& sink, const Node& node, const Term& taps, const Term& signal)
      : call_(plan, "convolve"),
        type_(call_.fixed(node.type)),
        ranks_(call_.fixed(std::array{taps->shape.rank, signal->shape.rank, node.shape.rank})),
        isPlanar_(call_.fixed(node.variant != kFilterBank && node.shape.rank == 2)),
        outputs_(kAccumulatorBytes / bytesOf(type_)),
        threads_(kTile / outputs_),
        tapType_(call_.fixed(taps->type)),
        sampleType_(call_.fixed(signal->type)),
        taps_(tapType_, kPiece, sharedBytes_),
        samples_(sampleType_, kPiece + kTile, sharedBytes_),
        readTap_(call_.read(taps)),
        readSample_(call_.read(signal)),
        write_(call_.write(sink)),
        tapRows_(call_.argument(taps->shape[0])),
        tapCount_(call_.argument(taps->shape[ranks_[0] - 1])),
        sampleRows_(call_.argument(signal->shape[0])),
        sampleCount_(call_.argument(signal->shape[ranks_[1] - 1])),
        outputCount_(call_.argument(node.shape[ranks_[2] - 1])),
        rowOffset_(call_.argument(offsetOf(node, ranks_[2] - 2))),
        offset_(call_.argument(offsetOf(node, ranks_[2] - 1))) {}

  void launch(const Shape& shape) {
    const Coordinates grid = {divideUp(shape[shape.rank - 1], kTile),
                              shape.rank == 2 ? shape[0] : 1, 1};
    call_.launch(grid, {static_cast<std::uint32_t>(threads_), 1, 1}, sharedBytes_,
                 [&](Writer& writer) { generate(writer); });
  }

 private:
  using Sums = std::vector<Accumulator>;

  static Position at(int rank, const Value& row, const Value& column) {
    return rank == 2 ? Position{row, column} : Position{column};
  }

  // Within the tile.
  Value firstOutput(Writer& writer) const {
    return threadIndex(writer) / kLanes * (kLanes * outputs_) + threadIndex(writer) % kLanes;
  }
  Value tapsFrom(Writer& writer, const Value& first) const {
    return convert(min(tapCount_(writer) - first, kPiece), Type::U32);
  }

  // The tile's output `i` meets the piece's tap `k` at the sample `kPiece + i - k`.
  void stage(Writer& writer, const Value& tapRow, const Value& firstTap) const {
    const Value thread = threadIndex(writer);
    const Value count = tapsFrom(writer, firstTap);
    writer.loopAtLeastOnce(0, count, threads_, [&](const Value& first) {
      writer.when(first + thread < count, [&] {
        const Value tap = firstTap + wide(first) + wide(thread);
        taps_.store(first + thread, readTap_(writer, at(ranks_[0], tapRow, tap)));
      });
    });
    const Value row = isPlanar_ ? blockIndex(writer, 1) + rowOffset_(writer) - tapRow : tapRow;
    const Value length = isPlanar_
                             ? select(isWithin(row, sampleRows_(writer)), sampleCount_(writer), 0)
                             : sampleCount_(writer);
    const Value origin = blockIndex(writer, 0) * kTile + offset_(writer) - firstTap - kPiece;
    writer.loopAtLeastOnce((kPiece - count) & -threads_, writer.integer(Type::U32, kPiece + kTile),
                           threads_, [&](const Value& first) {
                             const Value index = origin + wide(first) + wide(thread);
                             samples_.store(first + thread,
                                            readIf(isWithin(index, length), sampleType_,
                                                   readSample_, at(ranks_[1], row, index)));
                           });
  }

  // Of the taps `tap`, `tap + 16` and so on.
  void addProducts(Writer& writer, const Sums& sums, const Value& tap, int together) const {
    std::vector<Number> taps(together);
    for (int q = 0; q < together; ++q) taps[q] = taps_.load(tap + q * kLanes);
    for (int distance = 1 - together; distance < outputs_; ++distance) {
      const Number sample = samples_.load(firstOutput(writer) - tap + (kPiece + distance * kLanes));
      for (int q = 0; q < together; ++q)
        if (const int r = distance + q; r >= 0 && r < outputs_)
          sums[r].set(multiplyAdd(taps[q], sample, sums[r].get()));
    }
  }

  void accumulate(Writer& writer, const Sums& sums, const Value& count) const {
    constexpr int kGroup = kLanes * kTapsTogether;
    const Value grouped = count & -kGroup;
    writer.loop(0, grouped / kTapsTogether, 1, [&](const Value& step) {
      addProducts(writer, sums, step / kLanes * kGroup + step % kLanes, kTapsTogether);
    });
    writer.loop(grouped, count, 1, [&](const Value& tap) { addProducts(writer, sums, tap, 1); });
  }

  void generate(Writer& writer) const {
    const Sums sums = zeroSums(writer, type_, outputs_);
    const auto addRow = [&](const Value& tapRow) {
      writer.loopAtLeastOnce(0, tapCount_(writer), kPiece, [&](const Value& firstTap) {
        stage(writer, tapRow, firstTap);
        writer.barrier();
        accumulate(writer, sums, tapsFrom(writer, firstTap));
        writer.barrier();
      });
    };
    if (isPlanar_)
      writer.loopAtLeastOnce(0, tapRows_(writer), 1, addRow);
    else
      addRow(blockIndex(writer, 1));

    const Value first = blockIndex(writer, 0) * kTile + wide(firstOutput(writer));
    for (int r = 0; r < outputs_; ++r)
      writer.when(first + r * kLanes < outputCount_(writer), [&] {
        write_(writer, at(ranks_[2], blockIndex(writer, 1), first + r * kLanes), sums[r].get());
      });
  }

  Call call_;
  const Element type_;
  const std::array<int, 3> ranks_;  // Of the taps, the signal and the result.
  const bool isPlanar_;             // Otherwise a row of the result comes from that row alone.
  const int outputs_;               // Of a thread.
  const int threads_;
  const Element tapType_;
  const Element sampleType_;
  std::uint32_t sharedBytes_ = 0;
  const SharedArray taps_;
  const SharedArray samples_;
  const Formula readTap_;
  const Formula readSample_;
  const Formula write_;
  const Slot tapRows_, tapCount_, sampleRows_, sampleCount_, outputCount_, rowOffset_, offset_;
};

}  // namespace

void planConvolve(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  Convolution(plan, sink, node, realIfPossible(node.operands[0]), realIfPossible(node.operands[1]))
      .launch(node.shape);
}

}  // namespace pvtol::detail
