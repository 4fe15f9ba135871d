// Two servers are two GPUs, beside a local one.
// RUN: nvcc -arch=sm_80 "%s" -o "%t"
// RUN: %{served} --devices llvm,emulated ocelot run --device remote,llvm --instrument barrier-count --kernel scale "%t" 2>&1 | FileCheck "%s"
// RUN: %{served} --devices llvm,llvm ocelot run --device remote,llvm "%t" 2>&1 | FileCheck "%s" --check-prefix=PLAIN
// PLAIN: on 0: 3
// PLAIN: kernel 'stray(int*)' failed
// CHECK: on 0: 3
// CHECK: on 1: 9
// CHECK: on 2: 27
// CHECK: kernel 'stray(int*)' failed
// CHECK-COUNT-3: 1 32768 scale
#include <vector>

#include "../cuda/Inputs/check.h"

constexpr int kCount = 1 << 20;

__global__ void scale(int* values, int device) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] *= 3;
  __syncthreads();
  if (i == 1) printf("on %d: %d\n", device, values[i]);
}
__global__ void mark(int* far) { far[kCount] = 7; }
__global__ void stray(int* values) { values[1L << 36] = 1; }

int main() {
  int devices = 0;
  OK(cudaGetDeviceCount(&devices));
  EXPECT_EQ(devices, 3);
  std::vector<int> host(kCount);
  for (int i = 0; i < kCount; ++i) host[i] = i;
  int* previous = host.data();
  cudaEvent_t done = nullptr;
  for (int device = 0; device < devices; ++device) {
    int* values = nullptr;
    cudaStream_t stream;
    OK(cudaSetDevice(device));
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMallocAsync(&values, kCount * sizeof(int), stream));
    if (done != nullptr) OK(cudaStreamWaitEvent(stream, done));
    OK(cudaMemcpyAsync(values, previous, kCount * sizeof(int), cudaMemcpyDefault, stream));
    scale<<<kCount / 256, 256, 0, stream>>>(values, device);
    OK(cudaEventCreate(&done));
    OK(cudaEventRecord(done, stream));
    previous = values;
  }
  OK(cudaEventSynchronize(done));
  OK(cudaMemcpy(host.data(), previous, kCount * sizeof(int), cudaMemcpyDefault));
  for (int i = 0; i < kCount; ++i) EXPECT_EQ(host[i], 27 * i);
  int isPeer = 1;
  OK(cudaDeviceCanAccessPeer(&isPeer, 0, 1));
  EXPECT_EQ(isPeer, 0);

  // Memory that another device allocated for the host, by a pointer outside it.
  int* pinned = nullptr;
  OK(cudaMallocHost(&pinned, sizeof(int)));
  OK(cudaSetDevice(0));
  mark<<<1, 1>>>(pinned - kCount);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(*pinned, 7);
  OK(cudaFreeHost(pinned));

  // The fault is the first kernel's, and the other devices go on.
  int* cell = nullptr;
  OK(cudaMalloc(&cell, sizeof(int)));
  stray<<<1, 1>>>(cell);
  for (int i = 0; i < 100; ++i) mark<<<1, 1>>>(cell - kCount);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  OK(cudaMalloc(&cell, sizeof(int)));
  mark<<<1, 1>>>(cell - kCount);
  OK(cudaMemcpy(host.data(), cell, sizeof(int), cudaMemcpyDefault));
  EXPECT_EQ(host[0], 7);
}
