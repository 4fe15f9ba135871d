// The core: the part of PTX that a device implements. transforms/legalize rewrites the rest into
// it. A core instruction means what it means in PTX, and further:
//   - only `bra` has a guard, and no operand is negated;
//   - a register has exactly the width as which it is read or written;
//   - special registers, symbols and functions appear only as the source of a `mov`, as the base of
//     an address, or as the callee;
//   - the sign and payload of a NaN that arithmetic produces are not defined.
//
// Integers of 16, 32 and 64 bits
//   add sub mul.lo mul.hi min max abs; and or xor not (on .pred too); shl shr; popc clz brev
//   div rem: x / 0 has all bits set, x % 0 is x, and the least number over -1 is itself
//   setp.{eq,ne,lt,le,gt,ge} with one result
// f32 and f64, with subnormals
//   {add,sub,mul,div,fma,sqrt}.rn; neg abs min max; setp with any comparison and one result
// Moves and conversions
//   mov of one scalar; selp
//   cvt: integer to integer (8 bits too); cvt.rn from 32- and 64-bit integers to f32 and f64;
//     cvt.rzi from those floats to those integers; cvt.{rni,rzi,rmi,rpi} within f32 or f64;
//     cvt.f64.f32, cvt.rn.f32.f64, cvt.f32.f16, cvt.rn.f16.f32
// Memory, in any space, with any order and scope
//   ld and st, of scalars, .v2 and .v4, with .nc as the only cache hint
//   atom.{add,min,max,inc,dec,and,or,xor,exch,cas} on 32 and 64 bits, cas.b16, add.f32 and add.f64;
//     the result may be dropped
//   fence.{sc,acq_rel}; cvta and isspacep on 64-bit addresses
// Threads together; the last source of a warp operation is its member mask
//   barrier.sync and barrier.arrive (number, and optionally a count); barrier.red.popc
//   bar.warp.sync; shfl.sync.idx.b32 with 31 as its clamp and one result; vote.sync.ballot;
//   match.any.sync; redux.sync; activemask
// Counters, only for a device that says that it keeps them
//   tally tally.warp tally.distinct
// Control
//   bra brx.idx ret exit trap; a direct call whose arguments and results are registers or
//   immediates, of a function that the module does not define
// Special registers
//   %tid %ntid %ctaid %nctaid %laneid %warpid %smid %nsmid %gridid %clock64 %globaltimer
//   %dynamic_smem_size %total_smem_size
#pragma once

#include "ocelot/ir/function.h"

namespace ocelot::ir {

// Looks at the opcode, types, modifiers and numbers of operands, and at the clamp of a shuffle.
bool hasCoreForm(const Instruction& instruction);

// Also holds the guard and the operands to the rules above.
bool isCore(const Function& function, const Instruction& instruction);

}  // namespace ocelot::ir
