#pragma once

#include <string>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

// What an indirect call knows of its callee. A parameter in a register has the space Mod::Reg.
struct Prototype {
  std::vector<Variable> returns;
  std::vector<Variable> parameters;
  bool noReturn = false;
};

// What a video instruction takes from an operand, or gives to its result: `.b2`, `.h10`, `-`.
struct Selector {
  unsigned width = 0;           // Of a part, in bits. 0 where no parts are named.
  std::vector<unsigned> parts;  // As written, so the highest comes first.
  bool isNegated = false;

  bool operator==(const Selector&) const = default;
};

struct Annotation {
  // Of a pragma: its strings, as written. Of a Verbatim instruction: what formOf calls it.
  std::string text;
  // Of a Verbatim instruction: the text before each result, before each source, and after the last.
  std::vector<std::string> pieces;
  Prototype prototype;
  // Of a video instruction: one for each operand, the result's first.
  std::vector<Selector> selectors;
  // Of a guarded `bra`: the plain one behind it in the text, which became its second successor.
  Origin jump;
};

// The type of a register or a constant that is passed in this place of a list.
Type formalType(const std::vector<Variable>& formals, std::size_t index);

Prototype prototypeOf(const Function& function);
// Of the callee, whether the call is direct or not.
Prototype prototypeOf(const Module& module, const Instruction& call);

}  // namespace ocelot::ir
