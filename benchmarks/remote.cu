// What a remote device costs for queued launches and large copies, beside a raw TCP stream on
// loopback. benchmarks/remote.py runs it.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <thread>
#include <vector>

#include "timing.h"

__global__ void increment(int* counter) { ++*counter; }

constexpr size_t kBytes = 256 << 20;

double rawMilliseconds(const std::vector<char>& from, std::vector<char>& to) {
  sockaddr_in place{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  auto* address = reinterpret_cast<sockaddr*>(&place);
  socklen_t length = sizeof place;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int sender = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, address, length) || listen(listener, 1) ||
      getsockname(listener, address, &length) || connect(sender, address, length))
    std::exit(1);
  const int receiver = accept(listener, nullptr, nullptr);
  return bestTime(7, [&] {
    std::thread sending([&] { send(sender, from.data(), kBytes, 0); });
    recv(receiver, to.data(), kBytes, MSG_WAITALL);
    sending.join();
  });
}

int main() {
  std::vector<char> host(kBytes, 1), other(kBytes, 2);
  int* buffer;
  cudaMalloc(&buffer, kBytes);
  const auto launches = [&](int count) {
    return bestTime(20, [&] {
      for (int i = 0; i < count; ++i) increment<<<1, 1>>>(buffer);
      cudaDeviceSynchronize();
    });
  };
  const auto copies = [&](void* to, const void* from) {
    return bestTime(7, [&] { cudaMemcpy(to, from, kBytes, cudaMemcpyDefault); });
  };
  std::printf("one_launch_ms %f\nthousand_launches_ms %f\n", launches(1), launches(1000));
  std::printf("raw_GBps %f\n", kBytes / rawMilliseconds(host, other) / 1e6);
  std::printf("upload_GBps %f\n", kBytes / copies(buffer, host.data()) / 1e6);
  other.back() = 2;
  std::printf("download_GBps %f\n", kBytes / copies(other.data(), buffer) / 1e6);
  return cudaGetLastError() == cudaSuccess && other == host ? 0 : 1;
}
