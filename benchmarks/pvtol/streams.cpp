// Elementwise work, reductions and the stream building blocks.
#include <algorithm>
#include <numeric>

#include "harness.h"

using namespace pvtol;

namespace {

void timeFused(std::size_t n) {
  if (!isWanted(named("fused", {n})) && !isWanted(named("sumval", {n}))) return;
  Vector<float> a(n), b(n), c(n), d(n);
  Host<float> ha(n), hb = randomize(b), hc = randomize(c), hd = randomize(d);
  double ours = secondsOf([&] { a = b * c + 2.0F * d; });
  double peer = secondsOfTeam([&] {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < n; ++i) ha[i] = hb[i] * hc[i] + 2.0F * hd[i];
  });
  report(named("fused", {n}), 16e-9 * n, "GB/s", ours, "OpenMP", peer, agrees(a, ha));

  float total = 0;
  float sum = 0;
  ours = secondsOf([&] { total = sumval(a * a); });
  peer = secondsOfTeam([&] {
    sum = 0;
    constexpr std::size_t kLanes = 64;
#pragma omp parallel reduction(+ : sum)
    {
      float sums[kLanes] = {};  // Several times as fast as GCC's `simd reduction`.
#pragma omp for
      for (std::size_t i = 0; i < n / kLanes * kLanes; i += kLanes)
        for (std::size_t k = 0; k < kLanes; ++k) sums[k] += ha[i + k] * ha[i + k];
      sum = std::accumulate(sums, sums + kLanes, 0.0F);
    }
    for (std::size_t i = n / kLanes * kLanes; i < n; ++i) sum += ha[i] * ha[i];
  });
  report(named("sumval", {n}), 4e-9 * n, "GB/s", ours, "OpenMP", peer,
         std::abs(total / sum - 1) < 1e-2);
}

// The times are of a thousand, so their milliseconds are microseconds each.
void timeSmallEquation(std::size_t n) {
  if (!isWanted(named("1000 equations", {n}))) return;
  Vector<float> a(n), b(n, 2), c(n, 3), d(n, 4);
  const Equation step(a, b * c + d);
  const auto thousand = [](const Work& work) {
    return secondsOf([&] {
      for (int i = 0; i < 1000; ++i) {
        work();
        synchronize();
      }
    });
  };
  const double planned = thousand(step);
  const double unplanned = thousand([&] { a = b * c + d; });
  report(named("1000 equations", {n}), 16e-6 * n, "GB/s", planned, "statements", unplanned,
         a.get(0) == 10);
}

void timeCornerTurn(std::size_t n) {
  if (!isWanted(named("corner turn", {n}))) return;
  Matrix<cf> from(n, n), to(n, n);
  const Host<cf> in = randomize(from);
  Host<cf> out(n * n);
  const double ours = secondsOf([&] { to = from.transpose(); });
  const double peer = secondsOfTeam([&] {
#pragma omp parallel for
    for (std::size_t top = 0; top < n; top += 16)
      for (std::size_t j = 0; j < n; ++j)
        for (std::size_t i = top; i < std::min(top + 16, n); ++i) out[j * n + i] = in[i * n + j];
  });
  report(named("corner turn", {n}), 16e-9 * n * n, "GB/s", ours, "OpenMP, tiled", peer,
         agrees(to, out));
}

void timeScan(std::size_t n) {
  if (!isWanted(named("scan", {n}))) return;
  Vector<unsigned> in(n), out(n);
  const Host<unsigned> values = randomize(in);
  Host<unsigned> sums(n);
  const double ours = secondsOf([&] { out = scan(in); });
  const double peer =
      secondsOf([&] { std::exclusive_scan(values.begin(), values.end(), sums.begin(), 0U); });
  report(named("scan", {n}), 8e-9 * n, "GB/s", ours, "std", peer, agrees(out, sums));
  const double copying = secondsOfTeam([&] {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < n; ++i) sums[i] = values[i] + 1;
  });
  report(named("scan", {n}), 8e-9 * n, "GB/s", ours, "OpenMP copy", copying, true);
}

void timeCompact(std::size_t n) {
  if (!isWanted(named("compact", {n}))) return;
  Vector<float> in(n), out(n);
  const Host<float> values = randomize(in);
  Host<float> kept(n);
  const double ours = secondsOf([&] { compact(in, in > 0.0F, out); });
  const double peer =
      secondsOf([&] { std::ranges::copy_if(values, kept.begin(), [](float x) { return x > 0; }); });
  report(named("compact", {n}), 6e-9 * n, "GB/s", ours, "std", peer, agrees(out, kept));
}

void timeSort(std::size_t n) {
  if (!isWanted(named("sort", {n}))) return;
  Vector<unsigned> keys(n), values(n);
  const Host<unsigned> unsorted = randomize(keys);
  const double ours = secondsOf([&] { sort(keys, values); },
                                [&] {
                                  keys.copy_from(unsorted);
                                  values = indices(values);
                                });
  Host<std::pair<unsigned, unsigned>> pairs(n);
  const double peer = secondsOf(
      [&] {
        std::sort(pairs.begin(), pairs.end(), [](auto a, auto b) { return a.first < b.first; });
      },
      [&] {
        for (unsigned i = 0; i < n; ++i) pairs[i] = {unsorted[i], i};
      });
  const std::vector<unsigned> order = values.to_vector();
  const bool agree = std::ranges::equal(
      order, pairs, [&](unsigned i, auto pair) { return unsorted[i] == pair.first; });
  report(named("sort", {n}), 1e-6 * n, "M/s", ours, "std::sort", peer, agree);
}

}  // namespace

void timeStreams() {
  for (const std::size_t n : {1 << 24, 3'000'001}) {
    timeFused(n);
    timeScan(n);
    timeCompact(n);
    timeSort(n);
  }
  for (const std::size_t n : {256, 1024, 4096}) timeSmallEquation(n);
  for (const std::size_t n : {2048, 1500}) timeCornerTurn(n);
}
