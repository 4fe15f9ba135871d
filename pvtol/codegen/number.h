// An array's element in registers, and the elementwise operations.
#pragma once

#include <span>

#include "pvtol/codegen/writer.h"
#include "pvtol/graph/node.h"

namespace pvtol::detail {

// A real value has no imaginary part, and neither has a complex one that was cast from it: to
// multiply by that part would cost time, and make NaNs of infinities.
struct Number {
  Value re;
  Value im;

  Number() = default;
  Number(const Value& real, const Value& imaginary = {}) : re(real), im(imaginary) {}

  Value imag() const { return im.exists() ? im : Value(0).like(re); }
};

// The register of an element, or of each of its parts. Narrow integers are extended to 32 bits.
ir::Type registerOf(Element type);
Number zeroOf(Writer& writer, Element type);

Number operator+(const Number& a, const Number& b);
Number operator-(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);
Number multiplyAdd(const Number& a, const Number& b, const Number& c);
Number select(const Value& condition, const Number& a, const Number& b);
Number shuffle(const Number& a, ir::Mod mode, int lane);

// `type` is the result's.
Number evaluate(Op op, Element type, std::span<const Number> operands);

// The imaginary part lies `partDistance` bytes after the real one, by default right behind it.
Number loadNumber(ir::Mod space, Element type, const Value& address, int partDistance = 0);
void storeNumber(ir::Mod space, Element type, const Value& address, const Number& value);

class Accumulator {
 public:
  Accumulator(Element type, const Number& initial);

  Number get() const;
  void set(const Number& value) const;

 private:
  std::vector<Variable> parts_;
};

std::vector<Accumulator> zeroSums(Writer& writer, Element type, int count);

// Elements in a block's shared memory. The parts of complex ones lie in two planes, where vector
// units find them without shuffling.
class SharedArray {
 public:
  // Takes the place at `end`, and moves that on.
  SharedArray(Element type, int count, std::uint32_t& end);

  // An index has 32 bits.
  Number load(const Value& index) const;
  void store(const Value& index, const Number& value) const;
  // At `first`, `first + stride` and so on. A plane at a time, so that neighbours can be merged.
  void store(const Value& first, int stride, std::span<const Number> values) const;

 private:
  Value addressOf(const Value& index) const;

  Element type_;
  std::uint32_t start_;
  int planeBytes_;
};

}  // namespace pvtol::detail
