#include "transforms/prefetch_ahead.h"

#include <algorithm>
#include <functional>
#include <map>

#include "analysis/definitions.h"
#include "analysis/divergence.h"
#include "analysis/evaluate.h"
#include "ocelot/bits.h"
#include "ocelot/ir/builder.h"

namespace ocelot::transforms {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::Operand;
using ir::Type;

constexpr std::int64_t kLineBytes = 64;
// How much of one stream is under way at a time: about memory's latency times its bandwidth.
constexpr std::uint32_t kLeadBytes = 4096;
constexpr std::int64_t kMaxBlocksAhead = 16;
constexpr std::int64_t kMinTripBytes = 8;  // Any less, and each line is asked for too often.

// How much a value grows from one block or trip to the next: a constant, times a uniform value if
// there is one. It is only a hint, so clamps and wrapping are ignored, and so is all that has no
// such form.
struct Rate {
  std::uint64_t factor = 0;
  Operand scale;
};

class Rates {
 public:
  enum class Per { Block, Trip };

  Rates(const ir::Function& function, const analysis::AcyclicFlow& flow,
        const analysis::Divergence& divergence, Per per)
      : divergence_(divergence),
        definitions_(function),
        per_(per),
        rates_(function.registers.size()),
        followsRow_(rates_.size()),
        followsData_(rates_.size()) {
    for (const analysis::Node block : flow.dominators().order())
      if (block != flow.end())
        for (const Instruction& instruction : function.blocks[block].instructions)
          if (instruction.results.size() == 1 && instruction.results[0].isRegister())
            visit(instruction);
  }

  Rate of(const Operand& operand) const {
    return operand.isRegister() ? rates_[operand.id] : Rate();
  }

  bool followsData(const Operand& value) const {
    return value.isRegister() && followsData_[value.id];
  }
  bool hasRows() const { return hasRows_; }
  // Then it is in a cache, from the last row of blocks.
  bool isReadByEachRow(const Operand& address) const {
    return hasRows_ && !followsRow_[address.id];
  }

 private:
  void visit(const Instruction& instruction) {
    const ir::RegisterId result = instruction.results[0].id;
    rates_[result] = derive(instruction);
    bool followsRow =
        std::ranges::count(instruction.sources, ir::special(ir::Special::CtaidY)) != 0;
    hasRows_ |= followsRow;
    ir::forEachUse(instruction, [&](const Operand& use) { followsRow |= followsRow_[use.id]; });
    followsRow_[result] = followsRow;
    followsData_[result] =
        instruction.has(Mod::Global) ||
        std::ranges::any_of(instruction.sources, [&](auto& s) { return followsData(s); });
  }

  Rate product(const Operand& growing, const Operand& other, Type type) const {
    const Rate rate = of(growing);
    if (other.isImmediate())
      return {rate.factor * signExtend(other.value, ir::widthOf(type)), rate.scale};
    if (!rate.scale.isNone() || divergence_.uniformSpan(other) < analysis::kMaxGangSpan) return {};
    return {rate.factor, other};
  }

  Rate stepOf(const Instruction& phi) const {
    for (const Operand& source : phi.sources)
      if (const Instruction* step = definitions_.of(source);
          step != nullptr && step->opcode == Opcode::Add && step->sources[0] == phi.results[0] &&
          step->sources[1].isImmediate())
        return {static_cast<std::uint64_t>(
            signExtend(step->sources[1].value, ir::widthOf(phi.type())))};
    return {};
  }

  Rate derive(const Instruction& instruction) const {
    const std::vector<Operand>& sources = instruction.sources;
    const auto growing =
        std::ranges::find_if(sources, [&](const Operand& s) { return of(s).factor != 0; });
    if (per_ == Per::Trip && instruction.opcode == Opcode::Phi) return stepOf(instruction);
    if (per_ == Per::Block && instruction.opcode == Opcode::Mov &&
        sources[0] == ir::special(ir::Special::CtaidX))
      return {1};
    if (growing == sources.end() || !ir::isInteger(instruction.type())) return {};
    const bool isFirst = growing == sources.begin();
    switch (instruction.opcode) {
      case Opcode::Add:
        if (!isFirst || of(sources[1]).scale != of(sources[0]).scale) return of(*growing);
        return {of(sources[0]).factor + of(sources[1]).factor, of(sources[0]).scale};
      case Opcode::Sub:
        return isFirst ? of(sources[0]) : product(sources[1], ir::imm(-1), Type::S64);
      case Opcode::Mul:
        return instruction.has(Mod::Lo)
                   ? product(*growing, sources[isFirst ? 1 : 0], instruction.type())
                   : Rate();
      case Opcode::Shl:
        if (!sources[1].isImmediate() || sources[1].value >= 32) return {};
        return product(sources[0], ir::imm(std::uint64_t{1} << sources[1].value), Type::S64);
      case Opcode::Cvt:
      case Opcode::Or:
      case Opcode::Min:
      case Opcode::Max:
      case Opcode::Selp:
      case Opcode::Phi: return of(*growing);
      default: return {};
    }
  }

  const analysis::Divergence& divergence_;
  const analysis::Definitions definitions_;
  const Per per_;
  std::vector<Rate> rates_;
  std::vector<bool> followsRow_;
  std::vector<bool> followsData_;
  bool hasRows_ = false;
};

// How far ahead of an access to prefetch: a number of bytes, times a value if there is one.
using Lead = std::function<Rate(const Instruction& access, ir::BlockId block)>;

// One prefetch serves all accesses to a line.
void addPrefetches(ir::Function& function, const Lead& leadOf) {
  std::vector<std::vector<Instruction>> rewritten(function.blocks.size());
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    std::multimap<Operand, std::int64_t> covered;
    for (const Instruction& access : function.blocks[block].instructions) {
      rewritten[block].push_back(access);
      if ((access.opcode != Opcode::Ld && access.opcode != Opcode::St) ||
          !access.has(Mod::Global) || !access.sources[0].isRegister())
        continue;
      const Operand& base = access.sources[0];
      const auto offset = static_cast<std::int64_t>(access.sources[1].value);
      const auto [first, last] = covered.equal_range(base);
      if (std::any_of(first, last,
                      [&](auto& near) { return std::abs(near.second - offset) < kLineBytes; }))
        continue;
      const Rate lead = leadOf(access, block);
      if (lead.factor == 0) continue;
      covered.emplace(base, offset);

      ir::Builder build(function, rewritten[block], access.origin);
      Operand bytes = ir::imm(lead.factor);
      if (!lead.scale.isNone()) {
        const Operand scale =
            lead.scale.isSpecial() ? build.read(lead.scale.special()) : lead.scale;
        const Type type = ir::signedType(ir::widthOf(function.typeOf(scale)));
        bytes = build.mul(Type::U64, build.convert(Type::S64, type, scale), bytes);
      }
      build.append({.opcode = Opcode::Prefetch,
                    .modifiers = {Mod::Global, Mod::L2},
                    .sources = {build.add(Type::U64, base, bytes), access.sources[1]}});
    }
  }
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block)
    function.blocks[block].instructions = std::move(rewritten[block]);
}

}  // namespace

void prefetchAhead(ir::Function& function, analysis::ThreadLayout layout, bool spins) {
  const analysis::AcyclicFlow flow(function);
  const analysis::Divergence divergence(function, &flow, {.layout = layout});
  const std::vector<analysis::Shape> guesses = divergence.guessShapes();
  const analysis::Definitions definitions(function);
  const analysis::DominatorTree dominators(analysis::flowGraph(function));
  const Rates rates(function, flow, divergence, Rates::Per::Block);
  const Rates tripRates(function, flow, divergence, Rates::Per::Trip);

  addPrefetches(function, [&](const Instruction& access, ir::BlockId block) -> Rate {
    const Operand& base = access.sources[0];
    const unsigned depth = flow.loops().depthOf(block);
    if (depth > 1 || guesses[base.id].isVarying()) return {};
    const std::int64_t stride = divergence.algebra(Type::B64).distance(guesses[base.id], 1);
    if (stride <= 0 || stride > kLineBytes) return {};
    const Rate rate = rates.of(base);
    // A run that starts where the data says, like a row of a sparse matrix, has the next behind it.
    if (rate.factor == 0) return {depth != 0 && rates.followsData(base) ? kLeadBytes : 0U};
    // A streaming store reads nothing if it is aligned, as that of a flat grid mostly is.
    if (rates.isReadByEachRow(base) || (access.has(Mod::Cs) && !rates.hasRows())) return {};
    // The scale must be at hand here, without leaving a loop.
    const analysis::Node scaleBlock = definitions.blockOf(rate.scale);
    if (rate.scale.isRegister() &&
        (!dominators.dominates(scaleBlock, block) || flow.loops().loopOf(scaleBlock) != nullptr))
      return {};
    // A block that walks through a long run of its own would fetch the next one far too early.
    if (const Rate trip = tripRates.of(base);
        depth != 0 && rate.scale.isNone() && rate.factor > 2 * kLeadBytes && trip.scale.isNone() &&
        trip.factor != 0 && trip.factor <= static_cast<std::uint64_t>(stride) * layout.threads)
      return {kLeadBytes};
    if (spins)
      return rate.scale.isNone() ? Rate{rate.factor, ir::special(ir::Special::NsmId)} : Rate();
    const std::int64_t ahead =
        depth != 0
            ? 1
            : std::clamp<std::int64_t>(kLeadBytes / (stride * layout.threads), 1, kMaxBlocksAhead);
    return {rate.factor * ahead, rate.scale};
  });
}

void prefetchTrips(ir::Function& function, analysis::ThreadLayout layout) {
  const analysis::AcyclicFlow flow(function);
  const analysis::Divergence divergence(function, &flow, {.layout = layout});
  const Rates rates(function, flow, divergence, Rates::Per::Trip);
  addPrefetches(function, [&](const Instruction& access, ir::BlockId block) -> Rate {
    const Rate rate = rates.of(access.sources[0]);
    const bool isStream = flow.loops().depthOf(block) != 0 && rate.scale.isNone() &&
                          rate.factor >= kMinTripBytes && rate.factor <= kLineBytes;
    return {isStream ? kLeadBytes : 0U};
  });
}

}  // namespace ocelot::transforms
