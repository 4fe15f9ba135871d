#include "ocelot/ir/core.h"

namespace ocelot::ir {
namespace {

bool isCoreFloat(Type type) { return type == Type::F32 || type == Type::F64; }
bool isWord(Type type) { return isInteger(type) && (widthOf(type) == 32 || widthOf(type) == 64); }

bool hasOnly(const Instruction& instruction, Modifiers allowed) {
  return (instruction.modifiers - allowed).empty();
}

bool isCoreConversion(const Instruction& cvt) {
  const Type to = cvt.types[0];
  const Type from = cvt.types[1];
  if (isInteger(to) && isInteger(from)) return cvt.modifiers.empty();
  if (isInteger(from)) return isWord(from) && isCoreFloat(to) && cvt.modifiers == Mod::Rn;
  if (isInteger(to)) return isWord(to) && isCoreFloat(from) && cvt.modifiers == Mod::Rzi;
  if (to == from)
    return isCoreFloat(to) && !cvt.modifiers.empty() &&
           hasOnly(cvt, {Mod::Rni, Mod::Rzi, Mod::Rmi, Mod::Rpi});
  const auto isOneStepUp = [](Type narrow, Type wide) {
    return (narrow == Type::F16 && wide == Type::F32) || (narrow == Type::F32 && wide == Type::F64);
  };
  return (isOneStepUp(from, to) && cvt.modifiers.empty()) ||
         (isOneStepUp(to, from) && cvt.modifiers == Mod::Rn);
}

bool isCoreComparison(const Instruction& setp) {
  const Modifiers allowed = kComparisons - Modifiers{Mod::Lo, Mod::Ls, Mod::Hi, Mod::Hs};
  return setp.results.size() == 1 && hasOnly(setp, allowed) &&
         (isInteger(setp.type()) || isCoreFloat(setp.type()));
}

// The type is None where the operand's own type decides.
bool hasWidthOf(const Function& function, const Operand& registerOperand, Type type) {
  return type == Type::None || widthOf(function.typeOf(registerOperand)) == widthOf(type);
}

bool isCoreSpecial(Special which) {
  switch (which) {
    case Special::LaneId:
    case Special::WarpId:
    case Special::SmId:
    case Special::NsmId:
    case Special::GridId:
    case Special::Clock64:
    case Special::Globaltimer:
    case Special::DynamicSmemSize:
    case Special::TotalSmemSize: return true;
    default: return which <= Special::NctaidZ;
  }
}

bool isCoreSource(const Function& function, const Instruction& instruction, std::size_t index) {
  const Operand& source = instruction.sources[index];
  const Opcode opcode = instruction.opcode;
  if (source.negated) return false;
  switch (source.kind) {
    case Operand::Kind::None:
    case Operand::Kind::Immediate: return true;
    case Operand::Kind::Register:
      return hasWidthOf(function, source, sourceType(instruction, index));
    case Operand::Kind::Special:
      return opcode == Opcode::Mov && isCoreSpecial(source.special()) &&
             widthOf(instruction.type()) == widthOf(info(source.special()).type);
    case Operand::Kind::Variable:
    case Operand::Kind::Global:
      return opcode == Opcode::Mov ||
             (index == 0 && instruction.space() != Mod::None &&
              (opcode == Opcode::Ld || opcode == Opcode::St || opcode == Opcode::Atom));
    case Operand::Kind::Function: return opcode == Opcode::Mov || opcode == Opcode::Call;
    case Operand::Kind::Block: return false;
  }
  return false;
}

bool isCoreResult(const Function& function, const Instruction& instruction, std::size_t index) {
  const Operand& result = instruction.results[index];
  if (result.isNone())
    return instruction.opcode == Opcode::Atom || instruction.opcode == Opcode::Call;
  return result.isRegister() && hasWidthOf(function, result, resultType(instruction, index));
}

}  // namespace

bool hasCoreForm(const Instruction& instruction) {
  constexpr Modifiers kAccess = kSpaces | kOrders | kScopes;
  const Type type = instruction.type();
  const Modifiers modifiers = instruction.modifiers;
  const bool roundsToNearest = isCoreFloat(type) && modifiers == Mod::Rn;
  if (type == Type::B128) return false;
  switch (instruction.opcode) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Div:
    case Opcode::Rem: return isInteger(type) ? modifiers.empty() : roundsToNearest;
    case Opcode::Mul:
      return isInteger(type) ? hasOnly(instruction, {Mod::Lo, Mod::Hi}) : roundsToNearest;
    case Opcode::Fma:
    case Opcode::Sqrt: return roundsToNearest;
    case Opcode::Neg: return isCoreFloat(type) && modifiers.empty();
    case Opcode::Abs:
    case Opcode::Min:
    case Opcode::Max: return (isInteger(type) || isCoreFloat(type)) && modifiers.empty();
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Not:
    case Opcode::Shl:
    case Opcode::Shr:
    case Opcode::Popc:
    case Opcode::Clz:
    case Opcode::Brev:
    case Opcode::Selp:
    case Opcode::Activemask:
    case Opcode::Tally:
    case Opcode::TallyWarp:
    case Opcode::TallyDistinct:
    case Opcode::Exit:
    case Opcode::Trap: return modifiers.empty();
    case Opcode::Setp: return isCoreComparison(instruction);
    case Opcode::Mov:
      return modifiers.empty() && instruction.results.size() == 1 &&
             instruction.sources.size() == 1;
    case Opcode::Cvt: return isCoreConversion(instruction);

    case Opcode::Ld:
    case Opcode::St: return hasOnly(instruction, kAccess | Modifiers{Mod::V2, Mod::V4, Mod::Nc});
    case Opcode::Atom: return hasOnly(instruction, kAccess | kCombiners);
    case Opcode::Fence:
      return instruction.pick({Mod::Sc, Mod::AcqRel}) != Mod::None &&
             hasOnly(instruction, kScopes | Modifiers{Mod::Sc, Mod::AcqRel});
    case Opcode::Cvta: return widthOf(type) == 64 && hasOnly(instruction, kSpaces | Mod::To);
    case Opcode::Isspacep: return hasOnly(instruction, kSpaces);

    case Opcode::Barrier:
      return hasOnly(instruction, {Mod::Sync, Mod::Arrive, Mod::Red, Mod::Popc, Mod::Aligned});
    case Opcode::BarWarp: return modifiers == Mod::Sync;
    case Opcode::Shfl:
      return modifiers == Modifiers{Mod::Sync, Mod::Idx} && instruction.results.size() == 1 &&
             instruction.sources[2].isImmediate(31);
    case Opcode::Vote: return modifiers == Modifiers{Mod::Sync, Mod::Ballot};
    case Opcode::Match: return modifiers == Modifiers{Mod::Sync, Mod::Any};
    case Opcode::Redux: return isInteger(type) && hasOnly(instruction, kCombiners | Mod::Sync);

    case Opcode::Bra:
    case Opcode::Brx:
    case Opcode::Ret:
    case Opcode::Call: return hasOnly(instruction, Mod::Uni);
    default: return false;
  }
}

bool isCore(const Function& function, const Instruction& instruction) {
  if (!hasCoreForm(instruction)) return false;
  if (instruction.isGuarded() && (instruction.opcode != Opcode::Bra || instruction.guard.negated))
    return false;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i)
    if (!isCoreSource(function, instruction, i)) return false;
  for (std::size_t i = 0; i < instruction.results.size(); ++i)
    if (!isCoreResult(function, instruction, i)) return false;

  if (instruction.opcode == Opcode::Call)
    return instruction.sources[0].kind == Operand::Kind::Function;
  if (instruction.opcode == Opcode::Isspacep && instruction.sources[0].isRegister())
    return hasWidthOf(function, instruction.sources[0], Type::B64);
  return true;
}

}  // namespace ocelot::ir
