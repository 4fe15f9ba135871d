// A tool changes nothing about which products are fused.
// RUN: nvcc -arch=sm_80 -G "%s" -o "%t"
// RUN: ocelot run "%t" > "%t.plain"
// RUN: ocelot run --instrument instruction-count,branch-divergence "%t" | diff "%t.plain" -
#include <cstdio>

__device__ float clamped(float x) {
  if (x > 5) x = 1;
  return x;
}

__global__ void sums(float a, float c) { printf("%a %a\n", a * a + c, a * a + clamped(c)); }

int main() {
  sums<<<1, 1>>>(1 + 1. / 4096, -(1 + 1. / 2048));
  return cudaDeviceSynchronize();
}
