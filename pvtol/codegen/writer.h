// Writes a kernel in Ocelot's IR from ordinary C++: operators emit instructions, and lambdas are
// the bodies of branches and loops.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ocelot/ir/builder.h"
#include "ocelot/ir/module.h"

namespace pvtol::detail {

namespace ir = ocelot::ir;

class Writer;

// What each thread holds in a register. It never changes. An integer is a register plus a constant,
// either of which may be missing, so that `p + 4 * (i + 1)` is the address `[r + 4]`: accesses that
// share a register are what a device can merge.
class Value {
 public:
  Value() = default;
  // A literal takes the type of the operand that it meets.
  template <class Literal>
    requires std::is_arithmetic_v<Literal>
  Value(Literal literal) : real_(static_cast<double>(literal)) {
    if constexpr (std::is_integral_v<Literal>) addend_ = static_cast<std::uint64_t>(literal);
  }
  Value(Writer& writer, ir::Type type, ir::Operand operand, std::uint64_t addend = 0)
      : writer_(&writer), type_(type), operand_(operand), addend_(addend) {}

  // False for a literal too.
  bool exists() const { return writer_ != nullptr; }
  Writer& writer() const { return *writer_; }
  ir::Type type() const { return type_; }
  bool isFloat() const { return ir::isFloat(type_); }
  bool isConstant() const { return operand_.isNone(); }  // Of an integer.
  std::uint64_t addend() const { return addend_; }
  Value withAddend(std::uint64_t addend) const { return {*writer_, type_, operand_, addend}; }
  // A literal in the type of `other`; any other value as it is.
  Value like(const Value& other) const;
  // Adds the constant, if there is one.
  ir::Operand operand() const;

 private:
  Writer* writer_ = nullptr;
  ir::Type type_ = ir::Type::None;
  ir::Operand operand_;
  std::uint64_t addend_ = 0;
  double real_ = 0;
};

// A register that is written more than once.
class Variable {
 public:
  explicit Variable(const Value& initial);

  Value get() const;
  void set(const Value& value) const;

 private:
  Value register_;
};

class Writer {
 public:
  using Body = std::function<void()>;

  // The kernel has one parameter, which is an array of 8-byte slots.
  Writer(std::string name, std::size_t slots);
  ir::Function finish();

  Value integer(ir::Type type, std::int64_t value);
  Value real(ir::Type type, double value);
  Value argument(int slot, ir::Type type = ir::Type::S64);
  Value special(ir::Special which);  // As U32.

  // Emits an instruction without effects, unless an equal one has run on the way here.
  Value compute(ir::Type result, ir::Instruction instruction);
  Value compute(ir::Opcode opcode, ir::Type type, const std::vector<Value>& sources,
                ir::Modifiers modifiers = {});
  // Emits it in any case. None for an instruction without a result.
  Value perform(ir::Type result, ir::Instruction instruction);

  // An address in `.shared` is an offset into the block's memory. `stored` may be narrower than the
  // register.
  Value load(ir::Mod space, ir::Type stored, ir::Type held, const Value& address);
  void store(ir::Mod space, ir::Type stored, const Value& address, const Value& value);
  // From here on, global stores say that they will not be read soon.
  void streamStores() { globalStoreHint_ = ir::Mod::Cs; }
  void barrier();

  void when(const Value& condition, const Body& body);
  // Runs the body, and again while it returns true.
  void repeat(const std::function<Value()>& body);
  // For first, first + step, and so on, below `end`. The second is for at least one trip.
  using Trip = std::function<void(const Value&)>;
  void loop(const Value& first, const Value& end, std::int64_t step, const Trip& body);
  void loopAtLeastOnce(const Value& first, const Value& end, std::int64_t step, const Trip& body);

 private:
  friend class Variable;
  using Key = std::tuple<ir::Type, ir::Opcode, std::array<ir::Type, 4>, ir::Modifiers,
                         std::vector<ir::Operand>>;

  ir::Builder build() { return {function_, function_.blocks[current_].instructions}; }
  ir::Operand addRegister(ir::Type type);
  std::pair<ir::Operand, std::int64_t> addressOf(ir::Mod space, const Value& address);
  void scoped(const Body& body);

  ir::Function function_;
  ir::BlockId current_ = 0;
  ir::Mod globalStoreHint_ = ir::Mod::None;
  std::map<Key, ir::Operand> known_;
};

// A module that holds kernels from Writers.
std::string printKernels(std::vector<ir::Function> kernels);

// Floating-point operations round to nearest, and are never contracted.
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator%(const Value& a, const Value& b);
Value operator-(const Value& a);
// On integers and predicates.
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator^(const Value& a, const Value& b);
Value operator~(const Value& a);
Value operator<<(const Value& a, const Value& count);
Value operator>>(const Value& a, const Value& count);

Value operator<(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
inline Value operator>(const Value& a, const Value& b) { return b < a; }
inline Value operator>=(const Value& a, const Value& b) { return b <= a; }
Value equal(const Value& a, const Value& b);
Value unequal(const Value& a, const Value& b);  // True for a NaN.

Value select(const Value& condition, const Value& a, const Value& b);
Value min(const Value& a, const Value& b);
Value max(const Value& a, const Value& b);
Value abs(const Value& a);
Value sqrt(const Value& a);
Value fma(const Value& a, const Value& b, const Value& c);
// To a whole number, by Rni, Rzi, Rmi or Rpi.
Value rounded(const Value& a, ir::Mod rounding);
// As a C++ cast does; a float that is out of an integer's range saturates.
Value convert(const Value& a, ir::Type type);
// The same bits in another type.
Value reinterpret(const Value& a, ir::Type type);
// What another lane of the warp has: by Up or Idx. All lanes take part.
Value shuffle(const Value& a, ir::Mod mode, int lane);

}  // namespace pvtol::detail
