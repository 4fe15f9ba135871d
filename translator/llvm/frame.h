#pragma once

#include <map>
#include <set>

#include "ocelot/ir/module.h"
#include "translator/llvm/abi.h"
#include "translator/llvm/builder.h"
#include "translator/llvm/target.h"

namespace ocelot::translator {

class Explanation;

// What all subkernels of one BlockFunction share: its arguments and its stack.
class Frame {
 public:
  static constexpr unsigned kScratchRows = 25;
  static constexpr unsigned kScratchRowBytes = sizeof(std::uint64_t) << analysis::kMaxGangSpan;

  // `build` stands at the entry of a function of the type functionType.
  Frame(Builder& build, const ir::Module& module, const Target& target, bool isScheduled,
        Explanation* explanation);
  static llvm::Function* declare(llvm::Module& module, const std::string& name);

  const ir::Module& module() const { return module_; }
  const Target& target() const { return target_; }
  Explanation* explanation() const { return explanation_; }  // Mostly null.
  Value* cut() const;

  // Where the offsets of `.param`, `.shared` or `.context` start.
  Value* baseOf(ir::Mod space) const;
  // A field of the BlockFrame.
  Value* field(std::size_t offset, llvm::Type* type);
  // For any special register that is the same throughout the block.
  Value* special(ir::Special which);
  Value* serve(Service service, Value* thread, const Values& arguments = {});

  // Room for a value in each lane of the widest gang. It holds nothing between instructions.
  Value* scratchRow(unsigned row);

  // A few counters stay in registers until flushTallies, which must precede the return.
  void keepTallies(const std::set<std::uint32_t>& counters);
  void addToTally(std::uint32_t counter, Value* amount);
  void flushTallies();

  // The `.uniform` space. What is stored can be loaded only after publishCells.
  Value* loadCell(std::uint32_t cell, ir::Type type);
  void storeCell(std::uint32_t cell, Value* value);
  void publishCells();

 private:
  struct Cell {
    Value* current = nullptr;
    Value* next = nullptr;
    bool isStored = false;
  };

  Value* allocate(std::size_t bytes, unsigned alignment);
  Cell& cellAt(std::uint32_t cell);

  Builder& build_;
  const ir::Module& module_;
  const Target& target_;
  const bool isScheduled_;
  Explanation* const explanation_;
  llvm::Function* function_;
  Value* scratch_ = nullptr;
  Value* serviceArguments_ = nullptr;
  std::map<std::uint32_t, Cell> cells_;
  std::map<std::uint32_t, Value*> keptTallies_;
  Value* tallies_ = nullptr;
};

}  // namespace ocelot::translator
