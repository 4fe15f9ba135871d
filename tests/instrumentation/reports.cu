// RUN: rm -rf "%t.d" && mkdir "%t.d" && cd "%t.d" && nvcc -arch=compute_80 -lineinfo "%s" -o app
// RUN: ocelot run --instrument instruction-count,memory-efficiency,kernel-time,clock-cycles \
// RUN:   --report r.json --report r.html --timeline t.json ./app 2>&1 | FileCheck "%s"
// RUN: python3 "%S/Inputs/check_reports.py"
// CHECK: PASS
// CHECK: ocelot: instruction-count
// CHECK-NEXT: launches thread_instructions warp_instructions kernel
// CHECK-DAG: {{^ +3 +[0-9]+ +[0-9]+}} void scale<float>(float*, float, int)
// CHECK-DAG: {{^ +1 +[0-9]+ +[0-9]+}} greet()
// CHECK: ocelot: clock-cycles
// CHECK: ocelot: instruction-count
// CHECK-NEXT: launches
// CHECK-NEXT: late()

// Calls and the rounding of products stay as they were, on every device.
// RUN: %{everywhere} --instrument instruction-count,memory-efficiency,branch-divergence ./app early

// Processes share a report, and one that dies loses nothing.
// RUN: not ocelot run --kernel 'sc*<f' --launches 0,2- --report r.json sh -c 'cd / && "$0" && "$0" die' "%t.d/app"
// RUN: python3 -c "import json; print([x['number'] for x in json.load(open('r.json'))['launches']])" \
// RUN:   | FileCheck "%s" --check-prefix=SHARED
// SHARED: [0, 2, 0, 2]

// RUN: not ocelot run --report missing/r.json ./app 2>&1 | FileCheck "%s" --check-prefix=MISSING
// MISSING: missing/r.json: cannot write the report: No such file
// RUN: ocelot run --instrument kernel-time --kernel nosuch ./app 2>&1 | FileCheck "%s" --check-prefix=NONE
// NONE: warning: no kernel whose name contains 'nosuch' was launched
#include <cstring>
#include <vector>

#include "../cuda/Inputs/check.h"

template <class T>
__global__ void scale(T* values, T factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] *= factor;  // </td><script>document.title = "injected"</script>
}

__device__ float residue;

__global__ void greet() {
  float a = 1 + 0x1p-12f + threadIdx.x, product, sum;
  asm volatile("mul.f32 %0, %2, %2; sub.f32 %1, %0, 0f3F801000;"
               : "=&f"(product), "=f"(sum)
               : "f"(a));
  residue = sum;
  printf("hello %d\n", threadIdx.x);
}

__global__ void late() {}

bool launchesLate = false;
struct AtExit {
  ~AtExit() {
    if (!launchesLate) return;
    late<<<1, 1>>>();
    cudaDeviceSynchronize();
  }
} atExit;

int main(int argc, char** argv) {
  launchesLate = argc == 1;
  std::vector<float> host(1000, 1);
  float* values;
  OK(cudaMalloc(&values, 4000));
  OK(cudaMemcpy(values, host.data(), 4000, cudaMemcpyHostToDevice));
  scale<<<4, 256>>>(values, 2.0f, 1000);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  scale<<<4, 256, 0, stream>>>(values, 3.0f, 1000);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&replay, graph));
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(replay, stream));
  greet<<<1, 1>>>();
  OK(cudaMemcpy(host.data(), values, 4000, cudaMemcpyDeviceToHost));
  EXPECT_EQ(host[999], 18);
  OK(cudaMemcpyFromSymbol(host.data(), residue, sizeof residue));
  EXPECT(host[0] == 0x1p-24f);
  if (argc > 1 && std::strcmp(argv[1], "die") == 0) std::_Exit(3);
  std::puts("PASS");
}
