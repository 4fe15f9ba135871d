// The built-ins of a specification that follow from its queries (language.h). Each is a macro with
// arguments, so that a variable may have its name.

#define __lynx_special(name) ((unsigned long)__nvvm_read_ptx_sreg_##name())
#define threadIndexX() __lynx_special(tid_x)
#define threadIndexY() __lynx_special(tid_y)
#define threadIndexZ() __lynx_special(tid_z)
#define blockIndexX() __lynx_special(ctaid_x)
#define blockIndexY() __lynx_special(ctaid_y)
#define blockIndexZ() __lynx_special(ctaid_z)
#define blockDimX() __lynx_special(ntid_x)
#define blockDimY() __lynx_special(ntid_y)
#define blockDimZ() __lynx_special(ntid_z)
#define gridDimX() __lynx_special(nctaid_x)
#define gridDimY() __lynx_special(nctaid_y)
#define gridDimZ() __lynx_special(nctaid_z)
#define laneId() __lynx_special(laneid)
#define smId() __lynx_special(smid)
#define clockCounter() __lynx_special(clock64)
#define gridId() __lynx_gridId()

static inline unsigned long __lynx_gridId(void) {
  unsigned long id;
  __asm__("mov.u64 %0, %%gridid;" : "=l"(id));
  return id;
}

#define blockDim() (blockDimX() * blockDimY() * blockDimZ())
#define gridDim() (gridDimX() * gridDimY() * gridDimZ())
#define blockThreadId() \
  (threadIndexX() + blockDimX() * (threadIndexY() + blockDimY() * threadIndexZ()))
#define blockId() (blockIndexX() + gridDimX() * (blockIndexY() + gridDimY() * blockIndexZ()))
#define globalThreadId() (blockId() * blockDim() + blockThreadId())
#define warpId() (blockId() * ((blockDim() + 31) / 32) + blockThreadId() / 32)
#define warpCount() (gridDim() * ((blockDim() + 31) / 32))

// Threads may come to it from different places, so it is not the aligned form.
#define syncThreads() __nvvm_barrier_sync(0)

#define lanesBelow() __lynx_special(lanemask_lt)
#define popcount(bits) ((unsigned long)__builtin_popcountl(bits))
#define activeThreadCount() popcount(activeMask())
#define leastActiveThreadInWarp() ((unsigned long)((activeMask() & lanesBelow()) == 0))
#define computeBaseAddress() (accessAddress() & ~63ul)

// Unlike activeMask, these concern the lanes that make the call.
#define ballot(condition) \
  ((unsigned long)__nvvm_vote_ballot_sync(__nvvm_activemask(), (condition) != 0))
#define lanesWith(value) ((unsigned long)__nvvm_match_any_sync_i64(__nvvm_activemask(), (value)))

#define count(counter, amount) count__##counter(amount)
#define countWarp(counter, amount) countWarp__##counter(amount)
#define countDistinct(counter, value) countDistinct__##counter(value)

// Each buffer has one more element, which takes what a stray index would have hit. Lanes pass
// values to each other through sharedMem, so it is volatile.
__attribute__((address_space(3))) unsigned long __lynx_sharedMem[__lynx_sharedMemSize + 1];
#define sharedMem ((volatile unsigned long*)__lynx_sharedMem)
#define globalMem ((unsigned long*)globalMemAddress())
#define __lynx_in_sharedMem(index) __lynx_within(index, __lynx_sharedMemSize)
#define __lynx_in_globalMem(index) __lynx_within(index, globalMemSize())

static inline unsigned long __lynx_within(unsigned long index, unsigned long size) {
  count(stray_indices, index >= size);
  return index < size ? index : size;
}

#define atomicAdd(buffer, index, amount) \
  ((void)__nvvm_atom_add_gen_l((long*)&buffer[__lynx_in_##buffer(index)], (amount)))
#define atomicIncrement(buffer, index) \
  ((void)__nvvm_atom_add_gen_l((long*)&buffer[__lynx_in_##buffer(index)], 1))

#define uniqueElementCount(buffer, overHalfWarp) \
  __lynx_unique(&buffer[__lynx_slice(__lynx_in_##buffer)], (overHalfWarp) ? 16 : 32)
// The warp's first element, checked by way of its last.
#define __lynx_slice(within) \
  __lynx_firstOf(within((blockThreadId() & ~31ul) + __lynx_lastLane()), __lynx_lastLane())
#define __lynx_lastLane() (63ul - __builtin_clzl(activeMask()))

static inline unsigned long __lynx_firstOf(unsigned long last, unsigned long lane) {
  return last < lane ? 0 : last - lane;
}

static inline unsigned long __lynx_unique(const volatile unsigned long* slice, unsigned group) {
  unsigned long values[32];
  unsigned long unique = 0;
#pragma nounroll
  for (unsigned lane = 0; lane < 32; ++lane) {
    const unsigned long isActive = activeMask() >> lane & 1;
    values[lane] = slice[isActive * lane];
    unsigned long isNew = isActive;
#pragma nounroll
    for (unsigned other = lane & -group; other < lane; ++other)
      isNew &= ~(activeMask() >> other) | (values[other] != values[lane]);
    unique += isNew & 1;
  }
  return unique;
}
