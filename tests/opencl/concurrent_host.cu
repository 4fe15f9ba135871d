// Without shared memory, a kernel and the host cannot work together, and the launch says so.
// RUN: nvcc -arch=compute_80 "%s" -o "%t"
// RUN: env OCELOT_OPENCL_SHARES_MEMORY=false %{opencl} "%t" 2>&1 | FileCheck "%s"
#include "../cuda/Inputs/check.h"

__global__ void fillBackwards(int* end) { end[-1 - int(threadIdx.x)] = 7; }
__global__ void count(int* total, int trips) {
  for (int i = 0; i < trips; ++i) atomicAdd_system(total, 1);
}
__global__ void await(volatile int* flag) {
  if (threadIdx.x == 0)
    while (*flag == 0) continue;
  __syncthreads();
}

int main() {
  int* pinned = nullptr;
  int* neighbour = nullptr;
  OK(cudaMallocHost(&pinned, 1024));
  OK(cudaMalloc(&neighbour, 1024));
  pinned[0] = 0;
  fillBackwards<<<1, 256>>>(pinned + 256);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(pinned[0], 7);

  // CHECK: kernel 'count(int*, int)' failed: the host changed 0x{{.*}} while the kernel did
  count<<<64, 64>>>(pinned, 2000);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady)
    __atomic_fetch_add(pinned, 1, __ATOMIC_RELAXED);
  FAILS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  OK(cudaDeviceReset());

  // CHECK: kernel 'await(int volatile*)' failed: a block waits without end
  OK(cudaMallocHost(&pinned, 4));
  *pinned = 0;
  await<<<1, 256>>>(pinned);
  FAILS(cudaDeviceSynchronize(), cudaErrorLaunchTimeout);
  OK(cudaDeviceReset());

  // CHECK: warning: {{.*}} cannot run a cooperative launch
  int supported = 1;
  OK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  EXPECT_EQ(supported, 0);
  std::puts("PASS");  // CHECK: PASS
}
