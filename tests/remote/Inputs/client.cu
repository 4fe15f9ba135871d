// Does what its argument says, for tests/remote/failures.test.
#include <unistd.h>

#include <string>
#include <vector>

#include "../../cuda/Inputs/check.h"

__global__ void count(int* cells, int step) { cells[threadIdx.x] += step; }
__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

int main(int, char** argv) {
  const std::string deed = argv[1];
  int* cells = nullptr;
  if (cudaMalloc(&cells, 1 << 20) != cudaSuccess) return 3;
  OK(cudaMemset(cells, 0, 1 << 20));
  for (int i = 0; i < 100; ++i) count<<<1, 32>>>(cells, getpid());
  int total = 0;
  OK(cudaMemcpy(&total, cells + 31, sizeof total, cudaMemcpyDefault));
  EXPECT_EQ(total, 100 * getpid());
  if (deed == "greedy") {
    void* more = nullptr;
    FAILS(cudaMalloc(&more, 64 << 20), cudaErrorMemoryAllocation);
    OK(cudaMalloc(&more, 32 << 20));
    FAILS(cudaMallocHost(&more, 32 << 20), cudaErrorMemoryAllocation);
  }
  if (deed == "endless") spin<<<1, 1>>>(cells + 100);
  if (deed == "flag") {
    OK(cudaMallocHost(&cells, sizeof(int)));
    *cells = 0;
    spin<<<1, 1>>>(cells);
  }
  if (deed == "streams") {
    cudaStream_t other;
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    spin<<<1, 1>>>(cells + 100);
    usleep(1000000);
    OK(cudaMemsetAsync(cells + 100, 1, sizeof(int), other));
  }
  std::puts("ready");
  std::fflush(stdout);
  if (deed == "idle" && std::getchar() != 0) count<<<1, 32>>>(cells, 1);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
