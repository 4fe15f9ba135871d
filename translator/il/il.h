// The IL: a kernel as a tree of structured statements, with no labels and no goto.
//
// Its operations are those of the core (ocelot/ir/core.h) on typed variables, less all that
// concerns control flow and warps. Memory is `.global`, `.shared` and `.local`, the last two by
// 32-bit offset, and `.param` holds only the kernel's Arguments. A barrier is always reached by the
// whole block. A load or a store with `.row` is as in transforms/row_accesses.h. The rest is calls
// of the Intrinsics.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ocelot/ir/module.h"
#include "transforms/lower_memory.h"
#include "transforms/meetings.h"

namespace ocelot::il {

enum class Intrinsic : std::uint32_t {
  Exchange,  // These two are in transforms/meetings.h.
  Meet,
  Printf,
  AssertFail,
  Fail,  // (Failure, PTX line)
};

// X(name): why a kernel stops early.
#define OCELOT_FAILURES(X) \
  X(None) X(Trap) X(Assertion) X(StackOverflow) X(WildCall) X(Deadlock) X(EndlessWait)

enum class Failure : std::uint32_t {
#define OCELOT_FAILURE_NAME(name) name,
  OCELOT_FAILURES(OCELOT_FAILURE_NAME)
#undef OCELOT_FAILURE_NAME
};

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind { Operation, If, Loop, Break, Continue, Return };

  Kind kind = Kind::Operation;
  ir::Instruction operation;  // A call's first source is an Intrinsic, as an immediate.
  ir::Operand condition;      // Of an If; it may be negated.
  Statements body;
  Statements otherwise;
};

// Bytes of the launch's parameters, or of the hidden words after them, that are passed by value.
struct Argument {
  std::uint32_t offset = 0;
  ir::Type type = ir::Type::B32;  // Plain bits.

  auto operator<=>(const Argument&) const = default;
};

struct Kernel {
  std::string name;
  std::vector<Argument> arguments;
  std::vector<ir::Type> variables;  // By register. Each starts as zero.
  Statements body;

  transforms::MemoryLayout memory;
  transforms::Meetings meetings;
  bool reports = false;  // It may print or fail.
  bool followsLoadedPointers = false;
  bool hasAtomics = false;  // In global memory.
};

template <class Visit>
void forEachOperation(const Statements& statements, const Visit& visit) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::Operation) visit(statement.operation);
    forEachOperation(statement.body, visit);
    forEachOperation(statement.otherwise, visit);
  }
}

inline Intrinsic intrinsicOf(const ir::Instruction& call) {
  return static_cast<Intrinsic>(call.sources[0].value);
}

}  // namespace ocelot::il
