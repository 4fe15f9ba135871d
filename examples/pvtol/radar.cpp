// Pulse compression and Doppler filtering. Three targets are buried in noise; the program finds
// them, and draws the range-Doppler map.
#include <numbers>
#include <random>

#include "picture.h"

using namespace pvtol;
using cf = std::complex<float>;

constexpr length_type kPulses = 128;
constexpr length_type kRanges = 1024;
constexpr length_type kChirpLength = 100;
constexpr float kPi = std::numbers::pi_v<float>;

struct Target {
  index_type doppler;
  index_type range;
  float amplitude;
};
constexpr Target kTargets[] = {{20, 300, 0.4F}, {100, 310, 0.3F}, {64, 777, 0.2F}};

Matrix<cf> receive(const Vector<cf>& chirp) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike.
  std::normal_distribution<float> normal;
  std::vector<cf> noise(kPulses * kRanges);
  for (cf& sample : noise) sample = {normal(engine), normal(engine)};
  Matrix<cf> echoes(kPulses, kRanges);
  echoes.copy_from(noise);
  for (const auto& [doppler, range, amplitude] : kTargets) {
    const auto phases = ramp(0.0F, 2 * kPi * static_cast<float>(doppler) / kPulses, kPulses);
    echoes({kPulses, {range, 1, kChirpLength}}) += outer(amplitude * euler(phases), conj(chirp));
  }
  return echoes;
}

int main(int count, char** arguments) try {
  const Vector<cf> chirp =
      euler(kPi / kChirpLength * sq(ramp(-0.5F * kChirpLength, 1.0F, kChirpLength)));
  const Matrix<cf> echoes = receive(chirp);

  Vector<cf> weights(kRanges);
  weights(Domain<1>(kChirpLength)) = chirp;
  weights = conj(fft(weights));
  const auto hann = sq(sin(ramp(0.0F, kPi / kPulses, kPulses)));

  const auto compressed = ifftm(vmmul(weights, fftm(echoes)));
  Matrix<float> decibels = 10 * log10(magsq(fftm<col>(vmmul<col>(hann, compressed))));
  const float floor = meanval(decibels);
  writePicture(count > 1 ? arguments[1] : "radar.pgm", decibels, floor, maxval(decibels));

  for (const Target& target : kTargets) {
    Index<2> peak;
    const float height = maxval(decibels, peak) - floor;
    std::printf("Doppler bin %zu, range %zu: %.0f dB\n", peak[0], peak[1], height);
    if (peak != Index<2>{target.doppler, target.range})
      throw std::runtime_error("that is no target");
    decibels({{peak[0] - 2, 1, 5}, {peak[1] - 2, 1, 5}}) = floor;
  }
  std::puts("all targets found");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
