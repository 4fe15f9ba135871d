// Pulse compression, FIR banks and matrix products.
#include <cblas.h>
#include <fftw3.h>
#include <omp.h>

#include "harness.h"

using namespace pvtol;

namespace {

// On the parts, since GCC does not vectorize std::complex.
void multiply(float* __restrict values, const float* __restrict factors, std::size_t count) {
  for (std::size_t i = 0; i < 2 * count; i += 2) {
    const float re = values[i] * factors[i] - values[i + 1] * factors[i + 1];
    values[i + 1] = values[i] * factors[i + 1] + values[i + 1] * factors[i];
    values[i] = re;
  }
}

void timePulseCompression(std::size_t pulses, std::size_t ranges) {
  const std::string name = named("pulse compression", {pulses, ranges});
  if (!isWanted(name)) return;
  Vector<cf> weights(ranges);
  Matrix<cf> in(pulses, ranges), out(pulses, ranges);
  Host<cf> factors = randomize(weights), data = randomize(in), result(data.size());
  const double ours = secondsOf([&] { out = ifftm(vmmul(weights, fftm(in))); });

  for (cf& factor : factors) factor /= static_cast<float>(ranges);
  const auto raw = [](cf* values) { return reinterpret_cast<fftwf_complex*>(values); };
  std::vector<Host<cf>> rows(omp_get_max_threads(), Host<cf>(ranges));
  const auto plan = [&](int sign) {
    return fftwf_plan_dft_1d(ranges, raw(result.data()), raw(rows[0].data()), sign, FFTW_MEASURE);
  };
  const fftwf_plan forward = plan(FFTW_FORWARD);
  const fftwf_plan backward = plan(FFTW_BACKWARD);
  const double peer = secondsOfTeam([&] {
#pragma omp parallel for
    for (std::size_t pulse = 0; pulse < pulses; ++pulse) {
      cf* spectrum = rows[omp_get_thread_num()].data();
      fftwf_execute_dft(forward, raw(&data[pulse * ranges]), raw(spectrum));
      multiply(*raw(spectrum), *raw(factors.data()), ranges);
      fftwf_execute_dft(backward, raw(spectrum), raw(&result[pulse * ranges]));
    }
  });
  fftwf_destroy_plan(forward);
  fftwf_destroy_plan(backward);
  const double operations = 1e-9 * data.size() * (10 * std::log2(ranges) + 6);
  report(name, operations, "GFLOP/s", ours, "FFTW", peer, agrees(out, result));
}

// In GFLOP/s: independent chains of fused multiply-adds in registers, on all threads.
double measurePeak() {
  using Lanes = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
  constexpr int kChains = 12;
  constexpr int kTrips = 200'000;
  static volatile float factor = 0.5;
  const double seconds = secondsOfTeam([] {
#pragma omp parallel
    {
      const Lanes scale = Lanes{} + factor;
      Lanes chains[kChains];
      for (int i = 0; i < kChains; ++i) chains[i] = scale + static_cast<float>(i);
      for (int trip = 0; trip < kTrips; ++trip)
        for (Lanes& chain : chains) {
          Lanes next = chain * scale + scale;
          asm volatile("" : "+v"(next));  // Or the compiler would see that all lanes are equal.
          chain = next;
        }
    }
  });
  return 2e-9 * (sizeof(Lanes) / sizeof(float)) * kChains * kTrips * omp_get_max_threads() /
         seconds;
}

void timeFir(std::size_t filters, std::size_t count, std::size_t samples) {
  const std::string name = named("fir", {filters, count, samples});
  if (!isWanted(name)) return;
  Matrix<cf> taps(filters, count), in(filters, samples), out(filters, samples);
  const Host<cf> h = randomize(taps), x = randomize(in);
  const Equation filter(out, fir(taps, in));
  const double ours = secondsOf(filter);
  Host<cf> y(x.size());
  for (std::size_t i = 0; i < y.size(); ++i)
    for (std::size_t k = 0; k < count && k <= i % samples; ++k)
      y[i] += h[i / samples * count + k] * x[i - k];
  const double operations = 8e-9 * filters * count * samples;
  report(name, operations, "GFLOP/s", ours, "FMA peak", operations / measurePeak(), agrees(out, y));
}

void timeProduct(std::size_t m, std::size_t k, std::size_t n) {
  const std::string name = named("product", {m, k, n});
  if (!isWanted(name)) return;
  Matrix<float> a(m, k), b(k, n), c(m, n);
  const Host<float> left = randomize(a), right = randomize(b);
  Host<float> result(m * n);
  const double ours = secondsOf([&] { c = prod(a, b); });
  const double peer = secondsOfTeam([&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, left.data(), k, right.data(),
                n, 0, result.data(), n);
  });
  report(name, 2e-9 * m * k * n, "GFLOP/s", ours, "OpenBLAS", peer, agrees(c, result));
}

}  // namespace

void timeKernels() {
  timePulseCompression(2048, 2048);
  for (const std::size_t ranges : {64, 256, 1000, 1024, 1536, 4096, 8192, 65536})
    timePulseCompression((1 << 22) / ranges, ranges);
  timeFir(64, 128, 4096);
  timeFir(20, 12, 1024);
  timeFir(33, 100, 5000);
  timeProduct(2048, 2048, 2048);
  timeProduct(1000, 3001, 777);
  timeProduct(256, 256, 256);
}
