#include "translator/il/lower.h"

#include <utility>

#include "analysis/loaded_pointers.h"
#include "analysis/loops.h"
#include "transforms/dead_code.h"
#include "transforms/fold_idle_branches.h"
#include "transforms/multicore_pipeline.h"
#include "transforms/pass_runner.h"
#include "transforms/row_accesses.h"
#include "transforms/simplify_cfg.h"
#include "transforms/ssa.h"
#include "transforms/structurize.h"
#include "translator/il/arguments.h"
#include "translator/il/intrinsics.h"

namespace ocelot::il {
namespace {

using analysis::ControlNode;
using Kind = Statement::Kind;

// Turns a control tree into statements, and numbers the variables in the order of their first use.
class StatementWriter {
 public:
  StatementWriter(const ir::Module& module, const ir::Function& function, Kernel& kernel)
      : module_(module),
        function_(function),
        kernel_(kernel),
        numbers_(function.registers.size()) {}

  Statements write(const analysis::ControlSequence& sequence) {
    Statements out;
    for (const ControlNode& node : sequence) {
      if (node.kind == ControlNode::Kind::Block)
        writeBlock(node, out);
      else if (node.kind == ControlNode::Kind::Loop)
        out.push_back({.kind = Kind::Loop, .body = write(node.arms[0])});
      else
        out.push_back({node.kind == ControlNode::Kind::Break ? Kind::Break : Kind::Continue});
    }
    return out;
  }

 private:
  void renumber(ir::Operand& variable) {
    std::optional<ir::RegisterId>& number = numbers_[variable.id];
    if (!number) {
      number = kernel_.variables.size();
      kernel_.variables.push_back(function_.typeOf(variable));
    }
    variable.id = *number;
  }

  void writeBlock(const ControlNode& node, Statements& out) {
    for (ir::Instruction instruction : function_.blocks[node.block].instructions) {
      const auto rename = [&](ir::Operand& variable) { renumber(variable); };
      ir::forEachUse(instruction, rename);
      ir::forEachDefinition(instruction, rename);
      if (instruction.opcode == ir::Opcode::Call) {
        const Intrinsic intrinsic = intrinsicCalledBy(module_, instruction);
        instruction.sources[0] = ir::imm(static_cast<std::uint32_t>(intrinsic));
        kernel_.reports |= intrinsic != Intrinsic::Exchange;
      }
      kernel_.hasAtomics |=
          instruction.opcode == ir::Opcode::Atom && instruction.has(ir::Mod::Global);
      if (!ir::isTerminator(instruction))
        out.push_back({.operation = std::move(instruction)});
      else if (instruction.opcode != ir::Opcode::Bra)
        out.push_back({Kind::Return});
      else if (!node.arms.empty())
        writeBranch(node, instruction.guard, out);
    }
  }

  void writeBranch(const ControlNode& node, ir::Operand condition, Statements& out) {
    Statement branch{.kind = Kind::If,
                     .condition = condition,
                     .body = write(node.arms[0]),
                     .otherwise = write(node.arms[1])};
    if (branch.body.empty()) {
      std::swap(branch.body, branch.otherwise);
      branch.condition.negated = true;
    }
    if (!branch.body.empty()) out.push_back(std::move(branch));
  }

  const ir::Module& module_;
  const ir::Function& function_;
  Kernel& kernel_;
  std::vector<std::optional<ir::RegisterId>> numbers_;
};

bool barriersFormAChain(const ir::Module& module, const ir::Function& function) {
  const auto waits = [&](const ir::Instruction& instruction) {
    return instruction.opcode == ir::Opcode::Barrier ||
           (instruction.opcode == ir::Opcode::Call &&
            intrinsicCalledBy(module, instruction) == Intrinsic::Exchange);
  };
  const analysis::Graph graph = analysis::flowGraph(function);
  const analysis::DominatorTree dominators(graph);
  const analysis::LoopForest loops(graph, dominators);
  const auto rejoins = [&](analysis::Node barrier) {
    for (const analysis::Node block : dominators.order())
      for (const analysis::Node next : graph[block])
        if (dominators.dominates(barrier, block) && !dominators.dominates(barrier, next) &&
            (!graph[next].empty() || function.blocks[next].instructions.size() > 1))
          return true;
    return false;
  };
  analysis::Node last = 0;
  for (const analysis::Node block : dominators.order()) {
    if (std::ranges::none_of(function.blocks[block].instructions, waits)) continue;
    if (!dominators.dominates(last, block) || (loops.loopOf(block) == nullptr && rejoins(block)))
      return false;
    last = block;
  }
  return true;
}

}  // namespace

Kernel lower(ir::Module module, const Configuration& configuration, Options options) {
  using namespace transforms;
  Kernel kernel{.name = module.functions[0].name, .memory = lowerToCore(module, {}, configuration)};
  const PassRunner passes(module, configuration);
  ir::Function function = module.functions[0];  // Passes add to the module.
  // Each can give the other more to do. So a wait that only reads a clock to choose how long to
  // sleep ends up without it.
  const auto clean = [&] {
    for (std::size_t blocks = 0; blocks != function.blocks.size();) {
      blocks = function.blocks.size();
      passes.run("ssa", function, toSsa);
      passes.run("dead-code", function, removeDeadCode);
      passes.run("fold-idle-branches", function, foldIdleBranches);
      passes.run("fold-constants", function, foldConstants, LaunchBounds());
      passes.run("dead-code", function, removeDeadCode);
      fromSsa(function);
      passes.run("simplify-cfg", function, simplifyCfg);
    }
  };
  lowerMemory(module, function, kernel.memory, kPrivateFrames);
  clean();
  bindIntrinsics(module, function);
  kernel.arguments = chooseArguments(function, kernel.memory);
  clean();
  kernel.followsLoadedPointers = analysis::followsLoadedPointers(function);
  const auto arrange = [&](bool prefersRounds) {
    kernel.meetings = arrangeMeetings(module, function, kernel.memory.localBytes, prefersRounds);
    passes.after("meetings", function);
    // This may merge two loops, and a barrier of the outer one would be met in different trips.
    if (!kernel.meetings.hasBarriers) passes.run("simplify-cfg", function, simplifyCfg);
    if (options.findsRows && !kernel.meetings.runsInRounds)
      passes.run("row-accesses", function, findRowAccesses);
    analysis::ControlSequence structured = structurize(function);
    passes.after("structurize", function);
    return structured;
  };
  ir::Function unarranged = function;
  analysis::ControlSequence tree = arrange(false);
  if (options.chainsBarriers && !barriersFormAChain(module, function)) {
    function = std::move(unarranged);
    tree = arrange(true);
  }
  kernel.body = StatementWriter(module, function, kernel).write(tree);
  return kernel;
}

}  // namespace ocelot::il
