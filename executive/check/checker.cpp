#include "executive/check/checker.h"

#include <fmt/format.h>

#include "executive/check/races.h"

namespace ocelot::check {
namespace {

using executive::MemoryKind;

std::uint32_t leftInPage(Address address) { return Page::kBytes - address % Page::kBytes; }

// A copy from `from`, or from anything that is initialized if that is null.
void copyBits(Shadow& to, Address target, Shadow* from, Address source, std::uint64_t bytes) {
  std::array<std::uint8_t, Page::kBytes> buffer;
  for (std::uint64_t done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min<std::uint64_t>(bytes - done, leftInPage(target + done));
    std::span<std::uint8_t> bits;
    if (from != nullptr) {
      piece = std::min<std::uint64_t>(piece, leftInPage(source + done));
      Page& page = from->pageAt(source + done);
      const std::lock_guard lock(page.mutex);
      if (!page.isAllInitialized()) bits = std::span(buffer).first(piece);
      page.readBits((source + done) % Page::kBytes, bits);
    }
    Page& page = to.pageAt(target + done);
    const std::lock_guard lock(page.mutex);
    page.writeBits((target + done) % Page::kBytes, piece, bits);
  }
}

}  // namespace

Checker::Checker(const Configuration& configuration)
    : forgivesIrrelevantWrites_(configuration.ignoreIrrelevantWrites),
      seesAllKernels_(configuration.checkedKernels.empty()),
      reporter_(configuration),
      allocations_(reporter_.isOn(Kind::Uninitialized), seesAllKernels_) {}

std::uint32_t Checker::addOrigin(Origin origin) {
  const std::lock_guard lock(originsMutex_);
  const auto [entry, isNew] = originNumbers_.try_emplace(
      {&origin.kernel->site(origin.op), origin.region ? origin.region->allocatedAt : nullptr},
      origins_.size() + 1);
  if (origin.region) origin.region->shadow.reset();  // It must be able to go when it is freed.
  if (isNew) origins_.push_back(std::move(origin));
  return entry->second;
}

void Checker::explainOrigin(std::uint32_t number, Finding& finding) {
  if (number == 0) {
    finding.notes.push_back({"origin", "the value comes from a variable that was never assigned"});
    return;
  }
  const std::lock_guard lock(originsMutex_);
  const Origin& origin = origins_[number - 1];
  finding.notes.push_back(
      origin.kernel->noteAt(origin.op, "origin", "the value was " + origin.text));
  if (origin.region) origin.region->addNotes(finding);
}

void Checker::transfer(Address to, Address from, std::uint64_t bytes) {
  const auto holderOf = [&](Address address) {
    std::optional<Region> region = allocations_.find(address);
    return region && !region->isFreed() && region->holds(address, bytes) ? region : std::nullopt;
  };
  const std::optional<Region> target = holderOf(to);
  const std::optional<Region> source = holderOf(from);
  if (reporter_.isOn(Kind::Race)) {
    if (source) findRaces(*source, from, bytes, false);
    if (target) findRaces(*target, to, bytes, true);
  }
  if (reporter_.isOn(Kind::Uninitialized) && target && !target->isWrittenUnseen)
    copyBits(*target->shadow, to, source ? source->shadow.get() : nullptr, from, bytes);
}

void Checker::findRaces(const Region& region, Address address, std::uint64_t bytes, bool isWrite) {
  ActivityOrder order(timeline_, timeline_.beginCopy());
  const Operation* operation = order.own().operation;
  const bool isSignal = operation != nullptr && operation->isSignal;
  const Access own{.block = order.own().firstBlock,
                   .strength = isSignal ? Strength::Device : Strength::Plain};
  for (const Address end = address + bytes; address < end; address += leftInPage(address)) {
    Page& page = region.shadow->pageAt(address);
    const std::lock_guard lock(page.mutex);
    const std::uint32_t begin = address % Page::kBytes;
    const auto conflict =
        noteSweep(page, begin, begin + std::min<std::uint64_t>(end - address, leftInPage(address)),
                  own, isWrite, order);
    if (isSignal) {
      page.releases[begin].knowledge.learn(operation->known);
      page.releases[begin].block = own.block;
    }
    if (!conflict) continue;
    reporter_.report(Kind::Race, {identityOf(own, order), identityOf(conflict->earlier, order)},
                     [&](Finding& finding) {
                       describeRace(finding, "global memory", *conflict, own, isWrite, order);
                       region.addNotes(finding);
                     });
  }
}

void Checker::acquired(Address word, unsigned bytes) {
  const std::optional<Region> region = allocations_.find(word);
  if (!region || region->isFreed() || !reporter_.isOn(Kind::Race)) return;
  Page& page = region->shadow->pageAt(word);
  std::unique_lock lock(page.mutex);
  const std::vector<std::uint64_t> writers = writersOf(page, word % Page::kBytes, bytes);
  lock.unlock();
  timeline_.acquire(writers, region->isHostVisible());
}

void Checker::reportHostCall(Kind kind, const HostStack& caller, std::string summary,
                             const std::optional<Region>& region) {
  reporter_.report(kind, {reinterpret_cast<std::uintptr_t>(&caller)}, [&](Finding& finding) {
    finding.summary = std::move(summary);
    finding.notes.push_back({.role = "host", .text = "on the host", .frames = caller.frames()});
    if (region) region->addNotes(finding);
  });
}

void Checker::refusedFree(Address address) {
  std::optional<Region> region = allocations_.find(address);
  if (region && !region->holds(address, 1)) region.reset();
  const std::string_view fault =
      !region                                           ? "was never allocated by CUDA"
      : region->isFreed() || region->freedAt != nullptr ? "is already freed (a double free)"
      : region->allocation.isVariable                   ? "is a variable"
      : region->allocation.address != address           ? "is not the start of its allocation"
                                              : "belongs to another of the functions that free";
  reportHostCall(Kind::BadFree, *HostStack::ofThisThread(),
                 fmt::format("a free of {:#x}, which {}", address, fault), region);
}

void Checker::refusedTransfer(Address address, std::uint64_t bytes) {
  const std::optional<Region> region = allocations_.find(address);
  const std::string fault =
      !region ? "is not device memory"
      : (region->isFreed() || region->freedAt != nullptr) && region->holds(address, 1)
          ? "is a use-after-free"
          : fmt::format("is out-of-bounds, {} an allocation",
                        describeOffset(address, bytes, region->allocation.address,
                                       region->allocation.bytes));
  reportHostCall(Kind::BadCopy, *HostStack::ofThisThread(),
                 fmt::format("a copy or a fill of {} bytes at {:#x} {}", bytes, address, fault),
                 region);
}

void Checker::hostFaulted(Address address, bool isWrite) {
  if (!executive::isHidden(address)) return;
  reportHostCall(Kind::DevicePointer, *HostStack::ofFault(),
                 fmt::format("the host {} device memory at {:#x}. Copy it, or use managed memory",
                             isWrite ? "writes" : "reads", address),
                 allocations_.find(address));
  reporter_.flush();
}

void Checker::reportLeaks() {
  std::map<const HostStack*, std::uint64_t> totals;
  std::vector<Region> leaks = allocations_.living();
  std::erase_if(leaks, [](const Region& region) {
    return region.allocation.isVariable || region.freedAt != nullptr ||
           region.allocation.kind == MemoryKind::Registered;
  });
  for (const Region& leak : leaks) totals[leak.allocatedAt] += leak.allocation.bytes;
  for (const Region& leak : leaks)
    reporter_.report(
        Kind::Leak, {reinterpret_cast<std::uintptr_t>(leak.allocatedAt)}, [&](Finding& finding) {
          finding.summary = fmt::format("{} bytes are never freed", totals[leak.allocatedAt]);
          leak.addNotes(finding);
        });
}

}  // namespace ocelot::check
