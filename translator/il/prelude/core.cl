#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifndef MULTIPROCESSORS
#define MULTIPROCESSORS 1
#endif
#define XYZ(get) (uint3)((uint)get(0), (uint)get(1), (uint)get(2))
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The value at an address plus an offset. A 32-bit address may lie just below 0.
#define GLOBAL(T, address, offset) (*(global T*)(memory + (long)((address) - origin + (offset))))
#define SHARED(T, address, offset) \
  (*(local T*)((local uchar*)shared + ((long)(int)(address) + (offset))))
#define LOCAL(T, address, offset) (*(T*)((uchar*)frame + ((long)(int)(address) + (offset))))
#define likely(condition) __builtin_expect(condition, 1)
#define ROW(first) (&first)[get_local_id(0)]

// Intel's compiler for CPUs masks each call of a built-in function, and does not simplify it.
// And it would often judge a kernel not worth vectorizing, for its rare paths.
#if defined(cl_intel_vec_len_hint) && defined(VECTOR_LANES)
#define fma_float __builtin_fmaf
#define fma_double __builtin_fma
#define sqrt_double __builtin_sqrt
// It also takes it that an index does not wrap within a vector, unless a 0 hides its stride.
// And it gets the minimum or maximum of a complement wrong, such as that of n - 1 - i.
#define opaque(index) ((index) ^ dynamic_smem_size >> 31)
// It may crash on the whole of a kernel that runs in rounds.
#define NOT_INLINED __attribute__((noinline))
#define VECTORIZED __attribute__((intel_vec_len_hint(VECTOR_LANES)))
#else
#define fma_float fma
#define fma_double fma
#define sqrt_double sqrt
#define opaque(index) (index)
#define NOT_INLINED
#define VECTORIZED
#endif
// Its vectorizer gets a kernel that runs in rounds wrong. A standard hint turns that off.
#define NOT_VECTORIZED __attribute__((vec_type_hint(uint4)))
