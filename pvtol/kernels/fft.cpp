// Stockham's FFT, which needs no reordering. A pass joins `radix` transforms of length `done`. Its
// butterfly j reads the elements j + r n / radix, and writes (j - k) radix + k + r done, where
// k = j % done. So neighbouring threads touch neighbouring elements, but for the first pass's writes.
//
// A contiguous line that fits shared memory takes one kernel. So does a transform of an elementwise
// function of a transform, as in a fast convolution: the second uses the radices in reverse, so that
// its first butterflies read just what the last ones of the first have in their registers.
// Other lines take a kernel for each pass. A length with a large prime factor becomes a convolution.
#include <bit>
#include <utility>

#include "pvtol/kernels/butterfly.h"
#include "pvtol/kernels/fft_tables.h"
#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

using ir::Type;
using Numbers = std::vector<Number>;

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
  take(kMaxRadix);
  const std::ptrdiff_t widest = std::ssize(radices);
  for (const int radix : {8, 12, 10, 4, 6, 2, 9, 3, 5, 7, 11, 13}) take(radix);
  if (widest > 1) std::rotate(radices.begin() + 1, radices.begin() + widest, radices.end());
  return n == 1 ? radices : std::vector<int>();
}

bool isInverse(const Node& node) { return static_cast<Transform>(node.variant) == Transform::Inverse; }
std::int64_t lengthOf(const Node& node) { return node.operands[0]->shape[node.axis]; }

class Pass {
 public:
  Pass(Call& call, const Node& node, std::int64_t done, int radix)
      : real_(call.fixed(realOf(node.type))),
        length_(call.fixed(lengthOf(node))),
        kept_(call.fixed(node.shape[node.axis])),
        done_(call.fixed(done)),
        radix_(call.fixed(radix)),
        isInverse_(call.fixed(isInverse(node))) {
    if (done != 1) twiddles_ = call.addressOf(twiddleTable(real_, done, radix));
  }

  int radix() const { return radix_; }
  std::int64_t done() const { return done_; }
  std::int64_t butterflies() const { return length_ / radix_; }  // Also how far apart inputs are.
  bool isFirst() const { return done_ == 1; }
  bool isLast() const { return done_ == butterflies(); }
  // Butterfly numbers are unsigned, and may run on through the lines of a block.
  Value firstOutput(const Value& j) const { return j / done_ * (done_ * radix_) + j % done_; }

  // `read` gets the distance of an input from the first.
  Numbers run(const Value& j, const std::function<Number(std::int64_t)>& read) const {
    Numbers values(radix_);
    for (int r = 0; r < radix_; ++r) {
      values[r] = read(r * butterflies());
      if (r != 0 && !isFirst()) values[r] = values[r] * twiddle(j, r);
    }
    values = butterfly(std::move(values), isInverse_);
    if (isLast() && isInverse_)
      for (Number& value : values)
        value = value * Number(Value(1.0 / static_cast<double>(length_)).like(value.re));
    return values;
  }

  // Of the last pass: calls `write` for each output that is wanted, with its index.
  void deliver(const Value& j, const Numbers& values,
               const std::function<void(const Value&, const Number&)>& write) const {
    for (int r = 0; r < radix_ && r * done_ < kept_; ++r) {
      const auto store = [&] { write(wide(j) + r * done_, values[r]); };
      if ((r + 1) * done_ <= kept_)
        store();
      else
        j.writer().when(j < kept_ - r * done_, store);
    }
  }

 private:
  Number twiddle(const Value& j, int r) const {
    const Value index = wide(j % done_) + (r - 1) * 2 * done_;
    const auto part = [&](std::int64_t offset) {
      const Value address = twiddles_(j.writer()) + (index + offset) * bytesOf(real_);
      return loadNumber(ir::Mod::Global, real_, address).re;
    };
    const Value re = part(0);
    return {re, isInverse_ ? -part(done_) : part(done_)};
  }

  Element real_;
  std::int64_t length_;
  std::int64_t kept_;
  std::int64_t done_;
  int radix_;
  bool isInverse_;
  Slot twiddles_;
};

class BlockFft {
 public:
  // `inner` is null, or the transform that the producer's operand is an elementwise function of.
  BlockFft(Plan& plan, const Sink& sink, const Term& inner, std::vector<int> radices)
      : call_(plan, inner ? "fft_pair" : "fft"),
        node_(*sink.producer),
        length_(static_cast<int>(lengthOf(node_))),
        order_(call_.fixed(orderFrom(node_.shape.rank, node_.axis))),
        lines_(call_.fixed(node_.shape.rank == 1 ? 1 : std::max<int>(kBlockElements / length_, 1))),
        threads_(std::min<int>(divideUp(lines_ * length_ / radices[0], 32) * 32, kMaxThreads)),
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
    call_.launch(grid, {static_cast<std::uint32_t>(threads_), 1, 1}, sharedBytes_, [&](Writer& writer) {
      for (std::size_t first = 0, phase = 0; first < passes_.size(); ++phase) {
        const bool joins = passes_[first].isLast() && first + 1 < passes_.size();
        const std::span<const Pass> passes(&passes_[first], joins ? 2 : 1);
        if (first != 0) writer.barrier();
        forButterflies(writer, passes[0], [&](const Value& number) {
          runPhase(passes, number, buffers_[(phase + 1) % 2], buffers_[phase % 2]);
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

  void forButterflies(Writer& writer, const Pass& pass, const Writer::Trip& body) const {
    const std::int64_t count = lines_ * pass.butterflies();
    const auto trip = [&](const Value& first) {
      const Value number = first + threadIndex(writer);
      const auto ifLineExists = [&] {
        if (lines_ == 1) return body(number);
        writer.when(lineOf(pass, number) < lineCount_(writer), [&] { body(number); });
      };
      if (count % threads_ == 0) return ifLineExists();
      writer.when(number < count, ifLineExists);
    };
    if (count <= threads_) return trip(0);
    writer.loopAtLeastOnce(0, writer.integer(Type::U32, count), threads_, trip);
  }

  Value lineOf(const Pass& pass, const Value& number) const {
    const Value first = blockIndex(number.writer(), 0) * lines_;
    return lines_ == 1 ? first : first + wide(number / pass.butterflies());
  }

  void runPhase(std::span<const Pass> passes, const Value& number, const SharedArray& from,
                const SharedArray& to) const {
    Writer& writer = number.writer();
    const Pass& first = passes.front();
    const Pass& last = passes.back();
    const Value j = lines_ == 1 ? number : number % first.butterflies();
    const Value cell = lines_ == 1 ? j : number / first.butterflies() * length_ + j;
    const auto at = [&](const Value& index) {
      return Lines::arrange(order_, index, lineOf(first, number), blockIndex(writer, 1));
    };
    Numbers values = first.run(j, [&](std::int64_t distance) {
      return first.isFirst() ? read_(writer, at(wide(j) + distance)) : from.load(cell + distance);
    });
    if (passes.size() == 2)
      values = last.run(j, [&](std::int64_t distance) {
        return between_(writer, at(wide(j) + distance), values[distance / last.butterflies()]);
      });
    if (!last.isLast()) return to.store(last.firstOutput(number), static_cast<int>(last.done()), values);
    last.deliver(j, values, [&](const Value& index, const Number& value) { write_(writer, at(index), value); });
  }

  Call call_;
  const Node& node_;
  const int length_;
  const Order order_;
  const int lines_;  // Of a block.
  const int threads_;
  std::uint32_t sharedBytes_ = 0;
  const std::array<SharedArray, 2> buffers_;
  const Formula read_;
  const Slot lineCount_;
  std::vector<Pass> passes_;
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
    const Pass pass(call, node, done, radices[number]);
    const Formula read = call.read(source, radices.size() == 1 ? Reading::InPlace : Reading::Anywhere);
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
    const bool isSingle = pass.butterflies() == 1 && fastAxis == axis;
    sweep(call, withExtent(shape, axis, pass.butterflies()),
          isSingle && shape.rank > 1 ? orderFrom(shape.rank, axis)[1] : fastAxis,
          [&](Writer& writer, const Position& at) {
            const Value j = convert(at[axis], Type::U64);
            const Numbers values = pass.run(j, [&](std::int64_t distance) {
              return read(writer, moved(at, axis, at[axis] + distance));
            });
            if (pass.isLast())
              return pass.deliver(j, values, [&](const Value& index, const Number& value) {
                writes[0](writer, moved(at, axis, index), value);
              });
            for (int part = 0; part < 2; ++part)
              for (int r = 0; r < pass.radix(); ++r)
                writes[part](writer, moved(at, axis, wide(pass.firstOutput(j)) + r * done),
                             part == 0 ? values[r].re : values[r].im);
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
  const auto orient = [&](const Term& term) { return isInverse(node) ? perform(Op::Conj, term) : term; };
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

  const std::uint64_t bytes = 2 * std::max(length, kBlockElements) * bytesOf(node.type);
  const bool fits = bytes <= std::min(sharedCapacity() - kSharedReserve, kMaxSharedBytes);
  if (node.fastAxis != node.axis || radices.size() == 1 || !fits)
    return planPasses(plan, sink, radices, node.fastAxis);
  const Term inner = plan.findKernel(source, source->shape, [&](const Node& other) {
    return other.op == Op::Fft && other.axis == node.axis && other.type == node.type &&
           lengthOf(other) == length;
  });
  BlockFft(plan, sink, inner, radices).launch();
}

}  // namespace pvtol::detail
