#include "executive/emulator/warp.h"

#include <algorithm>

#include "executive/emulator/block.h"
#include "executive/emulator/collectives.h"

namespace ocelot::emulator {
namespace {

void add(std::vector<Group>& groups, Group group) {
  const auto same = std::ranges::find(groups, group.op, &Group::op);
  if (same == groups.end())
    groups.push_back(group);
  else
    same->lanes |= group.lanes;
}

}  // namespace

void Warp::start(const Op* entry, LaneMask lanes) {
  living_ = lanes;
  fuel_ = kFuel;
  ready_.assign(1, {entry, lanes});
}

const Op* Warp::resume() {
  for (const Group group : postponed_) makeReady(group);
  postponed_.clear();
  return next();
}

const Op* Warp::next() {
  if (ready_.empty() || (!postponed_.empty() && block_.program().keepsLockstep)) return nullptr;
  const Group group = ready_.back();
  ready_.pop_back();
  noteNextReady();
  active_ = group.lanes;
  return group.op;
}

void Warp::send(const Op& branch, Group group) {
  if (mayGoOn(branch, group.op))
    makeReady(group);
  else
    postpone(group);
}

const Op* Warp::exit() {
  living_ &= ~active_;
  if (!waiting_.empty()) completeCollectives(*this);
  block_.noteExit(*this);
  return next();
}

const Op* Warp::wait(const Op& op) {
  add(waiting_, {&op, active_});
  if (op.opcode == ir::Opcode::Barrier)
    block_.barriers().arrive(*this);
  else
    completeCollectives(*this);
  return next();
}

void Warp::release(LaneMask lanes) {
  for (Group& group : waiting_) {
    if ((group.lanes & lanes) == 0) continue;
    makeReady({group.op + 1, group.lanes & lanes});
    group.lanes &= ~lanes;
  }
  std::erase_if(waiting_, [](const Group& group) { return group.lanes == 0; });
}

std::vector<Group> Warp::groups() const {
  std::vector<Group> all = waiting_;
  all.insert(all.end(), ready_.begin(), ready_.end());
  all.insert(all.end(), postponed_.begin(), postponed_.end());
  return all;
}

void Warp::makeReady(Group group) {
  auto above = ready_.end();
  while (above != ready_.begin() && above[-1].op < group.op) --above;
  if (above != ready_.begin() && above[-1].op == group.op)
    above[-1].lanes |= group.lanes;
  else
    ready_.insert(above, group);
  noteNextReady();
}

void Warp::postpone(Group group) {
  fuel_ = kFuel;
  add(postponed_, group);
  block_.noteLongLoop();
}

void Warp::noteNextReady() {
  nextReady_ = ready_.empty() ? reinterpret_cast<const Op*>(UINTPTR_MAX) : ready_.back().op;
}

}  // namespace ocelot::emulator
