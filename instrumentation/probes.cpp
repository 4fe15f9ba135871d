#include "instrumentation/probes.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/definitions.h"
#include "ocelot/ptx/parser.h"
#include "transforms/dead_code.h"
#include "transforms/fold_constants.h"
#include "transforms/legalize.h"
#include "transforms/rewrite.h"
#include "transforms/ssa.h"

namespace ocelot::instrumentation {
namespace {

using ir::Mod;
using ir::Opcode;

constexpr Opcode kTallies[] = {Opcode::Tally, Opcode::TallyWarp, Opcode::TallyDistinct};

// A device does far better with an address and a shift than with their quotient.
void absorbShifts(ir::Function& section) {
  const analysis::Definitions definitions(section);
  for (ir::Block& block : section.blocks) {
    for (ir::Instruction& tally : block.instructions) {
      if (tally.opcode != Opcode::TallyDistinct) continue;
      const ir::Instruction* shift = definitions.of(tally.sources[1]);
      if (shift != nullptr && shift->opcode == Opcode::Shr && !ir::isSigned(shift->type()) &&
          shift->sources[1].isImmediate() && shift->sources[1].value < 64)
        tally.sources = {tally.sources[0], shift->sources[0], shift->sources[1]};
    }
  }
}

// Specifications count on lockstep when they pass values through sharedMem. It is volatile only for
// clang: here that would make the kernel's loops look like waits.
void meetAroundVolatileStores(ir::Function& section) {
  transforms::rewriteInstructions(section, [](ir::Builder& build, ir::Instruction& store) {
    if (!store.has(Mod::Volatile)) return true;
    store.modifiers = store.modifiers - Mod::Volatile;
    if (store.opcode != Opcode::St) return true;
    const ir::Instruction meet{.opcode = Opcode::BarWarp,
                               .modifiers = Mod::Sync,
                               .sources = {build.emit(Opcode::Activemask, ir::Type::B32, {})}};
    for (const ir::Instruction& instruction : {meet, store, meet}) build.append(instruction);
    return false;
  });
}

}  // namespace

Probes::Probes(Specification specification, const std::string& ptx)
    : specification_(std::move(specification)),
      module_(ptx::parse(ptx, "the PTX of " + specification_.file)) {
  makeVariablesPrivate();
  for (std::size_t number = 0; number < specification_.sections.size(); ++number)
    sections_.push_back(prepare(number));
}

// globalMem comes as a generic address, so whatever names `.global` is about these.
void Probes::makeVariablesPrivate() {
  for (ir::Variable& variable : module_.variables) {
    if (variable.linkage == ir::Linkage::Extern ||
        (variable.initializer && !variable.initializer->relocations.empty()))
      throw Error(
          ErrorKind::Unsupported, {specification_.file},
          fmt::format("'{}' must be defined, and cannot start as an address", variable.name));
    variable.linkage = ir::Linkage::Internal;
    if (variable.space != Mod::Shared) variable.space = Mod::Local;
  }
  for (ir::Function& function : module_.functions)
    for (ir::Block& block : function.blocks)
      for (ir::Instruction& instruction : block.instructions)
        if (instruction.has(Mod::Global))
          instruction.modifiers =
              (instruction.modifiers - ir::Modifiers{Mod::Global, Mod::Nc, Mod::Volatile}) |
              Mod::Local;
}

ir::Function Probes::prepare(std::size_t number) {
  const std::string name = fmt::format("{}{}", kSectionPrefix, number);
  const auto found = std::ranges::find(module_.functions, name, &ir::Function::name);
  const Section& section = specification_.sections[number];
  if (found == module_.functions.end())
    throw Error(ErrorKind::InvalidConfiguration, {specification_.file, section.line},
                "an #if must end in the section where it begins");
  ir::Function function = *found;
  transforms::legalize(module_, function);
  transforms::toSsa(function);
  transforms::foldConstants(function);
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.opcode == Opcode::Call) bind(instruction, section);
  absorbShifts(function);
  meetAroundVolatileStores(function);
  transforms::removeDeadCode(function);
  return function;
}

void Probes::bind(ir::Instruction& call, const Section& section) {
  const std::string_view name = module_.functions[call.sources[0].id].name;
  const auto refuse = [&](std::string_view what, std::string_view why) {
    throw Error(ErrorKind::InvalidConfiguration, {specification_.file, section.line},
                fmt::format("this section calls {}, which {}", what, why));
  };
  if (const std::optional<Query> query = queryOf(call)) {
    const bool needsGuards = *query == Query::basicBlockExecutedInstructionCount ||
                             *query == Query::basicBlockPredicatedInstructionCount;
    if (needsGuards && section.placement != Placement::BlockExit)
      refuse(name.substr(kQueryPrefix.size()), "is known only at ON_BASIC_BLOCK_EXIT");
    usesGlobalMem_ |= *query == Query::globalMemAddress || *query == Query::globalMemSize;
    return;
  }
  const std::vector<Counter>& counters = specification_.counters;
  for (std::size_t kind = 0; kind < std::size(kTallies); ++kind) {
    if (!name.starts_with(kTallyPrefixes[kind])) continue;
    const auto counter =
        std::ranges::find(counters, name.substr(kTallyPrefixes[kind].size()), &Counter::name);
    if (counter == counters.end()) break;
    call = {.opcode = kTallies[kind],
            .types = {ir::Type::U64},
            .sources = {ir::imm(counter - counters.begin()), call.sources[1]}};
    if (call.opcode == Opcode::TallyDistinct) call.sources.push_back(ir::imm(0));
    return;
  }
  refuse(name, "is neither a built-in nor defined in the specification");
}

std::optional<Query> Probes::queryOf(const ir::Instruction& instruction) const {
  if (instruction.opcode != Opcode::Call) return std::nullopt;
  const std::string_view name = module_.functions[instruction.sources[0].id].name;
  if (!name.starts_with(kQueryPrefix)) return std::nullopt;
  const auto found = std::ranges::find(queryNames(), name.substr(kQueryPrefix.size()));
  if (found == queryNames().end()) return std::nullopt;
  return static_cast<Query>(found - queryNames().begin());
}

}  // namespace ocelot::instrumentation
