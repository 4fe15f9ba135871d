// Depth from a pair of pictures: blur each, take its edges, and give each pixel the best of 30
// disparities. The scene is a textured disc before a wall, so the answer is known.
#include <random>

#include "picture.h"

using namespace pvtol;
using Image = Matrix<float>;

constexpr length_type kRows = 120;
constexpr length_type kColumns = 200;
constexpr int kDisparities = 30;
constexpr length_type kWindow = 7;

Image squareOf(const Vector<float>& taps) { return outer(taps, taps); }

Image edgesOf(const Image& picture) {
  const Image blurred = convolve(squareOf({0.25, 0.5, 0.25}), picture, support_same);
  const auto near = [&](int down, int right) {
    return shift(blurred, down, right, Boundary::clamp);
  };
  return near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1) - 4 * blurred;
}

Matrix<int> disparitiesOf(const Image& left, const Image& right) {
  const Image leftEdges = edgesOf(left);
  const Image rightEdges = edgesOf(right);
  const Image window(kWindow, kWindow, 1);
  Tensor<float> costs(kDisparities, kRows, kColumns);
  // One kernel serves all trips, and the differences never reach memory.
  for (int d = 0; d < kDisparities; ++d)
    costs.slice(0, d) = convolve(window, abs(leftEdges - shift(rightEdges, 0, -d)), support_same);
  return argmin<0>(costs);
}

int main(int count, char** arguments) try {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike.
  std::vector<float> texture(kRows * kColumns);
  for (float& pixel : texture) pixel = std::uniform_real_distribution<float>()(engine);
  Image right(kRows, kColumns);
  right.copy_from(texture);

  const auto y = indices(right, 0);
  const auto x = indices(right, 1);
  const Matrix<int> truth = select(sq(y - 60) + sq(x - 110) < 40 * 40, 24, 3 + y / 20);
  const Image left = gather(right, y, max(x - truth, 0));

  const Matrix<int> found = disparitiesOf(left, right);
  writePicture(count > 1 ? arguments[1] : "stereo.pgm", found, 0, kDisparities - 1);
  const double share = meanval(found == truth);
  std::printf("%.1f%% of the disparities are right\n", 100 * share);
  if (share < 0.9) throw std::runtime_error("that is too few");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
