#include "analysis/hazards.h"

#include <algorithm>
#include <map>
#include <utility>

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;

constexpr std::int64_t kWordBytes = 4;
constexpr std::uint32_t kUsualThreads = 256;
constexpr std::uint32_t kBarriers = 16;

bool writesShared(const Instruction* access) {
  return access->has(Mod::Shared) && access->opcode != Opcode::Ld;
}

bool isStrong(const Instruction& access) {
  return access.opcode == Opcode::Atom || access.pick(ir::kOrders) != Mod::None;
}

std::optional<std::uint32_t> firstOutOfBounds(const std::vector<Walk>& walks) {
  for (const Walk& walk : walks)
    for (const SharedAccess& access : walk.accesses)
      if (const auto size = static_cast<std::int64_t>(access.variable->size());
          size != 0 && (access.offset < 0 || access.offset + access.bytes > size))
        return access.thread;
  return std::nullopt;
}

bool isSamePair(const Race& a, const Race& b) {
  const auto placesOf = [](const Race& race) {
    const auto place = [](const SharedAccess& access) {
      return std::pair(access.instruction->origin.line, access.instruction->origin.column);
    };
    return std::set{place(race.write), place(race.other)};
  };
  return placesOf(a) == placesOf(b);
}

// Lets warps pass barriers for as long as any can.
std::optional<Deadlock> simulate(Dim3 block, const std::vector<Walk>& walks) {
  std::vector<const Walk*> warps;
  for (std::size_t thread = 0; thread < walks.size(); ++thread) {
    if (thread % kWarpSize == 0) warps.push_back(&walks[thread]);
    if (walks[thread].arrivals != warps.back()->arrivals ||
        walks[thread].surelyExits != warps.back()->surelyExits)
      return std::nullopt;
  }
  std::vector<std::size_t> next(warps.size());
  std::vector<bool> isWaiting(warps.size());
  std::map<std::uint64_t, std::uint64_t> arrived;
  const auto isAtEnd = [&](std::size_t warp) { return next[warp] == warps[warp]->arrivals.size(); };
  for (bool moves = true; std::exchange(moves, false);) {
    std::size_t living = 0;
    for (std::size_t warp = 0; warp < warps.size(); ++warp) {
      if (isAtEnd(warp) && !warps[warp]->surelyExits) return std::nullopt;
      living += isAtEnd(warp) ? 0 : 1;
    }
    for (std::size_t warp = 0; warp < warps.size() && !moves; ++warp) {
      if (isAtEnd(warp)) continue;
      const Arrival& arrival = warps[warp]->arrivals[next[warp]];
      std::uint64_t& count = arrived[arrival.barrier];
      if (!isWaiting[warp]) {
        ++count;
        moves = true;
        isWaiting[warp] = !arrival.instruction->has(Mod::Arrive);
        next[warp] += isWaiting[warp] ? 0 : 1;
      }
      if (count < (arrival.threads != 0 ? arrival.threads / kWarpSize : living)) continue;
      count = 0;
      moves = true;
      for (std::size_t other = 0; other < warps.size(); ++other) {
        if (!isWaiting[other] || warps[other]->arrivals[next[other]].barrier != arrival.barrier)
          continue;
        isWaiting[other] = false;
        ++next[other];
      }
    }
  }
  Deadlock found{.block = block};
  for (std::uint32_t warp = 0; warp < warps.size(); ++warp)
    if (isWaiting[warp]) found.waits.emplace_back(warp, warps[warp]->arrivals[next[warp]]);
  return found.waits.empty() ? std::nullopt : std::optional(found);
}

}  // namespace

Hazards::Hazards(const ir::Module& module, const ir::Function& kernel, const Divergence& divergence,
                 const BarrierPhases& phases, std::optional<Dim3> block)
    : kernel_(kernel),
      divergence_(divergence),
      phases_(phases),
      block_(block ? block : kernel.requiredThreads),
      walker_(module, kernel) {}

bool Hazards::reads(ir::Special which) const {
  return std::ranges::any_of(kernel_.blocks, [&](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, [&](const Instruction& instruction) {
      return std::ranges::count(instruction.sources, ir::special(which)) != 0;
    });
  });
}

std::uint32_t Hazards::mostThreads() const {
  return std::min<std::uint64_t>(kernel_.maxThreads.value_or(Dim3{kMaxBlockThreads}).volume(),
                                 kMaxBlockThreads);
}

std::vector<Walk> Hazards::walkAll(Dim3 block) const {
  std::vector<Walk> walks;
  walks.reserve(block.volume());
  for (std::uint32_t thread = 0; thread < block.volume(); ++thread)
    walks.push_back(walker_.walk(block, thread));
  return walks;
}

std::optional<Race> Hazards::judge(const SharedAccess& write, const SharedAccess& other) const {
  const Instruction& first = *write.instruction;
  const Instruction& second = *other.instruction;
  const bool areVolatile = first.has(Mod::Volatile) && second.has(Mod::Volatile);
  const bool shareWarp = write.thread / kWarpSize == other.thread / kWarpSize;
  if (write.thread == other.thread || write.offset >= other.offset + other.bytes ||
      other.offset >= write.offset + write.bytes ||
      (shareWarp && (!write.meetings || write.meetings != other.meetings)) ||
      (isStrong(first) && isStrong(second) && !areVolatile))
    return std::nullopt;
  // A look before a compare-and-swap is as usual as it is harmless.
  if (first.opcode == Opcode::Atom && second.opcode == Opcode::Ld) return std::nullopt;

  Race race{write, other, {}, write.isSure && other.isSure && !areVolatile};
  if (first.opcode != Opcode::St || second.opcode == Opcode::Atom) return race;
  const bool storesOneValue = std::ranges::all_of(
      std::span(first.sources).subspan(2),
      [&](const ir::Operand& value) { return divergence_.uniformSpan(value) == kBlockSpan; });
  if (second.opcode == Opcode::Ld) {
    if (other.followsOwnStore && storesOneValue) return std::nullopt;
    race.isDefinite &= !other.followsOwnStore;  // Both may have stored the same.
    return race;
  }
  if ((&first == &second && storesOneValue) || (write.stored && write.stored == other.stored))
    return std::nullopt;
  race.isDefinite &=
      write.stored && other.stored && write.offset == other.offset && write.bytes == other.bytes;
  return race;
}

std::vector<Race> Hazards::racesIn(Dim3 block, const std::vector<Walk>& walks) const {
  // For each word and instruction, the first two threads and the last stand for all.
  using Word = std::tuple<std::uint32_t, const ir::Variable*, std::int64_t>;
  std::map<Word, std::map<const Instruction*, std::vector<const SharedAccess*>>> users;
  for (const Walk& walk : walks) {
    for (const SharedAccess& access : walk.accesses) {
      for (std::int64_t at = access.offset; at < access.offset + access.bytes; at += kWordBytes) {
        auto& some = users[{access.phase, access.variable, at / kWordBytes}][access.instruction];
        if (!some.empty() && some.back()->thread == access.thread) continue;
        if (some.size() == 3) some.pop_back();
        some.push_back(&access);
      }
    }
  }
  std::vector<Race> races;
  const auto consider = [&](const SharedAccess& write, const SharedAccess& other) {
    std::optional<Race> race = judge(write, other);
    if (!race) return;
    race->block = block;
    const auto known = std::ranges::find_if(races, std::bind_front(isSamePair, *race));
    if (known == races.end())
      races.push_back(*race);
    else if (race->isDefinite && !known->isDefinite)
      *known = *race;
  };
  for (const auto& [word, byInstruction] : users)
    for (const auto& [writer, writes] : byInstruction)
      for (const auto& [user, others] : byInstruction)
        for (std::size_t i = 0; writesShared(writer) && i < writes.size() * others.size(); ++i)
          consider(*writes[i / others.size()], *others[i % others.size()]);
  return races;
}

std::vector<Race> Hazards::races() const {
  bool hasWrites = std::ranges::any_of(phases_.afterEntry(), writesShared);
  for (std::size_t i = 0; i < phases_.barriers().size(); ++i)
    hasWrites |= std::ranges::any_of(phases_.after(i), writesShared);
  if (!hasWrites) return {};
  if (block_) return racesIn(*block_, walkAll(*block_));

  // The largest block that stays within the arrays.
  Dim3 block = isFlat() ? Dim3{mostThreads()} : Dim3{kWarpSize, kWarpSize};
  bool fillsArray = false;
  std::vector<Walk> walks = walkAll(block);
  while (const std::optional<std::uint32_t> stray = firstOutOfBounds(walks)) {
    if (block.x < 2) return {};
    fillsArray = isFlat() && *stray > 1;
    block = fillsArray ? Dim3{*stray} : Dim3{block.x / 2, isFlat() ? 1 : block.y / 2};
    walks = walkAll(block);
  }
  if (isFlat() && !fillsArray && block.x > kUsualThreads)
    walks = walkAll(block = Dim3{kUsualThreads});
  std::vector<Race> races = racesIn(block, walks);
  if (races.empty()) return races;

  // An array may have more behind the threads' elements, such as the other members of a structure.
  // A block that is too large runs into those, so a smaller one must have the race as well.
  const auto confirms = [&](bool isTried, std::uint32_t threads) {
    const std::vector<Walk> fewer = isTried ? walkAll({threads}) : std::vector<Walk>();
    const std::vector<Race> found = racesIn({threads}, fewer);
    std::vector<bool> confirmed(races.size());
    for (std::size_t i = 0; i < races.size(); ++i)
      confirmed[i] = std::ranges::any_of(found, [&](const Race& small) {
        return small.isDefinite && isSamePair(races[i], small);
      });
    return confirmed;
  };
  const std::vector<bool> byTwo = confirms(isFlat() && reads(ir::Special::TidX), 2);
  const std::vector<bool> byHalf =
      confirms(fillsArray && block.x % kWarpSize == 0, block.x / 2 + 1);
  const auto varies = [&](const SharedAccess& access) {
    return divergence_.uniformSpan(access.instruction->sources[0]) != kBlockSpan;
  };
  for (std::size_t i = 0; i < races.size(); ++i)
    races[i].isDefinite &=
        byTwo[i] || (byHalf[i] && varies(races[i].write) && varies(races[i].other));
  return races;
}

std::optional<Deadlock> Hazards::deadlock() const {
  if (std::ranges::all_of(phases_.barriers(), [](const BarrierPhases::Barrier& barrier) {
        return barrier.reach != BarrierPhases::Reach::Some && isPlainBarrier(*barrier.instruction);
      }))
    return std::nullopt;
  std::optional<Deadlock> shown;
  if (block_) shown = simulate(*block_, walkAll(*block_));
  for (std::uint32_t threads = kWarpSize; !block_ && threads <= mostThreads();
       threads += kWarpSize) {
    const std::vector<Walk> walks = walkAll({threads});
    // A block that asks for a barrier which does not exist is no way out.
    if (shown && std::ranges::any_of(walks.back().arrivals,
                                     [](auto& at) { return at.barrier >= kBarriers; }))
      break;
    const std::optional<Deadlock> found = simulate({threads}, walks);
    if (!found) return std::nullopt;
    if (!shown || threads == shown->waits[0].second.threads) shown = found;
  }
  if (shown) shown->isDefinite = block_ || isFlat();
  return shown;
}

}  // namespace ocelot::analysis
