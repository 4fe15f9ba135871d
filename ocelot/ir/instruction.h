#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ocelot/ir/modifier.h"
#include "ocelot/ir/opcode.h"
#include "ocelot/ir/operand.h"
#include "ocelot/ir/type.h"

namespace ocelot::ir {

// A `.loc` directive.
struct SourceLocation {
  std::uint32_t file = 0;  // A key of Module::files.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string function;  // The label of an inlined function's name.
  std::shared_ptr<const SourceLocation> inlinedAt;
  std::string functionName;  // What that label holds: the mangled name.
};

// The instruction of the input that this one is, or was made from. All zero for pure invention.
struct Origin {
  std::uint32_t line = 0;  // In the PTX text.
  std::uint32_t column = 0;
  std::shared_ptr<const SourceLocation> source;
};

// Text that an instruction needs beyond its operands: a pragma's strings, an indirect call's
// prototype, a video instruction's selectors, or the whole spelling of a Verbatim instruction. See
// annotation.h.
struct Annotation;

// Operands are flat, in the order of the PTX manual:
//   - `{a, b}` and `d|p` are consecutive operands;
//   - `[a+4]` is two sources, the base and an immediate 64-bit offset, so `st` has the sources
//     base, offset, values..., and `[64]` is the immediates 64 and 0;
//   - `call` has the sources callee, arguments...
struct Instruction {
  Opcode opcode = Opcode::Mov;
  std::array<Type, 4> types{};  // In the order written: `cvt.f32.s32` has F32, S32.
  Modifiers modifiers;
  std::vector<Operand> results;
  std::vector<Operand> sources;
  Operand guard;
  Origin origin;
  std::shared_ptr<const Annotation> annotation;

  Type type() const { return types[0]; }
  bool has(Mod modifier) const { return modifiers.has(modifier); }
  // The modifier that the instruction has from a group, or Mod::None.
  Mod pick(Modifiers group) const { return (modifiers & group).first(); }
  // Mod::None is the generic space.
  Mod space() const { return pick(kSpaces); }
  bool isGuarded() const { return !guard.isNone(); }
};

// The type as which an instruction reads or writes an operand, from the opcode table. It is None
// where the register's own type decides: an address, and the operands of call and Verbatim.
Type resultType(const Instruction& instruction, std::size_t index);
Type sourceType(const Instruction& instruction, std::size_t index);

// The opcode's effects, with what modifiers and operands add: `.cc` is Carry, and a load with an
// order or the reading of a clock is Other.
Effects effectsOf(const Instruction& instruction);

// The opcode with its modifiers and types, as in "ld.global.v2.f32".
std::string formOf(const Instruction& instruction);

// Whether the instruction ends its block: a branch, or an unguarded ret, exit or trap.
inline bool isTerminator(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Bra:
    case Opcode::Brx: return true;
    case Opcode::Ret:
    case Opcode::Exit:
    case Opcode::Trap: return !instruction.isGuarded();
    default: return false;
  }
}

inline bool isTally(const Instruction& instruction) {
  return instruction.opcode >= Opcode::Tally && instruction.opcode <= Opcode::TallyDistinct;
}

// Calls `visit` on each register operand that the instruction reads, its guard included.
template <class AnyInstruction, class Visit>
void forEachUse(AnyInstruction& instruction, const Visit& visit) {
  if (instruction.guard.isRegister()) visit(instruction.guard);
  for (auto& source : instruction.sources)
    if (source.isRegister()) visit(source);
}

// Calls `visit` on each register operand that the instruction writes.
template <class AnyInstruction, class Visit>
void forEachDefinition(AnyInstruction& instruction, const Visit& visit) {
  for (auto& result : instruction.results)
    if (result.isRegister()) visit(result);
}

}  // namespace ocelot::ir
