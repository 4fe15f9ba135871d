#include "translator/llvm/subkernel.h"

#include <llvm/IR/MDBuilder.h>

#include "analysis/rarity.h"
#include "translator/llvm/atomics.h"
#include "translator/llvm/consensus.h"
#include "translator/llvm/lane_loop.h"
#include "translator/llvm/memory.h"
#include "translator/llvm/tallies.h"
#include "translator/llvm/tiles.h"
#include "translator/llvm/warp.h"

namespace ocelot::translator {
namespace {

using ir::BlockId;
using ir::Instruction;
using ir::Opcode;
using ir::Operand;
using ir::Type;

class Emitter {
 public:
  Emitter(Gang& gang, LineTable* lines)
      : gang_(gang),
        build_(gang.build()),
        function_(gang.function()),
        lines_(lines),
        starts_(function_.blocks.size()),
        phis_(function_.blocks.size()) {}

  void emit() {
    const std::vector<BlockId> order = analysis::reversePostOrder(analysis::flowGraph(function_));
    llvm::BasicBlock* before = build_.GetInsertBlock();
    for (const BlockId block : order) openBlock(block);
    end_ = build_.newBlock("gang.end");
    build_.SetInsertPoint(before);
    build_.CreateBr(starts_[0]);
    for (const BlockId block : order) emitBlock(block);
    build_.SetInsertPoint(end_);
  }

 private:
  // Phis come first, so that each edge can feed them as soon as its block is done.
  void openBlock(BlockId block) {
    starts_[block] = build_.newBlock(function_.blocks[block].label);
    build_.SetInsertPoint(starts_[block]);
    for (const Instruction& phi : function_.blocks[block].instructions) {
      if (phi.opcode != Opcode::Phi) break;
      Values parts;
      for (unsigned part = 0; part < gang_.partCount(phi.results[0]); ++part)
        parts.push_back(build_.CreatePHI(gang_.partType(phi.results[0], phi.type()), 2));
      gang_.define(phi.results[0], parts);
      phis_[block].push_back(std::move(parts));
    }
  }

  void feedPhis(BlockId from, BlockId to) {
    for (std::size_t i = 0; i < phis_[to].size(); ++i) {
      const Instruction& phi = function_.blocks[to].instructions[i];
      const Operand& value = *std::prev(std::ranges::find(phi.sources, ir::label(from)));
      for (unsigned part = 0; part < phis_[to][i].size(); ++part)
        llvm::cast<llvm::PHINode>(phis_[to][i][part])
            ->addIncoming(gang_.partLike(phi.results[0], value, phi.type(), part),
                          build_.GetInsertBlock());
    }
  }

  // Each edge gets a block, so that the values for its phis are made only when it is taken.
  llvm::BasicBlock* edge(BlockId from, BlockId to) {
    if (phis_[to].empty()) return starts_[to];
    const llvm::IRBuilderBase::InsertPointGuard restore(build_);
    llvm::BasicBlock* block = build_.newBlock();
    build_.SetInsertPoint(block);
    feedPhis(from, to);
    build_.CreateBr(starts_[to]);
    return block;
  }

  void emitBlock(BlockId id) {
    const ir::Block& block = function_.blocks[id];
    build_.SetInsertPoint(starts_[id]);
    const std::vector<analysis::AccessGroup> groups = analysis::groupAccesses(
        block, [&](const Operand& base) { return gang_.roomAt(base); },
        std::bind_front(&Gang::interlocks, &gang_));
    auto group = groups.begin();
    for (const Instruction& instruction : block.instructions) {
      if (lines_ != nullptr) build_.SetCurrentDebugLocation(lines_->locationOf(instruction.origin));
      if (group != groups.end() && group->anchor == &instruction)
        emitAccess(gang_, *group++);
      else if (!ir::isTerminator(instruction))
        emitInstruction(instruction);
    }
    const Instruction* last = block.terminator();
    const std::vector<BlockId>& targets = block.successors;
    if (targets.size() == 1) {
      feedPhis(id, targets[0]);
      build_.CreateBr(starts_[targets[0]]);
    } else if (last->opcode == Opcode::Bra) {
      Value* condition = decider(last->guard, Type::Pred);
      llvm::BasicBlock* taken = edge(id, targets[0]);
      build_.CreateCondBr(condition, taken, edge(id, targets[1]), weightsOf(last->guard));
    } else if (last->opcode == Opcode::Brx) {
      Value* index = decider(last->sources[0], Type::U32);
      llvm::SwitchInst* choice = build_.CreateSwitch(index, edge(id, targets.back()));
      for (std::size_t i = 0; i + 1 < targets.size(); ++i)
        choice->addCase(build_.getInt32(i), edge(id, targets[i]));
    } else if (last->opcode == Opcode::Trap) {
      gang_.frame().serve(Service::Trap, gang_.firstThread(), {build_.getInt32(last->origin.line)});
      build_.CreateUnreachable();
    } else {
      build_.CreateBr(end_);
    }
  }

  llvm::MDNode* weightsOf(const Operand& condition) const {
    llvm::MDBuilder weights(build_.getContext());
    if (isRarely(gang_.definitions(), condition, true))
      return weights.createUnlikelyBranchWeights();
    return isRarely(gang_.definitions(), condition, false) ? weights.createLikelyBranchWeights()
                                                           : nullptr;
  }

  Value* decider(const Operand& operand, Type type) {
    if (!gang_.isUniform(operand))
      throw Error(ErrorKind::Internal, "a divergent branch was left in " + function_.name);
    return gang_.scalar(operand, type);
  }

  void emitInstruction(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::Phi: gang_.checkGuess(instruction.results[0]); break;
      case Opcode::Ld:
      case Opcode::St: break;  // With its group.
      case Opcode::Prefetch: emitPrefetch(gang_, instruction); break;
      case Opcode::Atom: emitAtomic(gang_, instruction); break;
      case Opcode::Fence: emitFence(build_, instruction); break;
      case Opcode::Call: emitCall(instruction); break;
      case Opcode::BarWarp:
      case Opcode::Activemask:
      case Opcode::Shfl:
      case Opcode::Vote:
      case Opcode::Match:
      case Opcode::Redux: emitCollective(gang_, instruction); break;
      case Opcode::Tally:
      case Opcode::TallyWarp:
      case Opcode::TallyDistinct: emitTally(gang_, instruction); break;
      case Opcode::Tiles: emitTiles(gang_, instruction); break;
      case Opcode::Gang: defineUniform(instruction, overGang(instruction)); break;
      case Opcode::Stalled:
        defineUniform(instruction, build_.CreateIsNotNull(
                                       gang_.frame().serve(Service::Stalled, gang_.firstThread())));
        break;
      default:
        if (instruction.opcode != Opcode::Mov || !instruction.sources[0].isSpecial())
          gang_.compute(instruction);
        else if (const ir::Special which = instruction.sources[0].special();
                 which == ir::Special::Thread)
          defineUniform(instruction, gang_.firstThread());
        else
          defineUniform(instruction, gang_.frame().special(which));
    }
  }

  Value* overGang(const Instruction& test) {
    const ir::Mod quantifier = test.has(ir::Mod::All) ? ir::Mod::All : ir::Mod::Any;
    if (!test.has(ir::Mod::Approx))
      return gang_.quantify(quantifier, test.sources[0], 0, gang_.chunks());
    Value* agrees = emitConsensus(gang_, test.sources[0], quantifier == ir::Mod::All);
    return quantifier == ir::Mod::All ? agrees : build_.CreateNot(agrees);
  }

  void defineUniform(const Instruction& instruction, Value* value) {
    const Operand& result = instruction.results[0];
    gang_.define(result, Values(gang_.partCount(result), value));
  }

  void emitCall(const Instruction& call) {
    const ir::Function& callee = gang_.frame().module().functions[call.sources[0].id];
    const auto bitsOf = [&](const Operand& operand) {
      return operand.isRegister() ? ir::bitsType(ir::widthOf(function_.typeOf(operand)))
                                  : Type::B64;
    };
    const bool returns = !call.results.empty() && call.results[0].isRegister();
    LaneLoop loop(gang_, call);
    std::vector<LaneLoop::Column> arguments;
    for (const Operand& argument : std::span(call.sources).subspan(1))
      arguments.push_back(loop.input(argument, bitsOf(argument)));
    const LaneLoop::Column result = loop.output(returns ? bitsOf(call.results[0]) : Type::B64);
    loop.run([&] {
      Values values;
      for (const LaneLoop::Column& argument : arguments) values.push_back(loop.get(argument));
      Value* thread = build_.CreateAdd(gang_.firstThread(),
                                       build_.CreateTrunc(loop.lane(), build_.getInt32Ty()));
      Value* answer = gang_.frame().serve(
          serviceNamed(callee.name).value_or(serviceOfHostFunction(call.sources[0].id)), thread,
          values);
      loop.set(result, build_.CreateTrunc(answer, result.type));
    });
    if (returns) gang_.define(call.results[0], loop.collect(result));
  }

  Gang& gang_;
  Builder& build_;
  const ir::Function& function_;
  LineTable* lines_;
  std::vector<llvm::BasicBlock*> starts_;
  std::vector<std::vector<Values>> phis_;
  llvm::BasicBlock* end_ = nullptr;
};

}  // namespace

void emitSubkernel(Gang& gang, LineTable* lines) { Emitter(gang, lines).emit(); }

}  // namespace ocelot::translator
