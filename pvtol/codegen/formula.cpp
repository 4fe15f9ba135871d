#include "pvtol/codegen/formula.h"

namespace pvtol::detail {
namespace {

Number argumentOf(Writer& writer, const Step& step) {
  const auto slot = static_cast<int>(step.value);
  const ir::Type held = registerOf(step.type);
  if (isComplex(step.type)) return {writer.argument(slot, held), writer.argument(slot + 1, held)};
  if (isInexact(step.type)) return writer.argument(slot, held);
  // As a whole slot: the llvm device would compile again for the value of a 32-bit factor.
  return evaluate(Op::Cast, step.type, std::array{Number(writer.argument(slot))});
}

}  // namespace

Number Formula::operator()(Writer& writer, const Position& position, const Number& left,
                           const Number& right) const {
  std::vector<Number> values;
  values.reserve(steps.size());
  const auto emit = [&](const Step& step) -> Number {
    std::vector<Number> operands;
    for (const int operand : step.operands)
      if (operand != kNoStep) operands.push_back(values[operand]);
    const auto address = [&] {
      return writer.argument(static_cast<int>(step.value)) + operands[0].re * bytesOf(step.type);
    };
    const auto store = [&] { storeNumber(ir::Mod::Global, step.type, address(), operands[1]); };
    switch (step.op) {
      case Op::Input:
        if (step.value < kMaxRank) return position[step.value];
        return step.value == kLeftInput ? left : right;
      case Op::Scalar: return argumentOf(writer, step);
      case Op::Constant: return writer.integer(registerOf(step.type), step.value);
      case Op::Load: return loadNumber(ir::Mod::Global, step.type, address());
      case Op::Store:
        if (operands.size() == 3)
          writer.when(operands[2].re, store);
        else
          store();
        return {};
      default: return evaluate(step.op, step.type, operands);
    }
  };
  for (const Step& step : steps) values.push_back(emit(step));
  return result == kNoStep ? Number() : values[result];
}

}  // namespace pvtol::detail
