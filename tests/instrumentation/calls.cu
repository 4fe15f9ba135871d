// Callees of every kind count alike on all devices, and ptxas takes what a GPU would be given.
// RUN: nvcc -arch=sm_80 -rdc=true "%s" "%S/Inputs/far.cu" -o "%t"
// RUN: %{everywhere} --instrument instruction-count,bank-conflicts,"%S/Inputs/calls.c" "%t" | FileCheck "%s"
// RUN: env OCELOT_DUMP=twins %{nvidia} --kernel visit --launches 9 --instrument \
// RUN:   branch-divergence,memory-efficiency,bank-conflicts,clock-cycles,"%S/Inputs/calls.c" "%t" 2> "%t.err"
// RUN: grep -q 'warning: there was no launch 9' "%t.err" && grep -v '^ocelot:' "%t.err" > "%t.ptx"
// RUN: grep -q 'entry.*__lynx' "%t.ptx" && ptxas -arch=sm_80 "%t.ptx" -o "%t.cubin"

// Each of 64 threads calls a pointer, `far`, and `depth` 1 + t % 4 times. One calls printf.
// CHECK: visit(int*) calls {calls: 289, at_exit: 289,
#include "../cuda/Inputs/check.h"

__device__ int far(int value);

__device__ __noinline__ int depth(int left) { return left == 0 ? 1 : depth(left - 1) * 3 % 11; }
__device__ __noinline__ int twice(int value) { return 2 * value; }
__device__ __noinline__ int thrice(int value) { return 3 * value; }
__device__ int (*ways[])(int) = {twice, thrice};

__global__ void visit(int* out) {
  const int t = threadIdx.x;
  out[t] = far(ways[t % 2](depth(t % 4)));
  if (t == 0) printf("visited\n");
}

int main() {
  int* out;
  OK(cudaMallocManaged(&out, 64 * sizeof(int)));
  visit<<<1, 64>>>(out);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(out[0], 15);
  EXPECT_EQ(out[63], 2);
}
