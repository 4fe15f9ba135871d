#include "analysis/parameter_roles.h"

#include <algorithm>

#include "analysis/definitions.h"
#include "analysis/loops.h"

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;

constexpr std::size_t kMemoryBoundRatio = 20;  // Instructions to global accesses.

// The 32-bit parameters that any of `work` is computed from.
std::set<std::uint32_t> parametersBehind(const ir::Function& kernel,
                                         std::vector<ir::Operand> work) {
  const Definitions definitions(kernel);
  std::vector<bool> seen(kernel.registers.size());
  std::set<std::uint32_t> found;
  while (!work.empty()) {
    const ir::Operand value = work.back();
    work.pop_back();
    const Instruction* source = definitions.of(value);
    if (source == nullptr || seen[value.id] || ir::isFloat(source->type())) continue;
    seen[value.id] = true;
    if (ir::effectsOf(*source) == ir::effect::Pure)
      work.insert(work.end(), source->sources.begin(), source->sources.end());
    else if (const auto offset = parameterOffsetOf(kernel, *source);
             offset && ir::widthOf(source->type()) == 32)
      found.insert(*offset);
  }
  return found;
}

std::set<std::uint32_t> findOutputs(const ir::Function& kernel, bool streams) {
  const std::vector<std::optional<std::uint32_t>> roots = findPointerRoots(kernel);
  std::set<std::uint32_t> stored;
  std::set<std::uint32_t> loaded;
  std::size_t accesses = 0;
  for (const ir::Block& block : kernel.blocks) {
    for (const Instruction& access : block.instructions) {
      const bool isGlobal = access.has(Mod::Global) && access.opcode != Opcode::Cvta &&
                            access.opcode != Opcode::Isspacep;
      if (access.opcode == Opcode::Fence || access.opcode == Opcode::Call ||
          (isGlobal && access.pick(ir::kOrders) != Mod::None))
        return {};
      if (!isGlobal || !access.sources[0].isRegister()) continue;
      ++accesses;
      if (const auto root = roots[access.sources[0].id])
        (access.opcode == Opcode::St ? stored : loaded).insert(*root);
    }
  }
  if (!streams && kernel.instructionCount() > kMemoryBoundRatio * accesses) return {};
  std::erase_if(stored, [&](std::uint32_t offset) { return loaded.contains(offset); });
  return stored;
}

}  // namespace

std::optional<std::uint32_t> parameterOffsetOf(const ir::Function& kernel,
                                               const Instruction& load) {
  if (load.opcode != Opcode::Ld || !load.has(Mod::Param) || load.results.size() != 1)
    return std::nullopt;
  const ir::Operand& base = load.sources[0];
  const std::uint32_t offset = base.value + load.sources[1].value;
  if (base.isImmediate()) return offset;
  const auto declared = std::ranges::find(kernel.parameters, ir::variable(base.id));
  if (base.kind != ir::Operand::Kind::Variable || declared == kernel.parameters.end())
    return std::nullopt;
  return ir::layOutParameters(kernel).offsets[declared - kernel.parameters.begin()] + offset;
}

std::vector<std::optional<std::uint32_t>> findPointerRoots(const ir::Function& kernel) {
  std::vector<std::optional<std::uint32_t>> roots(kernel.registers.size());
  for (const Node block : reversePostOrder(flowGraph(kernel))) {
    for (const Instruction& instruction : kernel.blocks[block].instructions) {
      if (instruction.results.size() != 1 || !instruction.results[0].isRegister() ||
          ir::widthOf(instruction.type()) != 64)
        continue;
      std::optional<std::uint32_t>& root = roots[instruction.results[0].id];
      root = parameterOffsetOf(kernel, instruction);
      const Opcode opcode = instruction.opcode;
      if (opcode == Opcode::Add || opcode == Opcode::Cvta || opcode == Opcode::Phi)
        ir::forEachUse(instruction,
                       [&](const ir::Operand& use) { root = root ? root : roots[use.id]; });
    }
  }
  return roots;
}

std::set<std::uint32_t> findImageHandles(const ir::Function& kernel) {
  constexpr Opcode kReadsDescriptor[] = {Opcode::Tex, Opcode::Tld4, Opcode::Suld, Opcode::Sust};
  const Definitions definitions(kernel);
  std::set<std::uint32_t> handles;
  for (const ir::Block& block : kernel.blocks)
    for (const Instruction& access : block.instructions)
      if (std::ranges::count(kReadsDescriptor, access.opcode) != 0)
        if (const Instruction* load = definitions.of(access.sources[0]))
          if (const auto offset = parameterOffsetOf(kernel, *load)) handles.insert(*offset);
  return handles;
}

bool asksToStream(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.blocks, [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [](const Instruction& store) {
      return store.opcode == Opcode::St && store.has(Mod::Cs);
    });
  });
}

ParameterRoles findParameterRoles(const ir::Function& kernel, bool streams) {
  const LoopForest forest(flowGraph(kernel));
  std::vector<ir::Operand> divisors;
  std::vector<ir::Operand> extents;
  for (Node id = 0; id < kernel.blocks.size(); ++id) {
    const ir::Block& block = kernel.blocks[id];
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode == Opcode::Div || instruction.opcode == Opcode::Rem)
        divisors.push_back(instruction.sources[1]);
      if (instruction.opcode == Opcode::Mul && instruction.has(Mod::Lo))
        extents.insert(extents.end(), instruction.sources.begin(), instruction.sources.end());
    }
    const auto leaves = [&](Node next) { return !forest.contains(*forest.loopOf(id), next); };
    if (forest.loopOf(id) != nullptr && std::ranges::any_of(block.successors, leaves))
      extents.push_back(block.terminator()->guard);
  }
  return {parametersBehind(kernel, std::move(divisors)),
          parametersBehind(kernel, std::move(extents)), findOutputs(kernel, streams)};
}

}  // namespace ocelot::analysis
