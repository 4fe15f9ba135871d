// RUN: rm -rf "%t.d" && mkdir "%t.d" && cd "%t.d" && nvcc -arch=sm_80 -lineinfo "%s" -o app
// RUN: ocelot run --record saved ./app
// RUN: ls saved | FileCheck "%s" --check-prefix=FILES
// FILES: check0.trace
// FILES-NEXT: check1.trace
// FILES-NEXT: check2.trace
// FILES-NEXT: check3.trace

// RUN: ocelot replay saved/check1.trace | FileCheck "%s" --check-prefix=SAME
// RUN: ocelot replay --device emulated saved/check1.trace | FileCheck "%s" --check-prefix=SAME
// RUN: %{served} ocelot replay --device remote saved/check1.trace | FileCheck "%s" --check-prefix=SAME
// RUN: env OCELOT_OPENCL_SHARES_MEMORY=false ocelot replay --device opencl:0 saved/check1.trace | FileCheck "%s" --check-prefix=SAME
// RUN: %{nvidia} ocelot replay saved/check1.trace | FileCheck "%s" --check-prefix=SAME
// SAME: 'walk(Node*, int*)' leaves memory as it did on llvm

// RUN: ocelot replay saved/check4.trace
// RUN: not ocelot replay saved/check2.trace | FileCheck "%s" --check-prefix=OTHER
// OTHER: leaves other memory than it did
// OTHER-NEXT: of the 8 bytes at {{.*}} differ. The word at offset 0, in 'stamp', was

// RUN: not ocelot check ocelot replay saved/check3.trace 2>&1 | FileCheck "%s" --check-prefix=CHECKED
// CHECKED: out-of-bounds
// RUN: printf 'break walk\ncontinue\ndelete 1\ncontinue\n' | ocelot debug ocelot replay saved/check1.trace 2>&1 | FileCheck "%s" --check-prefix=DEBUGGED
// DEBUGGED: replay.cu
// DEBUGGED: leaves memory as it did

// A second run overwrites nothing, and may choose.
// RUN: %{served} ocelot run --device remote --record saved --kernel walk --launches 1 ./app
// RUN: ocelot replay saved/check1-1.trace | FileCheck "%s" --check-prefix=SECOND
// SECOND: on llvm, 'walk(Node*, int*)' leaves memory as it did on remote

// Each version of the format stays readable.
// RUN: base64 --decode "%S/Inputs/version1.base64" > old && ocelot replay old | FileCheck "%s" --check-prefix=SAME
#include "../cuda/Inputs/check.h"

struct Node {
  Node* next;
  int value;
};

__constant__ int factor = 3;
__device__ int calls;
__device__ long long stamp;

__global__ void walk(Node* node, int* total) {
  for (; node != nullptr; node = node->next) *total += factor * node->value++;
  ++calls;
}
__device__ void* block;
__global__ void allocate() { block = malloc(8); }
__global__ void note() { stamp = clock64(); }
__global__ void overrun(int* total) { total[threadIdx.x] = 0; }

int main() {
  Node* head = nullptr;
  for (int i = 0; i < 3; ++i) {
    const Node node{head, i};
    OK(cudaMalloc(&head, sizeof node));
    OK(cudaMemcpy(head, &node, sizeof node, cudaMemcpyDefault));
  }
  int* total = nullptr;
  OK(cudaMallocManaged(&total, sizeof(int)));
  *total = 0;
  walk<<<1, 1>>>(head, total);
  walk<<<1, 1>>>(head, total);
  note<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(*total, 27);
  overrun<<<1, 2>>>(total);
  allocate<<<1, 1>>>();
}
