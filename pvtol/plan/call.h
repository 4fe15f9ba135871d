// One launch under construction: its arguments, and the key to its code.
#pragma once

#include <string>

#include "pvtol/codegen/formula.h"
#include "pvtol/plan/plan.h"

namespace pvtol::detail {

// An argument, as S64.
struct Slot {
  int number = 0;

  Value operator()(Writer& writer) const { return writer.argument(number); }
};

// Whether a kernel is done with an operand's element before it writes its result's element there.
enum class Reading { Anywhere, InPlace };

// Code is generated once for each key. So whatever a generator depends on must have come from
// `fixed`, `argument`, `read` or `write`, which add to the key.
class Call {
 public:
  Call(Plan& plan, std::string name);

  template <class T>
  T fixed(T value) {
    static_assert(std::has_unique_object_representations_v<T>);
    key_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return value;
  }
  Slot argument(std::int64_t value);
  Slot addressOf(const Array& array);

  // The formula's left input stands for `produced`.
  Formula read(const Term& term, Reading reading = Reading::Anywhere, const Term& produced = {});
  // After all reads. If it would overwrite any of them too early, it writes to a temporary, which
  // is copied after the launch.
  Formula write(const Sink& sink);

  // The grid may be of any size. In the generator, blockIndex gives its coordinates.
  void launch(const Coordinates& grid, Dim3 block, std::uint32_t sharedBytes,
              const std::function<void(Writer&)>& generate);

  // The same in steps, for a grid whose parts alternate with other work. A part starts at `firstX`.
  void define(Dim3 block, std::uint32_t sharedBytes, const std::function<void(Writer&)>& generate);
  void launchPart(const Coordinates& grid, std::int64_t firstX);
  void finish();

 private:
  class Lowering;

  struct Binding {
    Array array;
    Slot address;
    std::array<Step, kMaxRank> strides;
    bool isReadAnywhere = false;
    bool isReadInPlace = false;
  };

  Binding& bind(const Array& array);
  Formula keyed(Formula formula);
  Array protect(const Store& store);

  Plan& plan_;
  std::string name_;
  std::string key_;
  std::vector<std::uint64_t> arguments_;
  Launch launch_;
  std::vector<Binding> bindings_;
  std::map<Term, Slot> scalars_;
  std::vector<std::pair<Array, Array>> copies_;  // To, and from.
};

Value blockIndex(Writer& writer, int dimension);
// %tid.x, as U32.
Value threadIndex(Writer& writer);
inline Value wide(const Value& index) { return convert(index, ir::Type::S64); }

std::uint64_t generatedKernelCount();

}  // namespace pvtol::detail
