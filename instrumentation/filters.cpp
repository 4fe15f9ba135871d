#include "instrumentation/filters.h"

#include <algorithm>
#include <array>

namespace ocelot::instrumentation {
namespace {

using ir::Mod;
using enum ir::Opcode;

bool isAmong(const ir::Instruction& instruction, std::initializer_list<ir::Opcode> opcodes) {
  return std::ranges::find(opcodes, instruction.opcode) != opcodes.end();
}

bool isIn(Mod space, const ir::Instruction& instruction) {
  const std::optional<Access> access = accessOf(instruction);
  return access ? access->space == space : instruction.has(space);
}

}  // namespace

std::optional<Access> accessOf(const ir::Instruction& instruction) {
  const std::vector<ir::Operand>& sources = instruction.sources;
  if (instruction.opcode == CpAsync)
    return Access{Mod::Global, sources[2], sources[3].value,
                  static_cast<std::uint32_t>(sources[4].value)};
  if (!isAmong(instruction, {Ld, Ldu, St, Atom, Red})) return std::nullopt;
  const unsigned elements = instruction.modifiers.vectorLength();
  return Access{instruction.space(), sources[0], sources[1].value,
                elements * ir::sizeOf(instruction.type())};
}

bool matches(Filter filter, const ir::Instruction& instruction) {
  const ir::TypeKind kind = ir::info(instruction.type()).kind;
  switch (filter) {
    case Filter::Read: return isAmong(instruction, {Ld, Ldu});
    case Filter::Write: return instruction.opcode == St;
    case Filter::Branch: return isAmong(instruction, {Bra, Brx});
    case Filter::ConditionalBranch:
      return instruction.opcode == Brx || (instruction.opcode == Bra && instruction.isGuarded());
    case Filter::Call: return instruction.opcode == Call;
    case Filter::Barrier: return isAmong(instruction, {Bar, Barrier, BarWarp, Membar, Fence});
    case Filter::BlockBarrier: return isAmong(instruction, {Bar, Barrier});
    case Filter::Atomic: return isAmong(instruction, {Atom, Red});
    case Filter::AsyncCopy: return instruction.opcode == CpAsync;
    case Filter::Predicated: return instruction.isGuarded();
    case Filter::Arithmetic:
      return isAmong(instruction,
                     {Abs, Add, Addc, Bfe,   Bfi, Bfind, Brev, Clz, Div, Mad, Madc, Mad24,
                      Max, Min, Mul,  Mul24, Neg, Popc,  Prmt, Rem, Sad, Sub, Subc});
    case Filter::FloatInstruction:
      return isAmong(instruction,
                     {Testp, Copysign, Lg2, Ex2, Fma, Rcp, Sqrt, Rsqrt, Sin, Cos, Tanh});
    case Filter::TextureInstruction:
    case Filter::Texture: return isAmong(instruction, {Tex, Tld4, Txq});
    case Filter::Global: return isIn(Mod::Global, instruction);
    case Filter::Local: return isIn(Mod::Local, instruction);
    case Filter::Shared: return isIn(Mod::Shared, instruction);
    case Filter::Const: return isIn(Mod::Const, instruction);
    case Filter::Param: return isIn(Mod::Param, instruction);
    case Filter::Generic: return isIn(Mod::None, instruction);
    case Filter::Integer: return kind == ir::TypeKind::Signed || kind == ir::TypeKind::Unsigned;
    case Filter::FloatingPoint: return kind == ir::TypeKind::Float;
  }
  return false;
}

bool matches(std::span<const Filter> filters, const ir::Instruction& instruction) {
  std::array<bool, 3> isAsked{};
  std::array<bool, 3> isMet{};
  for (const Filter filter : filters) {
    const auto kind =
        static_cast<std::size_t>(filterLabels()[static_cast<std::size_t>(filter)].kind);
    isAsked[kind] = true;
    isMet[kind] |= matches(filter, instruction);
  }
  return isAsked == isMet;
}

}  // namespace ocelot::instrumentation
