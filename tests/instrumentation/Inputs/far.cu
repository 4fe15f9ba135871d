__device__ __noinline__ int far(int value) {
  __shared__ int passed[64];
  passed[threadIdx.x] = value;
  __syncthreads();
  return passed[63 - threadIdx.x];
}
