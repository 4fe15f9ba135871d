#include "tools/static_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/address_spaces.h"
#include "analysis/control_tree.h"
#include "analysis/hazards.h"
#include "executive/cpu/threads.h"
#include "ocelot/ir/place.h"
#include "transforms/analyzed_kernel.h"
#include "transforms/legalize.h"
#include "transforms/ssa.h"

namespace ocelot::tools {
namespace {

using analysis::BarrierPhases;
using ir::Instruction;
using ir::Mod;
using ir::Opcode;

constexpr std::size_t kMostPlaces = 8;
constexpr std::size_t kMostRaces = 8;

bool isAccess(const Instruction& instruction) {
  return instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::St ||
         instruction.opcode == Opcode::Atom;
}

std::string share(std::size_t part, std::size_t all) {
  return fmt::format("{} of {} ({}%)", part, all, 100 * part / all);
}

// Of the functions as they are written, before any inlining.
std::string describeStructure(const ir::Module& image) {
  analysis::ControlSequence trees;
  for (const ir::Function& function : image.functions)
    if (!function.blocks.empty())
      std::ranges::move(analysis::buildControlTree(function), std::back_inserter(trees));
  const analysis::ControlCensus census = analysis::countParts(trees);
  return fmt::format("  structure: branches {}, loops {}, unstructured jumps {}\n", census.branches,
                     census.loops, census.jumps);
}

std::string describeGenericAccesses(ir::Module image) {
  ir::Function kernel = image.functions[0];
  transforms::legalize(image, kernel);
  transforms::toSsa(kernel);
  const analysis::AddressSpaces spaces(kernel);
  std::size_t generic = 0;
  std::size_t resolved = 0;
  for (const ir::Block& block : kernel.blocks) {
    for (const Instruction& access : block.instructions) {
      if (!isAccess(access) || access.space() != Mod::None) continue;
      ++generic;
      resolved += ir::membersOf(spaces.spacesOf(access.sources[0])).size() == 1 ? 1 : 0;
    }
  }
  if (generic == 0) return "  generic accesses: none\n";
  return fmt::format("  generic accesses: {} are resolved to one space\n",
                     share(resolved, generic));
}

class Report {
 public:
  explicit Report(const ir::Module& image) : analyzed_(image) {}

  std::string values() const {
    std::size_t all = 0;
    std::size_t uniform = 0;
    std::set<std::string> divergent;
    for (ir::BlockId id = 0; id < analyzed_.kernel.blocks.size(); ++id) {
      const ir::Block& block = analyzed_.kernel.blocks[id];
      for (const Instruction& instruction : block.instructions)
        ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
          ++all;
          uniform += analyzed_.divergence.uniformSpan(result) == analysis::kBlockSpan ? 1 : 0;
        });
      if (analyzed_.divergence.branchSpan(id) != analysis::kBlockSpan)
        divergent.insert(placeOf(*block.terminator()));
    }
    if (all == 0) return {};
    std::string text = fmt::format("  uniform values: {} are the same in all threads of a block\n",
                                   share(uniform, all));
    if (!divergent.empty()) text += fmt::format("  threads may part at: {}\n", listOf(divergent));
    return text;
  }

  std::string phases() const {
    const BarrierPhases& phases = analyzed_.phases;
    if (phases.barriers().empty()) return {};
    const std::vector<std::size_t> idle = phases.idleBarriers([](const auto&) { return true; });
    std::string text = "  from the entry" + concurrent(phases.afterEntry());
    for (std::size_t i = 0; i < phases.barriers().size(); ++i) {
      const auto& [barrier, reach] = phases.barriers()[i];
      text +=
          fmt::format("  from the barrier at {}{}", placeOf(*barrier), concurrent(phases.after(i)));
      if (reach == BarrierPhases::Reach::Some)
        text += "    warning: not all threads may reach this barrier\n";
      if (reach == BarrierPhases::Reach::Living)
        text += "    note: not all threads may reach this barrier, since some exit first\n";
      if (std::ranges::count(idle, i) != 0) text += "    note: this barrier orders nothing\n";
    }
    return text;
  }

  std::string hazards(std::optional<Dim3> block) const {
    const analysis::Hazards hazards(analyzed_.module, analyzed_.kernel, analyzed_.divergence,
                                    analyzed_.phases, block);
    std::vector<analysis::Race> races = hazards.races();
    std::ranges::sort(races, {}, [](const analysis::Race& race) {
      return std::tuple(!race.isDefinite, race.write.instruction->origin.line,
                        race.other.instruction->origin.line, race.write.offset);
    });
    std::string text;
    for (const analysis::Race& race : std::span(races).first(std::min(races.size(), kMostRaces)))
      text += fmt::format("  {} race in shared memory, with {}, on byte {} of '{}':\n{}{}",
                          certainty(race.isDefinite), blockOf(race.block),
                          std::max(race.write.offset, race.other.offset),
                          demangle(race.write.variable->name), partOf(race.write, race.block),
                          partOf(race.other, race.block));
    if (races.size() > kMostRaces)
      text += fmt::format("  and {} more pairs\n", races.size() - kMostRaces);
    if (const std::optional<analysis::Deadlock> deadlock = hazards.deadlock()) {
      text += fmt::format("  {} deadlock, with {}:\n", certainty(deadlock->isDefinite),
                          blockOf(deadlock->block));
      for (const auto& [warp, wait] : deadlock->waits)
        text += fmt::format("    {}: warp {} waits at barrier {} for {} threads\n",
                            placeOf(*wait.instruction), warp, wait.barrier,
                            wait.threads != 0 ? std::to_string(wait.threads) : "all");
    }
    return text;
  }

 private:
  static std::string_view certainty(bool isDefinite) {
    return isDefinite ? "error: definite" : "warning: possible";
  }
  static std::string blockOf(Dim3 block) {
    if (block.volume() == block.x) return fmt::format("blocks of {} threads", block.x);
    return fmt::format("blocks of {}x{}x{}", block.x, block.y, block.z);
  }

  static std::string listOf(const std::set<std::string>& places) {
    std::vector<std::string> sorted(places.begin(), places.end());
    std::ranges::sort(sorted, {},
                      [](const std::string& place) { return std::pair(place.size(), place); });
    if (sorted.size() > kMostPlaces) {
      sorted.resize(kMostPlaces);
      sorted.push_back(fmt::format("and {} more", places.size() - kMostPlaces));
    }
    return fmt::to_string(fmt::join(sorted, ", "));
  }

  std::string placeOf(const Instruction& instruction) const {
    return ir::placeOf(analyzed_.module, instruction.origin);
  }

  std::string concurrent(const BarrierPhases::Accesses& accesses) const {
    std::set<std::string> places;
    for (const Instruction* access : accesses)
      if (isAccess(*access)) places.insert(placeOf(*access));
    if (places.empty()) return ", nothing is accessed\n";
    return fmt::format(", accesses may run concurrently at: {}\n", listOf(places));
  }

  std::string partOf(const analysis::SharedAccess& access, Dim3 block) const {
    const Opcode opcode = access.instruction->opcode;
    return fmt::format("    {}: thread {} {}\n", placeOf(*access.instruction),
                       block.volume() == block.x
                           ? std::to_string(access.thread)
                           : cpu::describe(cpu::positionOf(access.thread, block)),
                       opcode == Opcode::Ld   ? "reads"
                       : opcode == Opcode::St ? "writes"
                                              : "updates");
  }

  const transforms::AnalyzedKernel analyzed_;
};

}  // namespace

std::string describeKernel(const ir::Module& image, std::optional<Dim3> block) {
  const Report report(image);
  return describeStructure(image) + report.values() + describeGenericAccesses(image) +
         report.phases() + report.hazards(block);
}

}  // namespace ocelot::tools
