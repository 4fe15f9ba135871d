// A kernel as the emulator runs it: legalized, laid out and decoded.
#pragma once

#include <memory>
#include <vector>

#include "executive/emulator/marks.h"
#include "executive/emulator/slots.h"
#include "transforms/lower_memory.h"

namespace ocelot::emulator {

// Beside those of transforms/lower_memory.h.
inline constexpr Address kParameterWindow = Address{0x30} << 56;

// Aligned for the widest vectors, with slack at the end for Warp::read.
class Storage {
 public:
  explicit Storage(std::size_t bytes = 0) : lines_(bytes / sizeof(Line) + 2) {}

  std::byte* data() { return lines_.front().bytes; }
  const std::byte* data() const { return lines_.front().bytes; }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
};

struct DecodeOptions {
  Isa isa = Isa::Sse2;
  std::uint32_t seed = 0;
  bool isMonitored = false;  // Variables are then set apart, so that an overrun hits nothing.
  bool isTraced = false;
};

struct Program {
  // Throws an Error for what the device cannot run. The image must outlive the program.
  Program(const executive::KernelImage& original, const DecodeOptions& options);
  Program(const Program&) = delete;

  const ir::Function& kernel() const { return module.functions.front(); }
  std::size_t indexOf(const Op& op) const { return &op - ops.data(); }
  // In the symbol's own space.
  Address addressOf(const ir::Operand& symbol) const;
  // The generic address of address 0 in a space.
  Address genericBase(ir::Mod space) const;

  const executive::KernelImage& image;
  ir::Module module;  // With the kernel legalized.
  Marks marks;        // Empty unless traced.
  executive::KernelResources resources;
  transforms::MemoryLayout memory;
  RegisterLayout registers;
  Storage constants;
  std::vector<Op> ops;
  std::vector<const Op*> targets;
  bool polls = false;  // Some loop may be waiting for another thread.
  // It can tell which lanes are together, and none waits for another in a loop.
  bool keepsLockstep = false;
};

// The source line, or the line of the PTX where there is no other. Inlined code has several: its
// own, and then those of its callers.
std::vector<TextPosition> positionsOf(const ir::Module& module, const ir::Origin& origin);

}  // namespace ocelot::emulator
