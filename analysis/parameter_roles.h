// What a kernel does with its parameters, as far as that decides which are worth specializing on.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "ocelot/ir/function.h"

namespace ocelot::analysis {

// All are offsets into the launch's parameters.
struct ParameterRoles {
  std::set<std::uint32_t> divisors;  // 32-bit integers, like the next.
  std::set<std::uint32_t> extents;   // They end a loop or scale an index.
  // Pointers that the kernel stores through and never loads from. Empty if it orders its stores,
  // or computes so much that memory is not what it waits for.
  std::set<std::uint32_t> outputs;
};

// For a kernel as it was parsed: the parameters that seem to be handles of textures or surfaces.
std::set<std::uint32_t> findImageHandles(const ir::Function& kernel);

// Likewise: whether a store has the hint `.cs`, as from `__stcs`. That overrules our estimate of
// what the kernel waits for.
bool asksToStream(const ir::Function& kernel);

// These are for core code in SSA form.
ParameterRoles findParameterRoles(const ir::Function& kernel, bool streams = false);

// The offset that an instruction loads a parameter from, if it does and that is a constant.
std::optional<std::uint32_t> parameterOffsetOf(const ir::Function& kernel,
                                               const ir::Instruction& load);

// For each register, the pointer parameter that it seems to be an offset from. This is a hint.
std::vector<std::optional<std::uint32_t>> findPointerRoots(const ir::Function& kernel);

}  // namespace ocelot::analysis
