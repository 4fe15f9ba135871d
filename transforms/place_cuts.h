#pragma once

#include "analysis/shape.h"
#include "ocelot/ir/function.h"

namespace ocelot::transforms {

// The operand of a `cut` instruction. Wait is a Yield in a loop that does nothing else.
enum class CutMark : std::uint64_t { Yield, Pause, Wait };

// How many times a spin loop goes round before its warp asks whether to give way.
inline constexpr std::uint32_t kSpinBudget = 128;

// For closed SSA form, which it leaves. Makes each spin loop yield now and then, pauses about every
// `subkernelSize` instructions (never if 0) where that parts no warp, and gives the entry and each
// barrier, collective and `cut` a block of its own, with a successor of its own.
void placeCuts(ir::Function& function, analysis::ThreadLayout layout, std::uint32_t subkernelSize);

bool isCutPoint(const ir::Instruction& instruction);
// A collective that names no members, and so waits for none.
bool takesLanesPresent(const ir::Instruction& instruction);

// Where lanes do not run in lockstep, those furthest behind go first to such a collective. This
// adds one to the latch of each loop that has any, so that none starts the next trip early. For
// canonical loops.
void convergeAtLatches(ir::Function& function);

}  // namespace ocelot::transforms
