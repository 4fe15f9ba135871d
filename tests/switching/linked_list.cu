// A structure with pointers of every kind survives each move.
// RUN: nvcc -arch=sm_80 -I "%{build}/include" "%s" "%{build}/lib/libocelot.so" -o "%t"
// RUN: %{served} --devices llvm,emulated ocelot run --device llvm,emulated,remote "%t" tour | FileCheck "%s"
// CHECK: llvm remote:0 emulated remote:1 remote:0 llvm remote:1 emulated llvm
// RUN: env OCELOT_REMOTE=127.0.0.1:1 OCELOT_SECRET_FILE="%t.none" OCELOT_OPENCL_SHARES_MEMORY=false \
// RUN:   ocelot run --device llvm,remote,opencl:0,emulated "%t" refused | FileCheck "%s" --check-prefix=REFUSED
// REFUSED: cannot move to 'remote': cannot use the server
// REFUSED: cannot move to 'opencl:0': that device cannot keep its addresses
// REFUSED: cannot move to device 3, where it has memory already
// REFUSED: there is no device 4
#include <ocelot/api/ocelot.h>

#include <string>

#include "../cuda/Inputs/check.h"

struct Node {
  Node* next;
  int (*weigh)(int);
  int* shared;
  int value;
};

__device__ Node* head;
__constant__ int factor;

__device__ int twice(int value) { return 2 * value; }
__device__ int same(int value) { return value; }

__global__ void push(Node* node, int* shared, cudaTextureObject_t texture, int i) {
  if (node == nullptr) node = static_cast<Node*>(malloc(sizeof(Node)));
  *node = {head, i % 2 == 0 ? twice : same, shared, tex1Dfetch<int>(texture, i % 4)};
  head = node;
}

__global__ void sum(int* total) {
  *total = 0;
  for (const Node* node = head; node != nullptr; node = node->next)
    *total += factor * node->weigh(node->value) + *node->shared;
}

int *managed, *total, pushed, expected;
cudaTextureObject_t texture;
constexpr int kTexels[] = {3, 5, 7, 11};

void growAndCheck() {
  for (int end = pushed + 3; pushed < end; ++pushed) {
    Node* node = nullptr;
    if (pushed % 3 != 0) OK(cudaMalloc(&node, sizeof(Node)));
    push<<<1, 1>>>(node, managed, texture, pushed);
    expected += 10 * (pushed % 2 == 0 ? 2 : 1) * kTexels[pushed % 4] + 1;
  }
  sum<<<1, 1>>>(total);
  int found = 0;
  OK(cudaMemcpy(&found, total, sizeof found, cudaMemcpyDefault));
  EXPECT_EQ(found, expected);
}

int main(int, char** argv) {
  const int ten = 10;
  OK(cudaMemcpyToSymbol(factor, &ten, sizeof ten));
  OK(cudaMallocManaged(&managed, sizeof(int)));
  OK(cudaMalloc(&total, sizeof(int)));
  *managed = 1;
  cudaResourceDesc resource{cudaResourceTypeLinear};
  OK(cudaMalloc(&resource.res.linear.devPtr, sizeof kTexels));
  OK(cudaMemcpy(resource.res.linear.devPtr, kTexels, sizeof kTexels, cudaMemcpyDefault));
  resource.res.linear.desc = cudaCreateChannelDesc<int>();
  resource.res.linear.sizeInBytes = sizeof kTexels;
  const cudaTextureDesc sampling{};
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  if (argv[1] == std::string("tour")) {
    unsigned from = 0;
    for (const unsigned to : {0, 2, 1, 3, 2, 0, 3, 1, 0}) {
      EXPECT(ocelot::contextSwitch(to, from).empty());
      OK(cudaSetDevice(from = to));
      growAndCheck();
      executive::DeviceProperties properties;
      ocelot::getDeviceProperties(properties);
      std::printf("%s ", properties.ISA.c_str());
    }
    return 0;
  }
  void* resident = nullptr;
  OK(cudaSetDevice(3));
  OK(cudaMalloc(&resident, 1));
  OK(cudaSetDevice(0));
  for (const unsigned to : {1, 2, 3, 4}) {
    growAndCheck();
    try {
      ocelot::contextSwitch(to, 0);
    } catch (const ocelot::Error& error) {
      std::puts(error.what());
    }
  }
  growAndCheck();
}
