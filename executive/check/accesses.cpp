#include "executive/check/accesses.h"

#include <fmt/format.h>

#include <cstring>

namespace ocelot::check {
namespace {

using emulator::EachLane;
using ir::Mod;
using ir::Opcode;

const emulator::Window& windowOf(const BlockState& state, Mod space) {
  return *state.block.placeOf(space, 0).window;
}

}  // namespace

Accesses::Accesses(BlockState& state)
    : state_(state),
      bounds_(state),
      shared_(0, windowOf(state, Mod::Shared).bytes, false),
      local_(0, windowOf(state, Mod::Local).threadStride * state.launch.block.volume(), false) {}

void Accesses::start() {
  shared_.makeBlank();
  local_.makeBlank();
}

std::pair<Shadow*, Address> Accesses::shadowOf(emulator::Place place, const Extent& extent,
                                               std::uint32_t thread) {
  switch (place.window->space) {
    case Mod::Param: return {nullptr, 0};
    case Mod::Shared: return {&shared_, place.offset};
    case Mod::Local: return {&local_, place.offset + thread * place.window->threadStride};
    default: return {extent.region->shadow.get(), place.window->generic + place.offset};
  }
}

void Accesses::run(const Op& op, Warp& warp) {
  const unsigned bytes = op.accessBytes();
  const auto clearResults = [&](LaneMask lanes) {
    for (const Slot result : op.results) state_.taints.clear(warp, result, lanes);
  };
  if (op.space == Mod::Param && op.opcode == Opcode::Ld && op.sources[0].isConstant()) {
    const emulator::Place place = emulator::placeOf(op, warp, 0);
    if (place.window->holds(place.offset, bytes) && (place.offset & (bytes - 1)) == 0) {
      clearResults(warp.active());
      op.run(op, warp);
      return;
    }
  }

  state_.requireInitialized(op, warp, op.sources[0], warp.active(), "is used as an address");
  std::optional<Extent> extent;
  std::unique_lock<std::mutex> lock;
  for (const unsigned lane : EachLane(warp.active())) {
    const emulator::Place place = emulator::placeOf(op, warp, lane);
    const emulator::Window& window = *place.window;
    const Address address = window.generic + place.offset;
    const std::uint32_t thread = warp.thread(lane);
    if (!extent || !extent->holds(address, bytes) || (address & (bytes - 1)) != 0) {
      lock = {};  // The check may drop the region whose page this is.
      extent = bounds_.check(op, thread, place, bytes);
      state_.block.noteAccess(op, window);
    }
    if (!extent) {
      for (const Slot result : op.results) warp.write(result, lane, 0);
      clearResults(emulator::laneBit(lane));
      continue;
    }

    std::byte* pointer = executive::reveal(window.pointerTo(place.offset, thread));
    const auto [shadow, shadowed] = shadowOf(place, *extent, thread);
    if (shadow == nullptr) {
      emulator::loadLane(op, warp, lane, pointer);
      clearResults(emulator::laneBit(lane));
      continue;
    }
    Page& page = shadow->pageAt(shadowed);
    if (extent->region != nullptr && lock.mutex() != &page.mutex) {
      lock = {};
      lock = std::unique_lock(page.mutex);
    }
    const Visit visit{op,      warp,    lane, window,
                      *extent, address, page, static_cast<std::uint32_t>(shadowed % Page::kBytes)};
    if (state_.checksInitialization) trackTaints(visit);
    const Deed deed = perform(visit, pointer);
    if (state_.checksRaces && window.space != Mod::Local) trackOrder(visit, deed);
  }
}

Deed Accesses::perform(const Visit& visit, std::byte* pointer) {
  const Op& op = visit.op;
  if (op.opcode == Opcode::Ld) {
    emulator::loadLane(op, visit.warp, visit.lane, pointer);
    return Deed::Read;
  }
  if (op.opcode == Opcode::Atom) {
    const bool hasChanged =
        emulator::updateLane(op, visit.warp, visit.lane, pointer, visit.window.space);
    if (hasChanged && visit.window.space == Mod::Global) state_.block.noteOutsideChange();
    return hasChanged || !state_.checker.forgivesIrrelevantWrites() ? Deed::Write : Deed::Read;
  }
  bool isIrrelevant = state_.checker.forgivesIrrelevantWrites();
  for (unsigned i = 0; isIrrelevant && i < op.elements; ++i) {
    const std::uint64_t value = visit.warp.read(op.sources[2 + i], visit.lane);
    isIrrelevant = std::memcmp(pointer + i * op.elementBytes, &value, op.elementBytes) == 0;
  }
  emulator::storeLane(op, visit.warp, visit.lane, pointer);
  return isIrrelevant ? Deed::IrrelevantWrite : Deed::Write;
}

Taint Accesses::taintInMemory(const Op& op, const Extent& extent, const Page& page, Address address,
                              std::uint32_t offset, unsigned bytes) {
  const Region* region = extent.region;
  Taint taint = region != nullptr && region->isPoisoned
                    ? Taint{region->poisonedBits(address, bytes)}
                    : page.taintAt(offset, bytes);
  if (taint.bits == 0 || taint.origin != 0) return taint;
  const Mod space = state_.block.placeOf(Mod::None, address).window->space;
  taint.origin = state_.originAt(op,
                                 space == Mod::Shared  ? "read from shared memory"
                                 : space == Mod::Local ? "read from local memory"
                                                       : "read from global memory",
                                 region);
  return taint;
}

void Accesses::trackTaints(const Visit& visit) {
  const Op& op = visit.op;
  RegisterTaints& taints = state_.taints;
  const auto inMemory = [&](unsigned element) {
    const unsigned skip = element * op.elementBytes;
    return taintInMemory(op, visit.extent, visit.page, visit.address + skip, visit.offset + skip,
                         op.elementBytes);
  };
  const auto ofSource = [&](unsigned index) {
    return taints.get(visit.warp, op.sources[index], visit.lane);
  };
  if (op.opcode == Opcode::Atom) {
    const Taint old = inMemory(0);
    const Taint operand = ofSource(2);
    Taint fresh = op.combiner == Mod::Exch ? operand : smeared(smeared(old, operand), ofSource(3));
    if ((op.combiner == Mod::And || op.combiner == Mod::Or) && operand.bits == 0) {
      const std::uint64_t value = visit.warp.read(op.sources[2], visit.lane);
      fresh = old;
      fresh.bits &= op.combiner == Mod::And ? value : ~value;
    }
    storeTaint(visit, 0, fresh);
    taints.set(visit.warp, op.results[0], visit.lane, old);
    return;
  }
  for (unsigned i = 0; i < op.elements; ++i) {
    if (op.opcode == Opcode::Ld)
      taints.set(visit.warp, op.results[i], visit.lane, inMemory(i));
    else
      storeTaint(visit, i, ofSource(2 + i));
  }
}

// A result in global memory is what a kernel is for. Bits that were only moved may be padding.
void Accesses::storeTaint(const Visit& visit, unsigned element, Taint taint) {
  const Region* region = visit.extent.region;
  if (region != nullptr && taint.bits != 0 && taint.isComputed) {
    state_.reportUse(visit.op, visit.warp.thread(visit.lane), taint,
                     "goes into a result in global memory");
    taint = {};
  }
  if (region == nullptr || !region->isWrittenUnseen)
    visit.page.setTaint(visit.offset + element * visit.op.elementBytes, visit.op.elementBytes,
                        taint);
}

void Accesses::trackOrder(const Visit& visit, Deed deed) {
  const Op& op = visit.op;
  const Site& site = state_.siteOf(op);
  Ordering& ordering = state_.ordering;
  const std::uint32_t thread = visit.warp.thread(visit.lane);
  const bool isShared = visit.window.space == Mod::Shared;
  const Strength strength = isShared && site.isVolatile ? Strength::Plain : site.strength;
  Page* const published = isShared ? nullptr : &visit.page;

  if (strength != Strength::Plain && op.opcode != Opcode::St)
    ordering.read(thread, site, visit.address, published);
  const Access access{.block = ordering.block(),
                      .op = state_.indexOf(op),
                      .time = ordering.now(),
                      .thread = static_cast<std::uint16_t>(thread),
                      .strength = strength};
  const std::optional<Conflict> conflict =
      noteAccess(visit.page, visit.offset, op.accessBytes(), access, deed, isShared, ordering);
  if (strength != Strength::Plain && op.opcode != Opcode::Ld)
    ordering.write(thread, site, visit.address, published);
  if (!conflict) return;

  const auto describe = [&](Finding& finding) {
    const Address start = visit.extent.start;
    const std::string memory = fmt::format(
        "{} memory, {} bytes into {},", isShared ? "shared" : "global", visit.address - start,
        visit.extent.variable != nullptr ? "a variable" : "an allocation");
    describeRace(finding, memory, *conflict, access, deed != Deed::Read, ordering.activities());
    bounds_.addNotes(visit.extent, finding);
  };
  state_.report(Kind::Race, op, thread, describe,
                identityOf(conflict->earlier, ordering.activities()));
}

bool Accesses::mayRead(const Op& call, std::uint32_t thread, Address generic) {
  const emulator::Place place = state_.block.placeOf(Mod::None, generic);
  const std::optional<Extent> extent = bounds_.check(call, thread, place, 1);
  if (!extent) return false;
  const auto [shadow, shadowed] = shadowOf(place, *extent, thread);
  if (shadow == nullptr || !state_.checksInitialization) return true;
  Page& page = shadow->pageAt(shadowed);
  const std::lock_guard lock(page.mutex);
  const Taint taint = taintInMemory(call, *extent, page, generic, shadowed % Page::kBytes, 1);
  if (taint.bits != 0) state_.reportUse(call, thread, taint, "is printed");
  return true;
}

}  // namespace ocelot::check
