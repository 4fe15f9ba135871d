// RUN: nvcc -arch=sm_80 -lineinfo "%s" -o "%t"
// RUN: ocelot check --kernel add "%t" 64 2>&1 | FileCheck "%s" --check-prefix=CLEAN
// RUN: not ocelot check --kernel add "%t" 128 2>&1 | FileCheck "%s" --implicit-check-not=race
// RUN: ocelot check --kernel absent "%t" 128 2>&1 | FileCheck "%s" --check-prefix=ABSENT
// CLEAN: no findings
// CHECK: uninitialized
// CHECK: 1 finding
// ABSENT: warning: none of the chosen kernels was launched
#include "../cuda/Inputs/check.h"

// Its race goes unseen, and it writes the first 64 values.
__global__ void produce(int* values, int* last) {
  values[threadIdx.x] = 1;
  *last = threadIdx.x;
}
__global__ void add(const int* values, int* sums) { sums[threadIdx.x] = values[threadIdx.x] + 1; }

int main(int, char** argv) {
  int *values, *sums;
  OK(cudaMalloc(&values, 128 * sizeof(int)));
  OK(cudaMalloc(&sums, 128 * sizeof(int)));
  produce<<<1, 64>>>(values, sums);
  add<<<1, std::atoi(argv[1])>>>(values, sums);
  int sum = 0;
  OK(cudaMemcpy(&sum, sums + 63, sizeof sum, cudaMemcpyDefault));
  EXPECT_EQ(sum, 2);
  OK(cudaFree(values));
  OK(cudaFree(sums));
}
