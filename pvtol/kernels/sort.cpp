// A radix sort by bytes, from the lowest. Each thread owns a run of the input: it counts the digits
// there, a scan of all counts tells it where each digit goes, and it moves its elements in order.
#include "pvtol/kernels/kernels.h"
#include "pvtol/kernels/sweep.h"

namespace pvtol::detail {
namespace {

using ir::Type;

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr std::int64_t kRun = 8192;
constexpr int kThreads = 32;

// Unsigned, and in the same order.
Value rankOf(const Value& key, Element type) {
  const Type bits = bytesOf(type) == 8 ? Type::U64 : Type::U32;
  const std::uint64_t sign = std::uint64_t{1} << (8 * bytesOf(type) - 1);
  if (!isInexact(type)) return convert(key, bits) ^ (isSignedInteger(type) ? sign : 0);
  const Value raw = reinterpret(key, bits);
  return select(unequal(key, key), -1, select(key < 0, ~raw, raw | sign));
}

// What the two kernels of a pass share.
class Pass {
 public:
  Pass(Plan& plan, const char* name, const Term& keys, const Array& table, int shift)
      : call_(plan, name),
        keyType_(call_.fixed(keys->type)),
        counter_(call_.fixed(table.type)),
        runs_(table.shape[0] / kDigits),
        counters_(counter_, kThreads * kDigits, sharedBytes_),
        keys_(call_.read(keys)),
        count_(call_.argument(keys->shape[0])),
        runCount_(call_.argument(runs_)),
        shift_(call_.argument(shift)) {}

  Call& call() { return call_; }

  // `start` gives each of a thread's counters its value, and `finish` may take it. Both get its
  // place in the table. `move` sees each element, with its counter before that counts it.
  template <class Start, class Move, class Finish>
  void launch(const Start& start, const Move& move, const Finish& finish) {
    call_.launch(
        {divideUp(runs_, kThreads), 1, 1}, {kThreads, 1, 1}, sharedBytes_, [&](Writer& writer) {
          const Value run = blockIndex(writer, 0) * kThreads + wide(threadIndex(writer));
          const Value own = threadIndex(writer) * kDigits;
          const auto forDigits = [&](const auto& visit) {
            writer.loopAtLeastOnce(
                0, writer.integer(Type::U32, kDigits), 1, [&](const Value& digit) {
                  visit(own + digit, Position{wide(digit) * runCount_(writer) + run});
                });
          };
          writer.when(run < runCount_(writer), [&] {
            forDigits([&](const Value& cell, const Position& at) {
              counters_.store(cell, start(writer, at));
            });
            const Value end = min(run * kRun + kRun, count_(writer));
            writer.loopAtLeastOnce(run * kRun, end, 1, [&](const Value& index) {
              const Value key = keys_(writer, {index}).re;
              const Value cell =
                  own +
                  (convert(rankOf(key, keyType_) >> shift_(writer), Type::U32) & (kDigits - 1));
              const Value place = counters_.load(cell).re;
              counters_.store(cell, place + 1);
              move(writer, index, key, wide(place));
            });
            if constexpr (!std::is_null_pointer_v<Finish>)
              forDigits([&](const Value& cell, const Position& at) {
                finish(writer, at, counters_.load(cell));
              });
          });
        });
  }

 private:
  Call call_;
  const Element keyType_;
  const Element counter_;
  const std::int64_t runs_;
  std::uint32_t sharedBytes_ = 0;
  const SharedArray counters_;
  const Formula keys_;
  const Slot count_;
  const Slot runCount_;
  const Slot shift_;
};

void countDigits(Plan& plan, const Term& keys, const Array& table, int shift) {
  Pass pass(plan, "sort_count", keys, table, shift);
  const Formula write = pass.call().write(Sink::into(table));
  pass.launch([&](Writer& writer, const Position&) { return zeroOf(writer, table.type); },
              [](const auto&...) {}, write);
}

}  // namespace

void planSort(Plan& plan, const Array& sortedKeys, const Array& sortedValues, Term keys,
              Term values) {
  const Shape shape = keys->shape;
  if (shape.size() == 0) return;
  const Array table = temporary(shape.size() >> 32 != 0 ? Element::U64 : Element::U32,
                                shapeOf(divideUp(shape.size(), kRun) * kDigits));
  const auto spareFor = [&](const Term& term) {
    return term ? temporary(term->type, shape) : Array();
  };
  const Array spareKeys = spareFor(keys);
  const Array spareValues = spareFor(values);

  // Passes alternate between the spares and the result, and only the first reads the operands.
  const int passes = bytesOf(keys->type);
  for (int number = 0; number < passes; ++number) {
    const Array& toKeys = number % 2 == 0 ? spareKeys : sortedKeys;
    const Array& toValues = number % 2 == 0 ? spareValues : sortedValues;
    countDigits(plan, keys, table, number * kDigitBits);
    const Term counts = load(table);
    plan.assign(table, scan(counts, 0, addition(table.type), false) - counts);

    Pass pass(plan, "sort_move", keys, table, number * kDigitBits);
    const bool hasValues = pass.call().fixed(values != nullptr);
    const Formula starts = pass.call().read(counts);
    const Formula readValue = hasValues ? pass.call().read(values) : Formula();
    const Formula writeKey = pass.call().write(Sink::into(toKeys));
    const Formula writeValue = hasValues ? pass.call().write(Sink::into(toValues)) : Formula();
    pass.launch(
        starts,
        [&](Writer& writer, const Value& index, const Value& key, const Value& place) {
          writeKey(writer, {place}, key);
          writeValue(writer, {place}, readValue(writer, {index}));
        },
        nullptr);
    keys = load(toKeys);
    if (hasValues) values = load(toValues);
  }
  if (passes % 2 == 0) return;
  plan.assign(sortedKeys, keys);
  if (values) plan.assign(sortedValues, values);
}

}  // namespace pvtol::detail
