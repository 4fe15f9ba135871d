// Fourier transforms of any length.
//
// Lines that fit shared memory take one kernel. So does a transform of an elementwise
// function of a transform, as in a fast convolution: the second uses the radices in reverse, so
// that its first butterflies read just what the last ones of the first have in their registers.
// Other lines take a kernel for each pass. A length with a large prime factor becomes a
// convolution.
#include <algorithm>
#include <bit>
#include <utility>

#include "pvtol/kernels/fft_pass.h"
#include "pvtol/kernels/kernels.h"

namespace pvtol::detail {
namespace {

using ir::Type;

constexpr int kMaxRadix = 16;
constexpr int kMaxThreads = 128;
constexpr std::int64_t kBlockElements = 2048;  // Shorter lines share a block.
constexpr std::uint64_t kMaxSharedBytes = 128 << 10;
constexpr std::uint64_t kSharedReserve = 4 << 10;  // For the device's own use.

// Empty if a prime factor is too large. The widest come first and last, so that in both directions
// whole vectors stay together after one pass.
std::vector<int> radicesOf(std::int64_t n) {
  std::vector<int> radices;
  const auto take = [&](int radix) {
    for (; n % radix == 0; n /= radix) radices.push_back(radix);
  };
  if (n == kMaxRadix || n >= kMaxRadix * kLanes / 2) take(kMaxRadix);  // Else too few threads work.
  const std::ptrdiff_t widest = std::ssize(radices);
  for (const int radix : {8, 12, 10, 4, 6, 2, 9, 3, 5, 7, 11, 13}) take(radix);
  if (widest > 1) std::rotate(radices.begin() + 1, radices.begin() + widest, radices.end());
  return n == 1 ? radices : std::vector<int>();
}

std::int64_t linesPerBlock(const Node& node) {
  if (node.fastAxis != node.axis) return kLanes;
  return node.shape.rank == 1 ? 1 : std::max<std::int64_t>(kBlockElements / lengthOf(node), 1);
}

// The axis of the lines, the one along which a block has several, and the third.
Order orderOf(const Node& node) {
  Order order = orderFrom(node.shape.rank, node.axis);
  if (order[2] == node.fastAxis) std::swap(order[1], order[2]);
  return order;
}

class BlockFft {
 public:
  // `inner` is null, or the transform that the producer's operand is an elementwise function of.
  BlockFft(Plan& plan, const Sink& sink, const Term& inner, std::vector<int> radices)
      : call_(plan, inner ? "fft_pair" : "fft"),
        node_(*sink.producer),
        length_(static_cast<int>(lengthOf(node_))),
        isAcross_(call_.fixed(node_.fastAxis != node_.axis)),
        order_(call_.fixed(orderOf(node_))),
        lines_(call_.fixed(static_cast<int>(linesPerBlock(node_)))),
        threads_(lines_ * length_ >= kBlockElements / 2 ? kMaxThreads : kMaxThreads / 4),
        buffers_{SharedArray(node_.type, lines_ * length_, sharedBytes_),
                 SharedArray(node_.type, lines_ * length_, sharedBytes_)},
        read_(call_.read((inner ? *inner : node_).operands[0], Reading::InPlace)),
        lineCount_(call_.argument(node_.shape[order_[1]])) {
    if (inner) {
      addPasses(*inner, radices);
      std::ranges::reverse(radices);
      between_ = call_.read(node_.operands[0], Reading::InPlace, inner);
    }
    addPasses(node_, radices);
    write_ = call_.write(sink);
  }

  void launch() {
    const Coordinates grid = {divideUp(node_.shape[order_[1]], lines_), node_.shape[order_[2]], 1};
    call_.launch(
        grid, {static_cast<std::uint32_t>(threads_), 1, 1}, sharedBytes_, [&](Writer& writer) {
          for (std::size_t first = 0, phase = 0; first < passes_.size(); ++phase) {
            const bool joins = passes_[first].isLast() && first + 1 < passes_.size();
            const std::span<const FftPass> passes(&passes_[first], joins ? 2 : 1);
            if (first != 0) writer.barrier();
            forButterflies(writer, passes[0], [&](const Value& line, const Butterfly& butterfly) {
              runPhase(passes, line, butterfly, buffers_[(phase + 1) % 2], buffers_[phase % 2]);
            });
            first += passes.size();
          }
        });
  }

 private:
  void addPasses(const Node& node, const std::vector<int>& radices) {
    for (std::int64_t done = 1; const int radix : radices)
      passes_.emplace_back(call_, node, std::exchange(done, done * radix), radix);
  }

  // The body gets a line of the block, and a butterfly of that.
  template <class Body>
  void forButterflies(Writer& writer, const FftPass& pass, const Body& body) const {
    const std::int64_t count = lines_ * (isAcross_ ? pass.butterflies() : pass.threads());
    const auto trip = [&](const Value& first) {
      const Value vector = first + threadIndex(writer) / kLanes;
      if (const Value lane = threadIndex(writer) % kLanes; isAcross_)
        return writer.when((vector < pass.butterflies()) & (indexOf(lane) < lineCount_(writer)),
                           [&] { body(lane, pass.butterflyAt(vector)); });
      const std::int64_t vectors = pass.threads() / kLanes;
      const Value line = lines_ == 1 ? writer.integer(Type::U32, 0) : vector / vectors;
      const auto work = [&] {
        const Butterfly butterfly =
            pass.butterflyOf(lines_ == 1 ? vector : vector % vectors, threadIndex(writer) % kLanes);
        pass.ifExists(butterfly, [&] { body(line, butterfly); });
      };
      if (lines_ != 1)
        writer.when((line < lines_) & (indexOf(line) < lineCount_(writer)), work);
      else if (count % threads_ != 0)
        writer.when(vector < vectors, work);
      else
        work();
    };
    if (count <= threads_) return trip(0);
    writer.loopAtLeastOnce(0, writer.integer(Type::U32, count / kLanes), threads_ / kLanes, trip);
  }

  Value indexOf(const Value& line) const {
    return blockIndex(line.writer(), 0) * lines_ + wide(line);
  }

  void runPhase(std::span<const FftPass> passes, const Value& line, const Butterfly& butterfly,
                const SharedArray& from, const SharedArray& to) const {
    Writer& writer = line.writer();
    const FftPass& first = passes.front();
    const FftPass& last = passes.back();
    const Value& j = butterfly.j;
    const auto at = [&](const Value& index) {
      return Lines::arrange(order_, index, indexOf(line), blockIndex(writer, 1));
    };
    const auto cell = [&](const Value& index) {
      return isAcross_ ? index * kLanes + line : line * length_ + index;
    };
    Numbers values = first.run(butterfly.k, [&](std::int64_t distance) {
      return first.isFirst() ? read_(writer, at(wide(j) + distance))
                             : from.load(cell(j + distance));
    });
    if (passes.size() == 2)
      values = last.run(j, [&](std::int64_t distance) {
        return between_(writer, at(wide(j) + distance), values[distance / last.butterflies()]);
      });
    const Value output = passes.size() == 2 ? j * last.radix() : butterfly.firstOutput;
    if (!last.isLast())
      return to.store(cell(output), static_cast<int>(last.done()) * (isAcross_ ? kLanes : 1),
                      values);
    last.deliver(j, values, [&](const Value& index, const Number& value) {
      write_(writer, at(index), value);
    });
  }

  Call call_;
  const Node& node_;
  const int length_;
  const bool isAcross_;  // Neighbouring threads, and cells of a buffer, are on neighbouring lines.
  const Order order_;
  const int lines_;  // Of a block.
  const int threads_;
  std::uint32_t sharedBytes_ = 0;
  const std::array<SharedArray, 2> buffers_;
  const Formula read_;
  const Slot lineCount_;
  std::vector<FftPass> passes_;
  Formula between_;
  Formula write_;
};

// Between passes the real and imaginary parts are two arrays, as they are in shared memory.
void planPasses(Plan& plan, const Sink& sink, const std::vector<int>& radices, int fastAxis) {
  const Node& node = *sink.producer;
  Term source = node.operands[0];
  const Shape shape = source->shape;
  std::array<std::array<Array, 2>, 2> buffers;
  std::int64_t done = 1;
  for (std::size_t number = 0; number < radices.size(); done *= radices[number++]) {
    Call call(plan, "fft_pass");
    const int axis = call.fixed(node.axis);
    const FftPass pass(call, node, done, radices[number]);
    const Formula read =
        call.read(source, radices.size() == 1 ? Reading::InPlace : Reading::Anywhere);
    std::vector<Formula> writes;
    if (pass.isLast()) {
      writes.push_back(call.write(sink));
    } else {
      std::array<Array, 2>& parts = buffers[number % 2];
      for (Array& part : parts) {
        if (number < 2) part = temporary(realOf(node.type), shape, fastAxis);
        writes.push_back(call.write(Sink::into(part)));
      }
      source = perform(Op::Complex, load(parts[0]), load(parts[1]));
    }
    const auto compute = [&](Writer& writer, const Position& at, const Butterfly& butterfly) {
      const Numbers values = pass.run(butterfly.k, [&](std::int64_t distance) {
        return read(writer, moved(at, axis, wide(butterfly.j) + distance));
      });
      if (pass.isLast())
        return pass.deliver(butterfly.j, values, [&](const Value& index, const Number& value) {
          writes[0](writer, moved(at, axis, index), value);
        });
      for (int part = 0; part < 2; ++part)
        for (int r = 0; r < pass.radix(); ++r)
          writes[part](writer, moved(at, axis, wide(butterfly.firstOutput) + r * done),
                       part == 0 ? values[r].re : values[r].im);
    };
    // Threads go across the lines if those are not contiguous, or have a single butterfly.
    const bool isAcross = call.fixed(shape.rank > 1 && (fastAxis != axis || radices.size() == 1));
    sweep(call, withExtent(shape, axis, isAcross ? pass.butterflies() : pass.threads()),
          isAcross && fastAxis == axis ? orderFrom(shape.rank, axis)[1] : fastAxis,
          [&](Writer& writer, const Position& at) {
            const Value thread = convert(at[axis], Type::U64);
            if (isAcross) return compute(writer, at, pass.butterflyAt(thread));
            const Butterfly butterfly = pass.butterflyOf(thread / kLanes, thread % kLanes);
            pass.ifExists(butterfly, [&] { compute(writer, at, butterfly); });
          });
  }
}

// Bluestein: with c[k] = exp(-pi i k^2 / n), X[k] = c[k] * sum of (x[j] c[j]) conj(c[k - j]).
Term asConvolution(const Node& node) {
  const int axis = node.axis;
  const std::int64_t n = lengthOf(node);
  const auto padded = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(2 * n - 1));
  const auto times = [&](const Term& term, const Term& factors) {
    return term * at(factors, term->shape, {indexAlong(term->shape, axis)});
  };
  const auto orient = [&](const Term& term) {
    return isInverse(node) ? perform(Op::Conj, term) : term;
  };
  const Term chirp = load(chirpTable(node.type, n, padded));
  const Term x = times(orient(node.operands[0]), chirp);
  const Term spectrum =
      fft(window(x, withExtent(x->shape, axis, padded), {}, Boundary::zero), axis, false);
  const Term product = times(spectrum, fft(perform(Op::Conj, chirp), 0, false));
  const Term result =
      orient(times(partialFft(product, axis, Transform::Inverse, node.shape[axis]), chirp));
  return isInverse(node) ? result / cast(size(n), node.type) : result;
}

}  // namespace

void planFft(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  const Term& source = node.operands[0];
  const std::int64_t length = lengthOf(node);
  if (length == 1) return planAs(plan, sink, source);
  const std::vector<int> radices = radicesOf(length);
  if (radices.empty()) return planAs(plan, sink, asConvolution(node));

  const std::uint64_t bytes = 2 * linesPerBlock(node) * length * bytesOf(node.type);
  const bool fits = bytes <= std::min(sharedCapacity() - kSharedReserve, kMaxSharedBytes);
  if (radices.size() == 1 || !fits) return planPasses(plan, sink, radices, node.fastAxis);
  const Term inner = plan.findKernel(source, source->shape, [&](const Node& other) {
    return other.op == Op::Fft && other.axis == node.axis && other.type == node.type &&
           lengthOf(other) == length;
  });
  BlockFft(plan, sink, inner, radices).launch();
}

}  // namespace pvtol::detail
