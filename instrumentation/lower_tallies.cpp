#include "instrumentation/lower_tallies.h"

#include <utility>

#include "instrumentation/plan.h"
#include "ocelot/ir/builder.h"

namespace ocelot::instrumentation {
namespace {

using ir::imm;
using ir::Mod;
using ir::Opcode;
using ir::Operand;
using ir::Type;

// For one block.
class Lowering {
 public:
  Lowering(ir::Function& kernel, std::vector<ir::Instruction>& output, Operand stripe)
      : build_(kernel, output), stripe_(stripe) {}

  void write(ir::Instruction instruction) {
    build_.setOrigin(instruction.origin);
    if (ir::isTally(instruction)) return lower(instruction);
    // Tallies share their lanes, unless some may have left or been waited for in between.
    if ((ir::effectsOf(instruction) & (ir::effect::Control | ir::effect::Collective)) != 0)
      lanes_ = {};
    build_.append(std::move(instruction));
  }

 private:
  Operand isFirstOf(Operand lanes) {
    const Operand below = build_.bitAnd(Type::B32, lanes, build_.read(ir::Special::LanemaskLt));
    return build_.compare(Mod::Eq, Type::B32, below, imm(0));
  }

  Operand countOf(Operand lanes) {
    return build_.convert(Type::U64, Type::U32, build_.emit(Opcode::Popc, Type::B32, {lanes}));
  }

  void lower(const ir::Instruction& tally) {
    Operand amount = tally.sources[1];
    const auto add = [&](Operand guard) {
      build_.append(
          {.opcode = Opcode::Red,
           .types = {Type::U64},
           .modifiers = {Mod::Global, Mod::Add},
           .sources = {stripe_, imm(tally.sources[0].value * sizeof(std::uint64_t)), amount},
           .guard = guard});
    };
    if (tally.opcode == Opcode::Tally && !amount.isImmediate())
      return add(build_.compare(Mod::Ne, Type::B64, amount, imm(0)));
    if (lanes_.isNone()) {
      lanes_ = build_.emit(Opcode::Activemask, Type::B32, {});
      leads_ = isFirstOf(lanes_);
    }
    if (tally.opcode == Opcode::Tally) amount = build_.mul(Type::U64, countOf(lanes_), amount);
    if (tally.opcode == Opcode::TallyDistinct) {
      const Operand key = build_.shr(Type::U64, amount, tally.sources[2]);
      const Operand alike =
          build_.emit(Opcode::Match, Type::B64, {key, lanes_}, {Mod::Sync, Mod::Any});
      amount = countOf(build_.emit(Opcode::Vote, Type::B32, {isFirstOf(alike), lanes_},
                                   {Mod::Sync, Mod::Ballot}));
    }
    add(leads_);
  }

  ir::Builder build_;
  const Operand stripe_;
  Operand lanes_;
  Operand leads_;
};

}  // namespace

void lowerTallies(ir::Function& kernel, Operand stripes, std::size_t stripeLength,
                  std::size_t known) {
  std::vector<ir::Instruction> choice;
  ir::Builder build(kernel, choice);
  const Operand number = build.bitAnd(Type::B32, build.read(ir::Special::SmId), imm(kStripes - 1));
  const Operand offset = build.mul(Type::U64, build.convert(Type::U64, Type::U32, number),
                                   imm(stripeLength * sizeof(std::uint64_t)));
  const Operand stripe = build.add(Type::U64, stripes, offset);
  std::vector<ir::Instruction>& entry = kernel.blocks[0].instructions;
  entry.insert(entry.begin() + known, choice.begin(), choice.end());

  for (ir::Block& block : kernel.blocks) {
    std::vector<ir::Instruction> input = std::exchange(block.instructions, {});
    Lowering lowering(kernel, block.instructions, stripe);
    for (ir::Instruction& instruction : input) lowering.write(std::move(instruction));
  }
}

}  // namespace ocelot::instrumentation
