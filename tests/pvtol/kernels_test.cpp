// Transforms, filters and products against their definitions.
#include <numbers>

#include "support.h"

namespace pvtol_tests {
namespace {

// Of each line of `length` elements that lie `stride` apart.
Exact dft(const Exact& x, std::size_t length, std::size_t stride = 1, bool isInverse = false) {
  const auto n = static_cast<double>(length);
  const Exact roots = tabulate(length, 1, [&](auto k, auto) {
    return std::polar(isInverse ? 1 / n : 1, (isInverse ? 2 : -2) * std::numbers::pi * k / n);
  });
  return tabulate(x.size(), 1, [&](std::size_t i, auto) {
    const std::size_t k = i / stride % length;
    cd sum = 0;
    for (std::size_t j = 0; j < length; ++j) sum += x[i + (j - k) * stride] * roots[j * k % length];
    return sum;
  });
}

TEST(Fft, OfRows) {
  // One pass; lines that share a block; each odd radix; a large prime.
  for (const std::size_t n : {1, 13, 64, 90, 1001, 37}) {
    const auto m = randomized(Matrix<cf>(3, n), n);
    EXPECT_TRUE(isNear(evaluate(fftm(m)), dft(exactOf(m), n))) << n;
  }
}

TEST(Fft, InverseInPlace) {
  for (const std::size_t n : {48, 17}) {
    auto v = randomized(Vector<cd>(n), n);
    const Exact expected = dft(exactOf(v), n, 1, true);
    v = ifft(v);
    EXPECT_TRUE(isNear(v, expected, 32)) << n;
  }
}

TEST(Fft, LongerThanSharedMemory) {
  constexpr std::size_t kLength = 12288;
  const auto tone = [](auto i, auto) {
    return std::polar(1.0, 2 * std::numbers::pi * (i * 1234 % kLength) / kLength);
  };
  Vector<cd> v = vectorOf(tabulate(kLength, 1, tone));
  v.put(5, v.get(5) + 1.0);
  v = fft(v);
  const auto expected = [](auto k, auto) {
    return (k == 1234 ? 1.0 * kLength : 0) + std::polar(1.0, -10 * std::numbers::pi * k / kLength);
  };
  EXPECT_TRUE(isNear(v, tabulate(kLength, 1, expected)));
}

TEST(Fft, InThreeDimensions) {
  const auto t = randomized(Tensor<cf>(3, 20, 5), 1);
  EXPECT_TRUE(isNear(evaluate(fft(t)), dft(dft(dft(exactOf(t), 5), 20, 5), 3, 100)));
}

TEST(Fft, OfColumns) {
  for (const std::size_t n : {128, 1024}) {
    const auto m = randomized(Matrix<cf>(n, 19), n);
    EXPECT_TRUE(isNear(evaluate(fftm<col>(m)), dft(exactOf(m), n, 19))) << n;
  }
}

TEST(Fft, OfRealValues) {
  for (const std::size_t n : {45, 8}) {
    const auto m = randomized(Matrix<float>(2, n), n);
    const Exact whole = dft(dft(exactOf(m), n), 2, n);
    const Matrix<cf> half = rfft(m);
    EXPECT_TRUE(
        isNear(half, tabulate(2, n / 2 + 1, [&](auto i, auto j) { return whole[i * n + j]; })));
    EXPECT_TRUE(isNear(evaluate(irfft(half, n)), exactOf(m)));
  }
}

TEST(Fft, PulseCompressionIsOneKernel) {
  for (const std::size_t n : {2048, 96}) {
    const auto weights = randomized(Vector<cf>(n), 1);
    const auto data = randomized(Matrix<cf>(2, n), 2);
    Exact spectrum = dft(exactOf(data), n);
    const Exact factors = exactOf(weights);
    for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] *= factors[i % n];
    const Equation compress(data, ifftm(vmmul(weights, fftm(data))));
    EXPECT_EQ(compress.kernels().size(), 1);
    compress();
    EXPECT_TRUE(isNear(data, dft(spectrum, n, 1, true))) << n;
  }
}

TEST(Filters, Banks) {
  for (const auto& [count, n] : {std::pair(1, 1), {12, 513}, {65, 40}, {330, 700}}) {
    const auto taps = randomized(Matrix<cf>(2, count), 1);
    auto signals = randomized(Matrix<cf>(2, n), 2);
    const Exact h = exactOf(taps), x = exactOf(signals);
    const auto expected = [&, count = count, n = n](auto row, auto i) {
      cd sum = 0;
      for (int k = 0; k < count && k <= i; ++k) sum += h[row * count + k] * x[row * n + i - k];
      return sum;
    };
    signals = fir(taps, signals);
    EXPECT_TRUE(isNear(signals, tabulate(2, n, expected), 16)) << count;
  }
}

TEST(Filters, ReachNoFurtherThanTheirTaps) {
  const Vector<double> x = {1, INFINITY, 2, 3, 4, 5};
  const Vector<double> taps = {1, 10};
  EXPECT_THAT(evaluate(fir(taps, x)).to_vector(), ElementsAre(1, INFINITY, INFINITY, 23, 34, 45));
  EXPECT_THAT(evaluate(convolve(taps, x({2, 1, 2}))).to_vector(), ElementsAre(2, 23, 30));
}

TEST(Filters, OfOneSignalWithRealTaps) {
  Matrix<float> taps(2, 2);
  taps.copy_from({1, 1, 1, -1});
  const Matrix<cf> y = 2.0F * fir(taps, Vector<cf>{{1, 2}, {3, 5}});
  EXPECT_THAT(y.to_vector(), ElementsAre(cf(2, 4), cf(8, 14), cf(2, 4), cf(4, 6)));
}

TEST(Filters, InTwoDimensions) {
  constexpr long kRows = 9, kColumns = 37, kHigh = 3, kWide = 4;
  const auto image = randomized(Matrix<float>(kRows, kColumns), 1);
  const auto taps = randomized(Matrix<float>(kHigh, kWide), 2);
  const Exact x = exactOf(image), h = exactOf(taps);
  const auto expect = [&](support_region_type support, long rows, long columns, long top,
                          long left) {
    const auto element = [&](long i, long j) {
      cd sum = 0;
      for (long k = 0; k < kHigh * kWide; ++k) {
        const long row = i + top - k / kWide, column = j + left - k % kWide;
        if (row >= 0 && row < kRows && column >= 0 && column < kColumns)
          sum += h[k] * x[row * kColumns + column];
      }
      return sum;
    };
    EXPECT_TRUE(isNear(evaluate(convolve(taps, image, support)), tabulate(rows, columns, element)));
  };
  expect(support_full, 11, 40, 0, 0);
  expect(support_same, 9, 37, 1, 2);
  expect(support_min, 7, 34, 2, 3);
}

Exact productOf(const Exact& a, const Exact& b, std::size_t rows, std::size_t columns) {
  const std::size_t depth = a.size() / rows;
  return tabulate(rows, columns, [&](auto i, auto j) {
    cd sum = 0;
    for (std::size_t k = 0; k < depth; ++k) sum += a[i * depth + k] * b[k * columns + j];
    return sum;
  });
}

TEST(Products, OfMatrices) {
  for (const auto& [m, k, n] : {std::tuple(1, 1, 1), {13, 17, 33}, {101, 50, 70}}) {
    const auto a = randomized(Matrix<float>(m, k), 1);
    const auto b = randomized(Matrix<float>(k, n), 2);
    auto c = randomized(Matrix<float>(m, n), 3);
    Exact expected = productOf(exactOf(a), exactOf(b), m, n);
    std::ranges::transform(expected, exactOf(c), expected.begin(), std::plus<>());
    const Equation update(c, c + prod(a, b));
    EXPECT_THAT(update.kernels(), testing::Not(testing::Contains(testing::HasSubstr("turn"))));
    update();
    EXPECT_TRUE(isNear(c, expected)) << m;
  }
  auto z = randomized(Matrix<cd>(19, 19), 4);
  const Exact x = exactOf(z);
  z = prodh(z, z);
  const Exact adjoint = tabulate(19, 19, [&](auto i, auto j) { return std::conj(x[j * 19 + i]); });
  EXPECT_TRUE(isNear(z, productOf(x, adjoint, 19, 19)));
}

TEST(Products, OfAMatrixAndAVector) {
  const auto a = randomized(Matrix<float>(71, 71), 1);
  const auto v = randomized(Vector<float>(71), 2);
  EXPECT_TRUE(isNear(evaluate(prod(a, v)), productOf(exactOf(a), exactOf(v), 71, 1)));
  EXPECT_TRUE(isNear(evaluate(prod(v, a)), productOf(exactOf(v), exactOf(a), 1, 71)));
}

template <class T>
void checkQr(const Matrix<T>& a) {
  const auto [q, r] = qr(a);
  const std::size_t m = a.size(0), n = a.size(1), k = std::min(m, n);
  const Exact left = exactOf(q), right = exactOf(r);
  EXPECT_TRUE(isNear(a, productOf(left, right, m, n), 32));
  const Exact adjoint = tabulate(k, m, [&](auto i, auto j) { return std::conj(left[j * k + i]); });
  EXPECT_TRUE(isNear(productOf(adjoint, left, k, k),
                     tabulate(k, k, [](auto i, auto j) { return i == j ? 1 : 0; }), 4e-6));
  for (std::size_t i = 0; i < right.size(); ++i) EXPECT_TRUE(i % n >= i / n || right[i] == 0.0);
}

TEST(Qr, IsOrthonormalAndTriangular) {
  checkQr(randomized(Matrix<cf>(13, 7), 1));
  checkQr(randomized(Matrix<cf>(3, 5), 2));
  // A column of zeros, and values whose squares overflow.
  Matrix<cf> awkward(3, 3);
  awkward.copy_from({0, 1e30F, 2e30F, 0, 3e30F, 6e30F, 0, 0, 1e30F});
  checkQr(awkward);
}

}  // namespace
}  // namespace pvtol_tests
