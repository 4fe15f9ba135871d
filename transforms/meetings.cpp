#include "transforms/meetings.h"

#include <algorithm>
#include <array>

#include "analysis/divergence.h"
#include "analysis/spin_loops.h"
#include "transforms/flow_edits.h"
#include "transforms/keep_in_frame.h"
#include "transforms/lower_switches.h"
#include "transforms/place_cuts.h"
#include "transforms/rewrite.h"
#include "transforms/ssa.h"

namespace ocelot::transforms {
namespace {

using ir::BlockId;
using ir::imm;
using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::Operand;
using ir::Type;

// A compiler for CPUs makes a loop of each stretch between barriers, which takes it long.
constexpr std::size_t kMaxExchangesInPlace = 48;
constexpr unsigned kCountShift = 8;

using Request = std::array<Operand, 3>;

template <class Enum>
Operand code(Enum value) {
  return imm(static_cast<std::uint32_t>(value));
}

Operand declare(ir::Module& module, std::string_view name, Type result) {
  ir::Function function{.name = std::string(name), .linkage = ir::Linkage::Extern};
  for (const Type type : {Type::B32, Type::B32, Type::B64})
    function.parameters.push_back(function.addRegister(type));
  function.returns = {function.addRegister(result)};
  module.functions.push_back(std::move(function));
  return ir::callee(module.functions.size() - 1);
}

Instruction makeCall(Operand callee, Operand result, const Request& request) {
  return {.opcode = Opcode::Call,
          .results = {result},
          .sources = {callee, request[0], request[1], request[2]}};
}

bool isPlainBarrier(const Instruction& instruction) {
  return instruction.opcode == Opcode::Barrier && instruction.has(Mod::Sync) &&
         instruction.sources.size() == 1;
}

// An activemask whose result is dropped only keeps the lanes together.
bool onlyWaits(const Instruction& instruction) {
  return isPlainBarrier(instruction) || instruction.opcode == Opcode::BarWarp ||
         (instruction.opcode == Opcode::Activemask && instruction.results[0].isNone());
}

Wish wishOf(const Instruction& redux) {
  switch (redux.pick(ir::kCombiners)) {
    case Mod::Add: return Wish::Add;
    case Mod::And: return Wish::And;
    case Mod::Or: return Wish::Or;
    case Mod::Xor: return Wish::Xor;
    case Mod::Min: return ir::isSigned(redux.type()) ? Wish::SignedMin : Wish::Min;
    default: return ir::isSigned(redux.type()) ? Wish::SignedMax : Wish::Max;
  }
}

Request requestOf(ir::Builder& build, const Instruction& operation, std::uint32_t place) {
  const std::vector<Operand>& sources = operation.sources;
  const auto bits = [&](std::size_t index) {
    const Type type = ir::bitsType(ir::widthOf(ir::sourceType(operation, index)));
    if (type == Type::Pred) return build.select(Type::U64, sources[index], imm(1), imm(0));
    const Operand value = build.emit(Opcode::Mov, type, {sources[index]});
    return type == Type::B64 ? value : build.convert(Type::U64, type, value);
  };
  switch (operation.opcode) {
    case Opcode::Barrier: {
      const bool votes = operation.has(Mod::Red);
      Operand key = sources[0];
      if (sources.size() > (votes ? 2 : 1))
        key = build.bitOr(Type::B32, key, build.shl(Type::B32, sources[1], imm(kCountShift)));
      return {code(operation.has(Mod::Arrive) ? Wish::Arrive : Wish::Sync), key,
              votes ? bits(sources.size() - 1) : imm(0)};
    }
    case Opcode::Activemask: return {code(Wish::Converge), imm(place), imm(0)};
    case Opcode::BarWarp: return {code(Wish::Ballot), sources[0], imm(0)};
    case Opcode::Shfl: {
      const Operand lane = build.shl(Type::B64, bits(1), imm(32));
      return {code(Wish::Shuffle), sources.back(), build.bitOr(Type::B64, bits(0), lane)};
    }
    case Opcode::Vote: return {code(Wish::Ballot), sources.back(), bits(0)};
    case Opcode::Match: return {code(Wish::Match), sources.back(), bits(0)};
    case Opcode::Redux: return {code(wishOf(operation)), sources.back(), bits(0)};
    default: return {code(Wish::Yield), imm(0), imm(sources[0] == code(CutMark::Wait) ? 1 : 0)};
  }
}

bool isVolatileShared(const Instruction& instruction) {
  return instruction.has(Mod::Volatile) && instruction.has(Mod::Shared);
}

// Code from before sm_70 passes values within a warp through volatile shared memory, and counts on
// lockstep. So the lanes meet around each such store, and before such loads.
void keepLockstep(ir::Function& kernel) {
  const auto stores = [](const Instruction& instruction) {
    return instruction.opcode == Opcode::St && isVolatileShared(instruction);
  };
  if (std::ranges::none_of(kernel.blocks, [&](const ir::Block& block) {
        return std::ranges::any_of(block.instructions, stores);
      }))
    return;
  const Instruction converge{
      .opcode = Opcode::Activemask, .types = {Type::B32}, .results = {Operand{}}};
  for (ir::Block& block : kernel.blocks) {
    bool hasMet = false;
    for (const Instruction& instruction : std::exchange(block.instructions, {})) {
      if (stores(instruction) || (isVolatileShared(instruction) && !hasMet))
        block.instructions.push_back(converge);
      block.instructions.push_back(instruction);
      if (stores(instruction)) block.instructions.push_back(converge);
      hasMet = isVolatileShared(instruction) || (hasMet && instruction.opcode != Opcode::St);
    }
  }
}

struct Survey {
  std::size_t meetings = 0;
  std::size_t exchanges = 0;
  bool movesAsOne = true;
};

Survey survey(const ir::Function& kernel) {
  const analysis::AcyclicFlow flow(kernel);
  const std::vector<unsigned> spans = analysis::Divergence(kernel, &flow, {}).controlSpans();
  Survey found;
  for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
    for (const Instruction& instruction : kernel.blocks[block].instructions) {
      if (!isCutPoint(instruction)) continue;
      ++found.meetings;
      found.exchanges += onlyWaits(instruction) ? 0 : 1;
      found.movesAsOne &= spans[block] == analysis::kBlockSpan &&
                          (instruction.opcode != Opcode::Barrier || isPlainBarrier(instruction));
    }
  }
  return found;
}

void meetInPlace(ir::Module& module, ir::Function& kernel) {
  const Operand exchange = declare(module, kExchangeFunction, Type::B32);
  rewriteInstructions(kernel, [&](ir::Builder& build, Instruction& operation) {
    if (!isCutPoint(operation)) return true;
    if (onlyWaits(operation))
      build.append({.opcode = Opcode::Barrier, .modifiers = Mod::Sync, .sources = {imm(0)}});
    else
      build.append(makeCall(exchange, operation.results[0], requestOf(build, operation, 0)));
    return false;
  });
}

class Rounds {
 public:
  Rounds(ir::Module& module, ir::Function& kernel)
      : kernel_(kernel),
        callee_(declare(module, kMeetFunction, Type::B64)),
        request_{kernel.addRegister(Type::U32, "%wish"), kernel.addRegister(Type::U32, "%key"),
                 kernel.addRegister(Type::U64, "%value")},
        stop_(kernel.addRegister(Type::U32, "%stop")),
        answer_(kernel.addRegister(Type::U64, "%answer")) {}

  void form() {
    const BlockId start = prependEntry(kernel_);
    const analysis::AcyclicFlow flow(kernel_);
    resumptions_ = {start};
    meeting_ = kernel_.addBlock("meet");
    for (const BlockId block : flow.dominators().order())
      if (block != flow.end()) stopIn(block);
    addLoop();
  }

 private:
  ir::Builder builderAt(BlockId block, const ir::Origin& origin = {}) {
    return {kernel_, kernel_.blocks[block].instructions, origin};
  }

  void ask(BlockId block, const Request& request) {
    for (std::size_t i = 0; i < request.size(); ++i)
      builderAt(block).assign(request_[i], request[i]);
    kernel_.blocks[block].successors = {meeting_};
  }

  void stopIn(BlockId block) {
    const std::vector<BlockId> successors = kernel_.blocks[block].successors;
    for (Instruction& instruction : std::exchange(kernel_.blocks[block].instructions, {})) {
      if (!isCutPoint(instruction)) {
        kernel_.blocks[block].instructions.push_back(std::move(instruction));
        continue;
      }
      ir::Builder build = builderAt(block, instruction.origin);
      build.assign(stop_, imm(resumptions_.size()));
      ask(block, requestOf(build, instruction, resumptions_.size()));
      resumptions_.push_back(block = kernel_.addBlock());
      ir::Builder resume = builderAt(block, instruction.origin);
      ir::forEachDefinition(instruction, [&](const Operand& result) {
        resume.assign(result, resume.convert(Type::U32, Type::U64, answer_));
      });
    }
    kernel_.blocks[block].successors = successors;
    if (!successors.empty()) return;
    kernel_.blocks[block].instructions.pop_back();
    ask(block, {code(Wish::Exit), imm(0), imm(0)});
  }

  void branchOn(Verdict verdict, BlockId block, BlockId taken, BlockId other) {
    ir::Builder build = builderAt(block);
    const Operand upper = build.shr(Type::U64, answer_, imm(32));
    build.branch(build.compare(Mod::Eq, Type::U64, upper, code(verdict)));
    kernel_.blocks[block].successors = {taken, other};
  }

  void addLoop() {
    const BlockId round = kernel_.addBlock("round");
    const BlockId dispatch = kernel_.addBlock("resume");
    const BlockId wait = kernel_.addBlock();
    const BlockId end = kernel_.addBlock();
    builderAt(0).assign(stop_, imm(0));
    builderAt(0).assign(answer_, imm(0));
    kernel_.blocks[0].successors = {round};
    branchOn(Verdict::Go, round, dispatch, wait);
    branchByIndex(kernel_, dispatch, stop_, resumptions_);
    ask(wait, {code(Wish::Same), imm(0), imm(0)});
    builderAt(meeting_).append(makeCall(callee_, answer_, request_));
    branchOn(Verdict::End, meeting_, end, round);
    builderAt(end).append({.opcode = Opcode::Ret});
  }

  ir::Function& kernel_;
  const Operand callee_;
  const Request request_;
  const Operand stop_;
  const Operand answer_;
  BlockId meeting_ = ir::kNoBlock;
  std::vector<BlockId> resumptions_;  // By the number of the stop.
};

}  // namespace

Meetings arrangeMeetings(ir::Module& module, ir::Function& kernel, std::uint32_t& frameBytes,
                         bool prefersRounds) {
  fromSsa(kernel);
  keepLockstep(kernel);
  toClosedSsa(kernel);
  const std::vector<analysis::SpinLoop> spins = analysis::findSpinLoops(kernel);
  const Survey found = survey(kernel);
  const bool staysInPlace = !prefersRounds && spins.empty() && found.movesAsOne &&
                            found.exchanges <= kMaxExchangesInPlace;
  if (!staysInPlace) convergeAtLatches(kernel);
  fromSsa(kernel);
  if (staysInPlace) {
    meetInPlace(module, kernel);
    return {.exchangesValues = found.exchanges != 0, .hasBarriers = found.meetings != 0};
  }
  for (const analysis::SpinLoop& loop : spins) {
    ir::Block& latch = kernel.blocks[loop.latch];
    latch.instructions.insert(latch.beforeTerminator(),
                              {.opcode = Opcode::Cut,
                               .sources = {code(loop.onlyWaits ? CutMark::Wait : CutMark::Yield)}});
  }
  frameBytes = keepInFrame(kernel, frameBytes);
  Rounds(module, kernel).form();
  return {
      .runsInRounds = true,
      .exchangesValues = true,
      .hasBarriers = true,
      .watchesOtherBlocks = std::ranges::any_of(spins, &analysis::SpinLoop::watchesOtherBlocks)};
}

}  // namespace ocelot::transforms
