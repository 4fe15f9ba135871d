// RUN: nvcc -arch=compute_80 -lineinfo -ptx "%s" -o "%t.ptx"
// RUN: ocelot analyze "%t.ptx" | FileCheck "%s" --implicit-check-not=error: --implicit-check-not=warning:
// RUN: ocelot analyze --kernel mirror --block 32 "%t.ptx" | FileCheck "%s" --check-prefix=SMALL
// RUN: ocelot analyze --kernel turn --block 16,16 "%t.ptx" | FileCheck "%s" --check-prefix=SQUARE
#define KERNEL extern "C" __global__ void
#define T threadIdx.x

// SMALL-NOT: race
// CHECK-LABEL: {{^}}mirror
KERNEL mirror(int* data) {
  __shared__ int tile[96];
  // CHECK: error: definite race in shared memory, with blocks of 96 threads, on byte 0 of 'mirror::tile'
  // CHECK-NEXT: hazards.cu:[[@LINE+2]]: thread 0 writes
  // CHECK-NEXT: hazards.cu:[[@LINE+2]]: thread 95 reads
  tile[T] = data[T];
  data[T] = tile[95 - T];
}

// Any block of two threads has it, and what may be skipped in between does not matter.
// CHECK-LABEL: {{^}}anySize
// CHECK: error: definite race
KERNEL anySize(int* data, int n) {
  extern __shared__ int row[];
  row[T] = data[T];
  if (T < n) data[T + n] = 0;
  data[T] = row[blockDim.x - 1 - T];
}

// The array is made for 32 threads, which keep apart.
// CHECK-LABEL: {{^}}halves
KERNEL halves(int* data) {
  __shared__ int tile[64];
  tile[T] = data[T];
  tile[T + 32] = data[T + 32];
  __syncwarp();
  data[T] = tile[63 - T] + tile[31 - T];
}

// The second trip overwrites what the first still reads, if there is a second.
// CHECK-LABEL: {{^}}tiles
// CHECK: warning: possible race
KERNEL tiles(int* data, int n) {
  __shared__ int tile[128];
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    tile[T] = data[i * 128 + T];
    __syncthreads();
    sum += tile[127 - T];
  }
  data[T] = sum;
}

// CHECK-LABEL: {{^}}turn
// CHECK: warning: possible race
// SQUARE: error: definite race in shared memory, with blocks of 16x16x1
KERNEL turn(int* data) {
  __shared__ int tile[16][17];
  tile[threadIdx.y][T] = data[threadIdx.y * 16 + T];
  data[threadIdx.y * 16 + T] = tile[T][threadIdx.y];
}

// CHECK-LABEL: {{^}}benign
// CHECK: uniform values: {{[1-9][0-9]*}} of
// CHECK: from the entry, accesses may run concurrently at: hazards.cu:[[@LINE+5]], hazards.cu:[[@LINE+6]]
// CHECK: note: this barrier orders nothing
KERNEL benign(int* data, int n) {
  __shared__ volatile int same;
  __shared__ int total;
  same = n;
  if (T == 0) total = same;
  __syncthreads();
  __syncthreads();
  atomicAdd(&total, T);
  __syncthreads();
  data[T] = total;
}

// CHECK-LABEL: {{^}}skipping
KERNEL skipping(int* data) {
  // CHECK: threads may part at: hazards.cu:[[@LINE+1]]
  if (data[T] != 0) __syncthreads();
  // CHECK: warning: not all threads may reach this barrier
  data[T + 1] = 0;
  __syncthreads();
}

// CHECK-LABEL: {{^}}leaving
// CHECK: note: not all threads may reach this barrier, since some exit first
KERNEL leaving(int* data, int n) {
  if (T >= n) return;
  data[T] = 1;
  __syncthreads();
  data[n] = data[0];
}

// CHECK-LABEL: {{^}}apart
// CHECK: error: definite deadlock, with blocks of 64 threads:
// CHECK-NEXT: warp 0 waits at barrier 1 for 64 threads
// CHECK-NEXT: warp 1 waits at barrier 2 for 64 threads
KERNEL apart() { asm volatile("bar.sync %0, 64;" ::"r"(1 + T / 32)); }

// CHECK-LABEL: {{^}}pairs
KERNEL pairs() { asm volatile("bar.sync %0, 64;" ::"r"(1 + T / 64)); }

// CHECK-LABEL: {{^}}either
// CHECK: generic accesses: 1 of 2 (50%) are resolved to one space
KERNEL either(int* data, int n) {
  __shared__ int tile[1024];
  asm volatile("st.u32 [%0], 1;" ::"l"(&tile[T]));
  asm volatile("st.u32 [%0], 1;" ::"l"(n != 0 ? &tile[T] : &data[T]));
}

// Only a block that is too large for the first member reaches the second.
// CHECK-LABEL: {{^}}members
// CHECK: warning: possible race
KERNEL members(int* data) {
  __shared__ struct {
    int tile[128];
    int factors[256];
  } both;
  if (T < 8) both.factors[T] = data[T];
  __syncthreads();
  both.tile[T] = data[T] * both.factors[1];
  __syncthreads();
  data[T] = both.tile[(T + 1) % 128];
}
