// A warp: its registers, and the scheduling of its lanes.
//
// Each living lane is active, ready, postponed or waiting. Of the groups that could run, the one
// furthest behind in the code goes first. Code is laid out so that a block follows all that lead to
// it (block_order.h), so lanes join again at the first chance. A group that loops for long is
// postponed until all others have had their turn, so a spinning lane starves nobody. In a kernel
// that keeps lockstep, the other lanes of its warp are postponed with it.
#pragma once

#include <cstring>
#include <vector>

#include "executive/emulator/op.h"

namespace ocelot::emulator {

class Block;

// Lanes at the same place.
struct Group {
  const Op* op = nullptr;
  LaneMask lanes = 0;
};

class Warp {
 public:
  // How often a group may go back before it is postponed: rarely in an ordinary loop, and soon in
  // one that may be waiting for another thread.
  static constexpr std::int32_t kFuel = 1 << 14;
  static constexpr std::int32_t kPollingCost = kFuel / 16;

  Warp(Block& block, unsigned index, std::byte* registers, const std::byte* constants)
      : banks_{registers, const_cast<std::byte*>(constants)}, block_(block), index_(index) {}

  Block& block() const { return block_; }
  unsigned index() const { return index_; }
  std::uint32_t thread(unsigned lane) const { return index_ * kWarpSize + lane; }
  LaneMask active() const { return active_; }
  LaneMask living() const { return living_; }

  template <class T>
  const Lanes<T>& source(const Op& op, unsigned index) const {
    return *reinterpret_cast<const Lanes<T>*>(place(op.sources[index]));
  }
  template <class T>
  Lanes<T>& result(const Op& op, unsigned index = 0) {
    return *reinterpret_cast<Lanes<T>*>(banks_[0] + op.results[index].offset());
  }
  // One lane's value, zero-extended.
  std::uint64_t read(Slot slot, unsigned lane) const {
    // Each bank has room for this behind its last value.
    std::uint64_t bits = 0;
    std::memcpy(&bits, place(slot) + lane * slot.valueBytes(), sizeof bits);
    return bits & ~std::uint64_t{0} >> (64 - 8 * slot.valueBytes());
  }
  // Does nothing to a result that is dropped.
  void write(Slot slot, unsigned lane, std::uint64_t bits) {
    std::byte* value = place(slot) + lane * slot.valueBytes();
    switch (slot.valueBytes()) {
      case 1: std::memcpy(value, &bits, 1); break;
      case 2: std::memcpy(value, &bits, 2); break;
      case 4: std::memcpy(value, &bits, 4); break;
      case 8: std::memcpy(value, &bits, 8); break;
      default: break;
    }
  }
  std::byte* registers() const { return banks_[0]; }

  void start(const Op* entry, LaneMask lanes);
  bool canRun() const { return !ready_.empty() || !postponed_.empty(); }
  // Begins a turn, for a warp that can run.
  const Op* resume();
  // Ends a turn early, with the active lanes about to run `op`.
  void suspend(const Op* op) { makeReady({op, active_}); }

  // Each of these disposes of all active lanes, and returns what to run next.
  const Op* jump(const Op& branch, const Op* target) {
    if (mayGoOn(branch, target)) {
      if (target < nextReady_) return target;
      makeReady({target, active_});
    } else {
      postpone({target, active_});
    }
    return next();
  }
  const Op* exit();
  // At a barrier, or at an operation of the warp.
  const Op* wait(const Op& op);

  // Sends some of the active lanes on their way. After the last of them comes next().
  void send(const Op& branch, Group group);
  const Op* next();

  const std::vector<Group>& waiting() const { return waiting_; }
  // Lets waiting lanes go on behind their operation.
  void release(LaneMask lanes);
  // Every group but the active one.
  std::vector<Group> groups() const;

 private:
  std::byte* place(Slot slot) const { return banks_[slot.isConstant() ? 1 : 0] + slot.offset(); }
  // Going back costs fuel.
  bool mayGoOn(const Op& branch, const Op* target) {
    if (target > &branch) return true;
    fuel_ -= static_cast<std::int32_t>(branch.constant);
    return fuel_ > 0;
  }
  void makeReady(Group group);
  void postpone(Group group);
  void noteNextReady();

  std::byte* banks_[2];
  LaneMask active_ = 0;
  LaneMask living_ = 0;
  std::int32_t fuel_ = 0;
  const Op* nextReady_ = nullptr;  // Past all code if no lanes are ready.
  Block& block_;
  const unsigned index_;
  std::vector<Group> ready_;  // The furthest behind comes last.
  std::vector<Group> postponed_;
  std::vector<Group> waiting_;
};

}  // namespace ocelot::emulator
