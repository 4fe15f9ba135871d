#include "instrumentation/queries.h"

#include <algorithm>
#include <utility>

#include "instrumentation/filters.h"

namespace ocelot::instrumentation {
namespace {

using ir::imm;
using ir::Mod;
using ir::Opcode;
using ir::Operand;
using ir::Type;

std::optional<Access> accessAt(const Place& place) {
  return place.instruction != nullptr ? accessOf(*place.instruction) : std::nullopt;
}

std::uint64_t countMatching(const Place& place, std::initializer_list<Filter> filters) {
  return std::ranges::count_if(
      place.matching, [&](const ir::Instruction* each) { return matches(filters, *each); });
}

std::optional<std::uint64_t> reaches(Mod space, const Place& place) {
  const std::optional<Access> access = accessAt(place);
  if (access && access->space == Mod::None) return std::nullopt;
  return access && access->space == space;
}

Operand numberOf(ir::Builder& build, Operand predicate) {
  return build.select(Type::U64, predicate, imm(1), imm(0));
}

Operand widen(ir::Builder& build, Operand value) {
  const unsigned width = ir::widthOf(build.function().typeOf(value));
  return width == 64 ? value : build.convert(Type::U64, ir::unsignedType(width), value);
}

Operand lanesPresent(ir::Builder& build) { return build.emit(Opcode::Activemask, Type::B32, {}); }

Operand ballot(ir::Builder& build, Operand predicate, Operand lanes) {
  return build.emit(Opcode::Vote, Type::B32, {predicate, lanes}, {Mod::Sync, Mod::Ballot});
}

Operand addressOf(ir::Builder& build, const Access& access, const ir::Module& module) {
  Operand base = access.base;
  if (base.isRegister()) {
    base = widen(build, base);
  } else if (base.isSymbol()) {
    const Mod home = module.variableOf(build.function(), base).space;
    // Taking the address of a parameter would move it to memory.
    base = home == Mod::Param ? imm(base.value) : build.emit(Opcode::Mov, Type::U64, {base});
    if (access.space == Mod::None) base = build.emit(Opcode::Cvta, Type::U64, {base}, home);
  }
  const Operand address = build.add(Type::U64, base, imm(access.offset));
  // Offsets wrap in a window, and compilers count on it.
  const bool wraps = access.space == Mod::Shared && access.base.isRegister();
  return wraps ? build.bitAnd(Type::B64, address, imm(UINT32_MAX)) : address;
}

Operand diverges(const Place& place, ir::Builder& build) {
  const ir::Instruction& instruction = *place.instruction;
  if (instruction.opcode != Opcode::Brx) {
    const Operand guard = copyGuard(instruction, build);
    const Operand lanes = lanesPresent(build);
    const Operand taken = ballot(build, guard, lanes);
    return build.bitAnd(Type::Pred, build.compare(Mod::Ne, Type::B32, taken, imm(0)),
                        build.compare(Mod::Ne, Type::B32, taken, lanes));
  }
  Operand way = build.emit(Opcode::Mov, Type::U32, {instruction.sources[0]});
  for (std::size_t i = 0; i < place.successors.size(); ++i)
    if (const std::size_t first =
            std::ranges::find(place.successors, place.successors[i]) - place.successors.begin();
        first != i)
      way =
          build.select(Type::U32, build.compare(Mod::Eq, Type::U32, way, imm(i)), imm(first), way);
  const Operand lanes = lanesPresent(build);
  const Operand alike = build.emit(Opcode::Match, Type::B32, {way, lanes}, {Mod::Sync, Mod::Any});
  return build.compare(Mod::Ne, Type::B32, alike, lanes);
}

Operand countExecuted(const Place& place, ir::Builder& build, bool overWarp) {
  Operand sum = imm(place.matching.size() - countMatching(place, {Filter::Predicated}));
  for (const ir::Instruction* each : place.matching) {
    if (!each->isGuarded()) continue;
    const Operand guard =
        each == place.instruction ? copyGuard(*each, build) : place.guards->at(each);
    const Operand runs = overWarp
                             ? widen(build, build.emit(Opcode::Popc, Type::B32,
                                                       {ballot(build, guard, lanesPresent(build))}))
                             : numberOf(build, guard);
    sum = build.add(Type::U64, runs, sum);
  }
  return sum;
}

}  // namespace

Operand copyGuard(const ir::Instruction& instruction, ir::Builder& build) {
  Operand guard = instruction.guard;
  return build.emit(std::exchange(guard.negated, false) ? Opcode::Not : Opcode::Mov, Type::Pred,
                    {ir::reg(guard.id)});
}

std::optional<std::uint64_t> constantOf(Query query, const Place& place) {
  const auto unless = [](bool varies, std::uint64_t value) {
    return varies ? std::nullopt : std::optional(value);
  };
  const ir::Instruction* instruction = place.instruction;
  const bool isGuarded = instruction != nullptr && instruction->isGuarded();
  const Site& site = place.site != nullptr ? *place.site : Site();
  switch (query) {
    case Query::basicBlockId: return site.basicBlock;
    case Query::basicBlockCount: return place.basicBlocks;
    case Query::basicBlockInstructionCount: return place.matching.size();
    case Query::basicBlockMemoryInstructionCount:
      return countMatching(place, {Filter::Read, Filter::Write});
    case Query::basicBlockGlobalMemoryInstructionCount:
      return countMatching(place, {Filter::Read, Filter::Write, Filter::Global});
    case Query::basicBlockExecutedInstructionCount:
    case Query::basicBlockPredicatedInstructionCount:
      return unless(countMatching(place, {Filter::Predicated}) != 0, place.matching.size());
    case Query::instructionId: return place.earlierMatches;
    case Query::instructionCount: return place.allMatches;
    case Query::ptxLine: return site.ptxLine;
    case Query::sourceLine: return site.source.empty() ? 0 : site.source.front().line;
    case Query::getPredicateValue: return unless(isGuarded, 1);
    case Query::divergentWarp:
      return unless(isGuarded || (instruction != nullptr && instruction->opcode == Opcode::Brx), 0);
    case Query::accessAddress: return unless(accessAt(place).has_value(), 0);
    case Query::accessBytes: return accessAt(place).value_or(Access()).bytes;
    case Query::accessesGlobal: return reaches(Mod::Global, place);
    case Query::accessesShared: return reaches(Mod::Shared, place);
    default: return std::nullopt;
  }
}

Operand compute(Query query, const Place& place, const ir::Module& module, ir::Builder& build) {
  const auto address = [&] { return addressOf(build, accessAt(place).value_or(Access()), module); };
  const auto isIn = [&](Mod space) {
    return numberOf(build, build.emit(Opcode::Isspacep, Type::None, {address()}, space));
  };
  switch (query) {
    case Query::basicBlockExecutedInstructionCount: return countExecuted(place, build, false);
    case Query::basicBlockPredicatedInstructionCount: return countExecuted(place, build, true);
    case Query::getPredicateValue: return numberOf(build, copyGuard(*place.instruction, build));
    case Query::divergentWarp: return numberOf(build, diverges(place, build));
    case Query::accessAddress: return address();
    case Query::accessesGlobal: return isIn(Mod::Global);
    case Query::accessesShared: return isIn(Mod::Shared);
    default: return widen(build, lanesPresent(build));
  }
}

}  // namespace ocelot::instrumentation
