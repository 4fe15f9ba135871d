#include "analysis/access_groups.h"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace ocelot::analysis {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;

constexpr std::int64_t kMaxElements = 24;
constexpr std::int64_t kMaxScatteredElements = 8;
constexpr std::size_t kMaxOpenGroups = 16;

std::span<const ir::Operand> valuesOf(const Instruction& access) {
  return access.opcode == Opcode::Ld ? std::span(access.results)
                                     : std::span(access.sources).subspan(2);
}

std::int64_t offsetOf(const Instruction& access) {
  return static_cast<std::int64_t>(access.sources[1].value);
}

bool tryJoin(AccessGroup& group, const Instruction& access, const Room& room,
             const Interlocks& interlocks) {
  const Instruction& lowest = *group.lowest;
  const std::int64_t size = ir::sizeOf(access.type());
  const std::int64_t distance = offsetOf(access) - offsetOf(lowest);
  if (access.opcode != lowest.opcode || access.sources[0] != lowest.sources[0] ||
      access.guard != lowest.guard || access.space() != lowest.space() ||
      access.has(Mod::Nc) != lowest.has(Mod::Nc) || ir::sizeOf(lowest.type()) != size ||
      distance % size != 0)
    return false;
  const std::int64_t first = distance / size;
  const std::int64_t end = first + std::ssize(valuesOf(access));
  const std::int64_t extent =
      std::max<std::int64_t>(end, group.extent()) - std::min<std::int64_t>(first, 0);
  const auto overlaps = [&](const Element& other) {
    return other.position >= first && other.position < end;
  };
  const std::uint64_t bytes = room(access.sources[0]);
  // Only whole structures side by side are worth a long group.
  const bool mayBeLong = bytes <= static_cast<std::uint64_t>(kMaxElements * size);
  const bool fits = extent <= (mayBeLong ? kMaxElements : kMaxScatteredElements) &&
                    static_cast<std::uint64_t>(extent * size) <= bytes;
  const bool pairs = interlocks && group.elements.size() + valuesOf(access).size() == 2 &&
                     interlocks(access.sources[0], size, std::abs(distance));
  if ((!fits && !pairs) || std::ranges::any_of(group.elements, overlaps)) return false;

  if (first < 0) {
    group.lowest = &access;
    for (Element& element : group.elements) element.position -= first;
  }
  unsigned position = std::max<std::int64_t>(first, 0);
  for (const ir::Operand& value : valuesOf(access)) group.elements.push_back({value, position++});
  std::ranges::sort(group.elements, {}, &Element::position);
  if (access.opcode == Opcode::St) group.anchor = &access;
  return true;
}

// Whether members of a group may not move past `other`.
bool conflicts(const AccessGroup& group, const Instruction& other) {
  if (other.opcode != Opcode::Ld && other.opcode != Opcode::St) return true;
  if (other.pick(ir::kOrders) != Mod::None) return true;
  const Instruction& member = *group.lowest;
  if (member.space() == Mod::Global && (member.has(Mod::Nc) || other.has(Mod::Nc))) return false;
  return other.space() == member.space() &&
         (other.opcode == Opcode::St || member.opcode == Opcode::St);
}

}  // namespace

std::vector<AccessGroup> groupAccesses(const ir::Block& block, const Room& room,
                                       const Interlocks& interlocks) {
  std::vector<AccessGroup> groups;
  std::vector<std::size_t> open;
  for (const Instruction& access : block.instructions) {
    if (ir::effectsOf(access) == ir::effect::Pure || access.opcode == Opcode::Prefetch ||
        ir::isTally(access))
      continue;
    const bool isAccess = access.opcode == Opcode::Ld || access.opcode == Opcode::St;
    const bool mayJoin = isAccess && access.pick(ir::kOrders | Mod::Quads) == Mod::None;
    std::size_t joined = groups.size();
    for (const std::size_t candidate : open)
      if (mayJoin && joined == groups.size() &&
          tryJoin(groups[candidate], access, room, interlocks))
        joined = candidate;
    std::erase_if(open, [&](std::size_t other) {
      return other != joined && conflicts(groups[other], access);
    });
    if (!isAccess || joined != groups.size()) continue;

    AccessGroup& group = groups.emplace_back(AccessGroup{&access, &access});
    for (const ir::Operand& value : valuesOf(access))
      group.elements.push_back({value, static_cast<unsigned>(group.elements.size())});
    if (open.size() == kMaxOpenGroups) open.erase(open.begin());
    if (mayJoin) open.push_back(joined);
  }
  std::ranges::sort(groups, {}, &AccessGroup::anchor);
  return groups;
}

}  // namespace ocelot::analysis
