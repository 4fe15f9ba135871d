// One pass of Stockham's FFT, which needs no reordering. It joins `radix` transforms of length
// `done`. Its butterfly j reads the elements j + r n / radix, and writes (j - k) radix + k + r
// done, where k = j % done. So neighbouring threads touch neighbouring elements, but for the first
// pass's writes.
#pragma once

#include "pvtol/kernels/butterfly.h"
#include "pvtol/kernels/fft_tables.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {

using Numbers = std::vector<Number>;

inline bool isInverse(const Node& node) {
  return static_cast<Transform>(node.variant) == Transform::Inverse;
}
inline std::int64_t lengthOf(const Node& node) { return node.operands[0]->shape[node.axis]; }

struct Butterfly {
  Value j;
  Value k;  // Its place in its run.
  Value firstOutput;
};

class FftPass {
 public:
  FftPass(Call& call, const Node& node, std::int64_t done, int radix)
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
  // How many butterflies in a row touch neighbouring elements.
  std::int64_t runLength() const { return isFirst() ? butterflies() : done_; }
  std::int64_t vectorsPerRun() const { return divideUp(runLength(), kLanes); }
  // Threads are dealt to a line's runs in whole vectors, so that a CPU never has to gather.
  std::int64_t threads() const { return butterflies() / runLength() * vectorsPerRun() * kLanes; }

  // For a thread of the line, given as its vector and its lane. Both are unsigned.
  Butterfly butterflyOf(const Value& vector, const Value& lane) const {
    const Value run = runLength() == butterflies() ? Value(0).like(lane) : vector / vectorsPerRun();
    const Value k = (run.isConstant() ? vector : vector % vectorsPerRun()) * kLanes + lane;
    return {run * runLength() + k, k, isFirst() ? k * radix_ : run * (done_ * radix_) + k};
  }
  Butterfly butterflyAt(const Value& j) const {
    return {j, j % done_, j / done_ * (done_ * radix_) + j % done_};
  }
  void ifExists(const Butterfly& butterfly, const Writer::Body& body) const {
    if (runLength() % kLanes == 0) return body();
    butterfly.k.writer().when(butterfly.k < runLength(), body);
  }

  // `read` gets the distance of an input from the first.
  Numbers run(const Value& k, const std::function<Number(std::int64_t)>& read) const {
    Numbers values(radix_);
    for (int r = 0; r < radix_; ++r) {
      values[r] = read(r * butterflies());
      if (r != 0 && !isFirst()) values[r] = values[r] * twiddle(k, r);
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
  Number twiddle(const Value& k, int r) const {
    const Value index = wide(k) + (r - 1) * 2 * done_;
    const auto part = [&](std::int64_t offset) {
      const Value address = twiddles_(k.writer()) + (index + offset) * bytesOf(real_);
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

}  // namespace pvtol::detail
