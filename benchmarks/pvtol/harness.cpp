#include "harness.h"

#include <omp.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

namespace {

std::vector<std::string> wanted;

}  // namespace

std::string named(const char* work, std::initializer_list<std::size_t> sizes) {
  std::string name = work;
  for (char separator = ' '; const std::size_t size : sizes)
    (name += std::exchange(separator, 'x')) += std::to_string(size);
  return name;
}

bool isWanted(const std::string& name) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](const std::string& part) {
           return name.find(part) != std::string::npos;
         });
}

double secondsOf(const Work& work, const Work& prepare) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  std::this_thread::sleep_for(50ms);  // Until the other side's threads have stopped spinning.
  std::vector<double> times;
  auto end = Clock::time_point::max();
  while (times.size() < 3 || Clock::now() < end) {
    prepare();
    pvtol::synchronize();
    const auto start = Clock::now();
    work();
    pvtol::synchronize();
    if (end == Clock::time_point::max())
      end = Clock::now() + 500ms;
    else
      times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  return std::ranges::min(times);
}

double secondsOfTeam(const Work& work) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
#pragma omp parallel
  {
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(cores[omp_get_thread_num() % cores.size()], &own);
    sched_setaffinity(0, sizeof own, &own);
  }
  const double seconds = secondsOf(work);
  sched_setaffinity(0, sizeof allowed, &allowed);
  return seconds;
}

void report(const std::string& name, double amount, const char* unit, double seconds,
            const char* peer, double peerSeconds, bool resultsAgree) {
  std::printf("%-34s %10.4f ms %7.1f %-8s %-14s %10.4f ms %7.1f  %6.2fx\n", name.c_str(),
              seconds * 1e3, amount / seconds, unit, peer, peerSeconds * 1e3, amount / peerSeconds,
              peerSeconds / seconds);
  std::fflush(stdout);
  if (resultsAgree) return;
  std::fprintf(stderr, "The results of '%s' differ.\n", name.c_str());
  std::exit(EXIT_FAILURE);
}

void* allocateHuge(std::size_t bytes) {
  constexpr std::size_t kPage = 2 << 20;
  bytes = (bytes / kPage + 1) * kPage;
  void* memory = std::aligned_alloc(kPage, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

int main(int count, char** arguments) {
  wanted.assign(arguments + 1, arguments + count);
  timeStreams();
  timeKernels();
}
