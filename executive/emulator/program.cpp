#include "executive/emulator/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/spin_loops.h"
#include "executive/emulator/block_order.h"
#include "executive/emulator/warp.h"
#include "ocelot/bits.h"
#include "transforms/analyzed_kernel.h"
#include "transforms/legalize.h"

namespace ocelot::emulator {
namespace {

using ir::Mod;
using ir::Opcode;
using ir::Operand;

bool asksForLanes(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.blocks, [](const ir::Block& block) {
    return std::ranges::count(block.instructions, Opcode::Activemask, &ir::Instruction::opcode) !=
           0;
  });
}

// Moves each variable of a space up by a gap for itself and one for each before it.
void setApart(Program& program, Mod space, std::uint32_t& end) {
  constexpr std::uint32_t kLeastGap = 256;
  std::uint32_t gap = kLeastGap;
  std::vector<std::uint32_t*> offsets;
  std::vector<std::uint32_t*> dynamicOffsets = {&program.memory.dynamicSharedOffset};
  const auto collect = [&](const std::vector<ir::Variable>& variables, auto& places) {
    for (std::size_t id = 0; id < variables.size(); ++id) {
      if (variables[id].space != space) continue;
      gap = std::max(gap, variables[id].alignment());
      (variables[id].linkage == ir::Linkage::Extern ? dynamicOffsets : offsets)
          .push_back(&places[id]);
    }
  };
  collect(program.kernel().variables, program.memory.variableOffsets);
  collect(program.module.variables, program.memory.globalOffsets);
  std::ranges::sort(offsets, {}, [](const std::uint32_t* offset) { return *offset; });
  std::uint32_t shift = 0;
  for (std::uint32_t* offset : offsets) *offset += shift += gap;
  end += shift;
  if (space != Mod::Shared) return;
  const std::uint32_t dynamicOffset = program.memory.dynamicSharedOffset + shift + gap;
  for (std::uint32_t* offset : dynamicOffsets) *offset = dynamicOffset;
}

// Whether the instruction may see another thread's work, or the passing of time.
bool polls(const ir::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Atom: return instruction.results[0].isRegister();
    case Opcode::Fence: return true;
    case Opcode::Ld:
    case Opcode::Mov: return (ir::effectsOf(instruction) & ir::effect::Other) != 0;
    default: return false;
  }
}

class Decoder {
 public:
  Decoder(Program& program, const DecodeOptions& options)
      : program_(program), kernel_(program.kernel()), options_(options) {}

  void decode(std::span<const ir::BlockId> order) {
    std::vector<unsigned> ways(kernel_.blocks.size());
    std::size_t targets = 0;
    for (const ir::BlockId id : order) {
      for (const ir::BlockId successor : kernel_.blocks[id].successors) ++ways[successor];
      targets += kernel_.blocks[id].successors.size() + 1;
    }
    program_.targets.reserve(targets);  // Operations point into it.

    std::vector<std::size_t> starts(kernel_.blocks.size());
    std::vector<std::pair<std::size_t, const ir::Block*>> branches;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const ir::Block& block = kernel_.blocks[order[i]];
      starts[order[i]] = program_.ops.size();
      for (const ir::Instruction& instruction : block.instructions) add(instruction);
      if (block.terminator() == nullptr) {
        // Only a jump looks for lanes to join.
        const ir::BlockId next = block.successors.front();
        if (i + 1 < order.size() && order[i + 1] == next && ways[next] == 1) continue;
        static const ir::Instruction kJump{.opcode = Opcode::Bra};
        add(kJump);
      }
      if (!block.successors.empty()) branches.emplace_back(program_.ops.size() - 1, &block);
    }
    for (const auto& [index, block] : branches) link(index, block->successors, starts);

    program_.constants = Storage(constantBytes_.size());
    std::ranges::copy(constantBytes_, program_.constants.data());
  }

 private:
  void link(std::size_t index, std::span<const ir::BlockId> successors,
            std::span<const std::size_t> starts) {
    Op& branch = program_.ops[index];
    branch.targets = program_.targets.data() + program_.targets.size();
    std::size_t earliest = index;
    for (const ir::BlockId successor : successors) {
      program_.targets.push_back(&program_.ops[starts[successor]]);
      earliest = std::min(earliest, starts[successor]);
    }
    program_.targets.push_back(nullptr);
    const bool mayWait = pollsBefore_[index] != pollsBefore_[earliest];
    branch.constant = mayWait ? Warp::kPollingCost : 1;
    program_.polls |= mayWait;
  }

  Slot constant(std::uint64_t bits, ir::Type type) {
    const unsigned bytes = type == ir::Type::None ? sizeof bits : ir::sizeOf(type);
    if (type == ir::Type::Pred) bits = predicate(bits != 0);
    Slot& slot = constants_[{bits, bytes}];
    if (!slot.isNone()) return slot;
    const std::size_t offset = alignUp(constantBytes_.size(), bytes * kWarpSize);
    constantBytes_.resize(offset + bytes * kWarpSize);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(&constantBytes_[offset + lane * bytes], &bits, bytes);
    return slot = Slot(offset, bytes, true);
  }

  Slot slotOf(const Operand& source, ir::Type type) {
    if (source.isRegister()) return program_.registers.slots[source.id];
    if (source.isSymbol()) return constant(program_.addressOf(source), type);
    if (source.kind == Operand::Kind::Function)
      return constant(program_.module.functions[source.id].address, type);
    return constant(source.value, type);
  }

  void add(const ir::Instruction& instruction) {
    Op op{.instruction = &instruction, .opcode = instruction.opcode, .space = instruction.space()};
    const auto refuse = [&] {
      return Error(ErrorKind::Unsupported, program_.module.positionOf(instruction),
                   fmt::format("'{}' is not supported by the emulator", ir::formOf(instruction)));
    };
    if (op.opcode == Opcode::Call) decodeCall(op, program_.module, program_.image.hostFunctions);
    if (instruction.sources.size() > op.sources.size() ||
        instruction.results.size() > op.results.size())
      throw refuse();
    for (std::size_t i = 0; i < instruction.sources.size(); ++i)
      op.sources[i] = slotOf(instruction.sources[i], ir::sourceType(instruction, i));
    if (instruction.isGuarded()) op.sources[0] = slotOf(instruction.guard, ir::Type::Pred);
    for (std::size_t i = 0; i < instruction.results.size(); ++i)
      if (instruction.results[i].isRegister())
        op.results[i] = program_.registers.slots[instruction.results[i].id];

    chooseHandler(op);
    if (op.run == nullptr) throw refuse();
    program_.ops.push_back(op);
    pollsBefore_.push_back(pollsBefore_.back() + (polls(instruction) ? 1 : 0));
  }

  void chooseHandler(Op& op) {
    const ir::Instruction& instruction = *op.instruction;
    switch (op.opcode) {
      case Opcode::Ld:
      case Opcode::St:
      case Opcode::Atom:
        op.constant = instruction.sources[1].value;
        op.elementBytes = ir::sizeOf(instruction.type());
        op.elements = accessBytesOf(instruction) / op.elementBytes;
        return op.opcode == Opcode::Atom ? decodeAtomic(op) : decodeAccess(op, options_.isa);
      case Opcode::Barrier:
      case Opcode::BarWarp:
      case Opcode::Shfl:
      case Opcode::Vote:
      case Opcode::Match:
      case Opcode::Redux:
      case Opcode::Activemask: return decodeCollective(op, options_.isa, options_.isMonitored);
      case Opcode::Bra:
      case Opcode::Brx:
      case Opcode::Ret:
      case Opcode::Exit:
      case Opcode::Trap:
      case Opcode::Fence: return decodeControl(op);
      case Opcode::Call: return;
      case Opcode::Cvta: {
        const Address base = program_.genericBase(op.space);
        op.opcode = base == 0 ? Opcode::Mov : instruction.has(Mod::To) ? Opcode::Sub : Opcode::Add;
        op.sources[1] = constant(base, ir::Type::U64);
        break;
      }
      case Opcode::Isspacep: return decodeSurroundings(op, options_.isa);
      case Opcode::Mov:
        if (instruction.sources[0].isSpecial()) return decodeSurroundings(op, options_.isa);
        break;
      default: break;
    }
    decodeArithmetic(op, options_.isa);
  }

  Program& program_;
  const ir::Function& kernel_;
  const DecodeOptions& options_;
  std::map<std::pair<std::uint64_t, unsigned>, Slot> constants_;
  std::vector<std::byte> constantBytes_;
  std::vector<std::uint32_t> pollsBefore_ = {0};  // By operation.
};

}  // namespace

Program::Program(const executive::KernelImage& original, const DecodeOptions& options)
    : image(original), module(original.module) {
  if (options.isTraced) marks = Marks(original.module, module);
  ir::Function core = module.functions.front();
  transforms::legalize(module, core);
  const std::vector<ir::BlockId> order = orderBlocks(core, options.seed);
  module.functions.front() = std::move(core);

  memory = transforms::layOutMemory(module, kernel());
  resources = {.staticSharedBytes = memory.declaredSharedBytes, .localBytes = memory.localBytes};
  keepsLockstep =
      !options.isMonitored && asksForLanes(kernel()) &&
      analysis::findSpinLoops(transforms::AnalyzedKernel(original.module).kernel).empty();
  if (options.isMonitored) {
    setApart(*this, Mod::Shared, memory.sharedBytes);
    setApart(*this, Mod::Local, memory.localBytes);
  }
  const std::vector<std::uint32_t> keepers = marks.keepersOf(kernel());
  registers = layOutRegisters(kernel(), order, keepers);
  marks.noteSlots(keepers, registers.slots);
  Decoder(*this, options).decode(order);
}

Address Program::addressOf(const Operand& symbol) const {
  if (symbol.kind == Operand::Kind::Variable)
    return memory.variableOffsets[symbol.id] + symbol.value;
  const Mod space = module.variables[symbol.id].space;
  const bool isAllocated = space == Mod::Global || space == Mod::Const;
  return symbol.value + (isAllocated ? image.addresses.at(symbol.id) - genericBase(space)
                                     : memory.globalOffsets[symbol.id]);
}

Address Program::genericBase(Mod space) const {
  switch (space) {
    case Mod::Shared: return transforms::kSharedWindow;
    case Mod::Local: return transforms::kLocalWindow;
    case Mod::Param: return kParameterWindow;
    case Mod::Const: return image.constantBank;
    default: return 0;
  }
}

std::vector<TextPosition> positionsOf(const ir::Module& module, const ir::Origin& origin) {
  std::vector<TextPosition> positions;
  for (const ir::SourceLocation* at = origin.source.get(); at != nullptr; at = at->inlinedAt.get())
    if (const auto file = module.files.find(at->file); file != module.files.end() && at->line != 0)
      positions.push_back({file->second, at->line});
  if (positions.empty()) positions.push_back({module.name, origin.line});
  return positions;
}

}  // namespace ocelot::emulator
