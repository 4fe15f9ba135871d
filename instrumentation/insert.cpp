#include "instrumentation/insert.h"

#include <algorithm>
#include <utility>

#include "instrumentation/call_sequences.h"
#include "instrumentation/filters.h"
#include "instrumentation/lower_tallies.h"
#include "instrumentation/queries.h"
#include "instrumentation/sites.h"
#include "instrumentation/tool_memory.h"
#include "transforms/dead_code.h"
#include "transforms/flow_edits.h"
#include "transforms/fold_constants.h"
#include "transforms/inline_calls.h"
#include "transforms/legalize/contraction.h"
#include "transforms/make_reducible.h"
#include "transforms/simplify_cfg.h"
#include "transforms/splice.h"
#include "transforms/ssa.h"

namespace ocelot::instrumentation {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;

bool isAboutBuffer(Query query) {
  return query == Query::globalMemAddress || query == Query::globalMemSize;
}

// One section of one tool, on its way through a kernel.
struct Pass {
  std::uint32_t tool;
  std::size_t number;
  const Probes& probes;
  std::uint64_t allMatches = 0;
  std::uint64_t earlierMatches = 0;
  std::vector<const Instruction*> matching;  // In the current basic block.

  const Section& section() const { return probes.specification().sections[number]; }
  bool accepts(const Instruction& instruction) const {
    return matches(probes.specification().commonFilters, instruction) &&
           matches(section().filters, instruction);
  }
};

// A section for one place. A probe's sources are the index of this, and the value of each input.
struct Specialized {
  std::uint32_t tool;
  ir::Function code;
  std::vector<Query> inputs;
};

class Inserter {
 public:
  Inserter(ir::Module& module, std::span<const Probes* const> tools, InsertOptions options)
      : module_(module), tools_(tools), options_(options) {
    for (std::uint32_t tool = 0; tool < tools.size(); ++tool)
      for (std::size_t number = 0;
           tools[tool] != nullptr && number < tools[tool]->specification().sections.size();
           ++number)
        passes_.push_back({tool, number, *tools[tool]});
  }

  Plan run() && {
    markAll(findSites(module_, plan_));
    ir::Function kernel = module_.functions[0];
    transforms::inlineCalls(module_, kernel);
    transforms::legalization::settleProducts(kernel);
    markEnds(kernel);
    keepCallSequencesWhole(kernel);

    plan_.usesStripes = !options_.keepsTallies && !plan_.slots.empty();
    std::vector<Instruction> start;
    ir::Builder build(kernel, start);
    const Operand stripes = plan_.usesStripes ? addParameter(build) : Operand();
    std::vector<ToolMemory> memories;
    memories.reserve(tools_.size());
    for (const Probes* tool : tools_) memories.emplace_back(tool, build);
    expand(kernel, memories);
    std::vector<Instruction>& entry = kernel.blocks[0].instructions;
    entry.insert(entry.begin(), start.begin(), start.end());
    if (plan_.usesStripes) lowerTallies(kernel, stripes, plan_.stripeLength(), start.size());
    // Where lanes come together depends on the loops, so all devices must see the same ones.
    transforms::simplifyCfg(kernel);
    transforms::makeReducible(kernel);
    module_.functions[0] = std::move(kernel);
    return std::move(plan_);
  }

 private:
  std::vector<Instruction>& instructionsOf(const BasicBlock& block) {
    return module_.functions[block.function].blocks[block.block].instructions;
  }

  void markAll(const std::vector<BasicBlock>& blocks) {
    for (const BasicBlock& block : blocks)
      for (const std::uint32_t position : block.positions)
        for (Pass& pass : passes_) pass.allMatches += pass.accepts(instructionsOf(block)[position]);

    std::map<std::uint32_t, std::vector<Instruction>> additions;  // By position.
    for (auto block = blocks.begin(); block != blocks.end(); ++block) {
      mark(*block, additions);
      const auto next = block + 1;
      if (next != blocks.end() && next->function == block->function && next->block == block->block)
        continue;
      std::vector<Instruction>& merged = instructionsOf(*block);
      for (std::uint32_t position = 0; Instruction& instruction : std::exchange(merged, {})) {
        std::ranges::move(additions[position++], std::back_inserter(merged));
        merged.push_back(std::move(instruction));
      }
      additions.clear();
    }
  }

  void mark(const BasicBlock& block, std::map<std::uint32_t, std::vector<Instruction>>& additions) {
    ir::Function& function = module_.functions[block.function];
    const std::vector<Instruction>& instructions = instructionsOf(block);
    for (Pass& pass : passes_) {
      pass.matching.clear();
      for (const std::uint32_t position : block.positions)
        if (pass.accepts(instructions[position])) pass.matching.push_back(&instructions[position]);
    }
    std::map<const Instruction*, Operand> guards;
    const auto length = static_cast<std::uint32_t>(block.positions.size());
    for (std::uint32_t i = 0; i < length; ++i) {
      const Instruction& instruction = instructions[block.positions[i]];
      ir::Builder build(function, additions[block.positions[i]], instruction.origin);
      const Place place{.instruction = &instruction,
                        .site = &plan_.sites[block.firstSite + i],
                        .successors = function.blocks[block.block].successors,
                        .guards = &guards};
      const auto markFor = [&](Placement placement, Slot where) {
        for (const Pass& pass : passes_)
          if (pass.section().placement == placement &&
              (placement != Placement::Instruction || pass.accepts(instruction)))
            addProbe(pass, place, where, build);
      };
      if (i == 0) markFor(Placement::BlockEntry, {.site = block.firstSite, .extent = length});
      markFor(Placement::Instruction, {.site = block.firstSite + i, .extent = 1});
      if (i + 1 == length)
        markFor(Placement::BlockExit, {.site = block.firstSite, .extent = length});
      else if (instruction.isGuarded())
        guards[&instruction] = copyGuard(instruction, build);
      for (Pass& pass : passes_) pass.earlierMatches += pass.accepts(instruction);
    }
  }

  void markEnds(ir::Function& kernel) {
    const auto probesFor = [&](Placement placement) {
      std::vector<Instruction> probes;
      ir::Builder build(kernel, probes);
      for (Pass& pass : passes_) {
        pass.matching.clear();
        pass.earlierMatches = 0;
        if (pass.section().placement == placement) addProbe(pass, {}, {}, build);
      }
      return probes;
    };
    transforms::prependEntry(kernel);
    kernel.blocks[0].instructions = probesFor(Placement::KernelEntry);
    std::vector<Instruction> atExit = probesFor(Placement::KernelExit);
    if (atExit.empty()) return;
    atExit.push_back({.opcode = Opcode::Ret});
    const ir::BlockId exit = kernel.addBlock("exit");
    for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) leadExitTo(kernel, id, exit);
    kernel.blocks[exit].instructions = std::move(atExit);
  }

  // Only the first of a block. What follows a guarded one moves to a new block.
  static void leadExitTo(ir::Function& kernel, ir::BlockId id, ir::BlockId exit) {
    const std::vector<Instruction>& instructions = kernel.blocks[id].instructions;
    const auto found = std::ranges::find_if(instructions, [](const Instruction& instruction) {
      return instruction.opcode == Opcode::Ret || instruction.opcode == Opcode::Exit;
    });
    if (found == instructions.end()) return;
    if (found->isGuarded()) transforms::splitBlock(kernel, id, found + 1 - instructions.begin());
    ir::Block& block = kernel.blocks[id];
    block.instructions.back().opcode = Opcode::Bra;
    block.successors.insert(block.successors.begin(), exit);
  }

  void addProbe(const Pass& pass, Place place, Slot where, ir::Builder& build) {
    place.matching = pass.matching;
    place.earlierMatches = pass.earlierMatches;
    place.allMatches = pass.allMatches;
    place.basicBlocks = plan_.basicBlocks;
    Specialized probe{pass.tool, specialize(pass, place)};
    if (probe.code.instructionCount() == 1 &&
        probe.code.blocks[0].terminator()->opcode == Opcode::Ret)
      return;
    std::vector<Operand> sources = {ir::imm(specialized_.size())};
    for (ir::Block& block : probe.code.blocks) {
      for (Instruction& instruction : block.instructions) {
        if (ir::isTally(instruction))
          instruction.sources[0] = ir::imm(slotFor(pass, instruction.sources[0].value, where));
        const std::optional<Query> query = pass.probes.queryOf(instruction);
        if (!query || isAboutBuffer(*query) || std::ranges::count(probe.inputs, *query) != 0)
          continue;
        probe.inputs.push_back(*query);
        sources.push_back(compute(*query, place, module_, build));
      }
    }
    build.append({.opcode = Opcode::Probe, .sources = std::move(sources)});
    specialized_.push_back(std::move(probe));
  }

  static ir::Function specialize(const Pass& pass, const Place& place) {
    ir::Function code = pass.probes.section(pass.number);
    for (ir::Block& block : code.blocks)
      for (Instruction& instruction : block.instructions)
        if (const std::optional<Query> query = pass.probes.queryOf(instruction))
          if (const std::optional<std::uint64_t> value = constantOf(*query, place))
            instruction = ir::makeCopy(code, instruction.results[0], ir::imm(*value));
    transforms::foldConstants(code);
    transforms::removeDeadCode(code);
    transforms::fromSsa(code);
    for (ir::Block& block : code.blocks)
      std::erase_if(block.instructions, [](const Instruction& tally) {
        return ir::isTally(tally) && tally.opcode != Opcode::TallyDistinct &&
               tally.sources[1].isImmediate(0);
      });
    transforms::simplifyCfg(code);
    return code;
  }

  std::uint32_t slotFor(const Pass& pass, std::uint32_t counter, Slot slot) {
    if (!options_.countsEachSite && !pass.probes.specification().counters[counter].isPerSite)
      slot = {};
    slot.tool = pass.tool;
    slot.counter = counter;
    const auto [entry, isNew] = slots_.try_emplace(slot, plan_.slots.size());
    if (isNew) plan_.slots.push_back(slot);
    return entry->second;
  }

  void expand(ir::Function& kernel, const std::vector<ToolMemory>& memories) const {
    using transforms::BlockWriter;
    BlockWriter::rewrite(kernel, [&](BlockWriter& writer, std::span<Instruction> instructions) {
      for (Instruction& instruction : instructions) {
        if (instruction.opcode != Opcode::Probe) {
          writer.append(std::move(instruction));
          continue;
        }
        const Specialized& probe = specialized_[instruction.sources[0].value];
        const ToolMemory& memory = memories[probe.tool];
        transforms::Renaming renaming(probe.code, kernel);
        transforms::spliceBody(writer, renaming, [&](Instruction inserted) {
          if (const std::optional<Query> query = tools_[probe.tool]->queryOf(inserted)) {
            const std::size_t input =
                std::ranges::find(probe.inputs, *query) - probe.inputs.begin();
            inserted = ir::makeCopy(
                kernel, inserted.results[0],
                isAboutBuffer(*query) ? memory.valueOf(*query) : instruction.sources[1 + input]);
          } else {
            memory.rebind(inserted);
          }
          inserted.origin = instruction.origin;
          writer.append(std::move(inserted));
        });
      }
    });
  }

  ir::Module& module_;
  const std::span<const Probes* const> tools_;
  const InsertOptions options_;
  Plan plan_;
  std::vector<Pass> passes_;
  std::vector<Specialized> specialized_;
  std::map<Slot, std::uint32_t> slots_;
};

}  // namespace

Plan insertProbes(ir::Module& module, std::span<const Probes* const> tools, InsertOptions options) {
  return Inserter(module, tools, options).run();
}

}  // namespace ocelot::instrumentation
