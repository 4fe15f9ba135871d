// Whichever way the times fall, the program tries each device and its results stay right.
// RUN: nvcc -arch=sm_80 "%s" -o "%t"
// RUN: %{served} ocelot run --device emulated --balance remote "%t"
#include <cstring>

#include "../cuda/Inputs/check.h"

__global__ void step(unsigned* counts) { ++counts[blockIdx.x * blockDim.x + threadIdx.x]; }

int main() {
  constexpr int kThreads = 1 << 18;
  unsigned* counts = nullptr;
  OK(cudaMalloc(&counts, kThreads * sizeof(unsigned)));
  OK(cudaMemset(counts, 0, kThreads * sizeof(unsigned)));
  unsigned steps = 0;
  for (unsigned remoteSteps = 0; remoteSteps < 10; ++steps) {
    EXPECT(steps < 100000);
    step<<<kThreads / 256, 256>>>(counts);
    OK(cudaDeviceSynchronize());
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    remoteSteps += std::strstr(properties.name, " at ") != nullptr;
  }
  unsigned last = 0;
  OK(cudaMemcpy(&last, counts + kThreads - 1, sizeof last, cudaMemcpyDefault));
  EXPECT_EQ(last, steps);
}
