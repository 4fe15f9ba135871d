#include "pvtol/kernels/butterfly.h"

#include <numbers>

namespace pvtol::detail {
namespace {

using Numbers = std::vector<Number>;

// a + w b and a - w b. With w = c (1 + i t), that is six fused operations.
std::pair<Number, Number> sumAndDifference(const Number& a, const Number& b,
                                           std::complex<double> w) {
  if (w == 1.0) return {a + b, a - b};
  if (w.real() == 0) return {{a.re + b.im, a.im - b.re}, {a.re - b.im, a.im + b.re}};  // -i
  const double slope = w.imag() / w.real();
  const bool isDiagonal = std::abs(std::abs(slope) - 1) < 1e-9;
  const Number turned = !isDiagonal ? Number(fma(b.im, -slope, b.re), fma(b.re, slope, b.im))
                        : slope > 0 ? Number(b.re - b.im, b.im + b.re)
                                    : Number(b.re + b.im, b.im - b.re);
  const auto plus = [&](double scale) {
    return Number(fma(turned.re, scale, a.re), fma(turned.im, scale, a.im));
  };
  return {plus(w.real()), plus(-w.real())};
}

Number constantLike(const Value& like, std::complex<double> value) {
  return {Value(value.real()).like(like), Value(value.imag()).like(like)};
}

// Outputs k and n - k share their products.
Numbers ofOddLength(const Numbers& x) {
  const int n = static_cast<int>(x.size());
  Numbers y(n, x[0]);
  for (int j = 1; 2 * j < n; ++j) y[0] = y[0] + (x[j] + x[n - j]);
  for (int k = 1; 2 * k < n; ++k) {
    Number even = x[0];
    Number odd;
    for (int j = 1; 2 * j < n; ++j) {
      const Number root = constantLike(x[0].re, rootOfUnity(j * k % n, n));
      even = multiplyAdd(x[j] + x[n - j], root.re, even);
      odd =
          j == 1 ? (x[j] - x[n - j]) * Number(root.im) : multiplyAdd(x[j] - x[n - j], root.im, odd);
    }
    y[k] = {even.re - odd.im, even.im + odd.re};
    y[n - k] = {even.re + odd.im, even.im - odd.re};
  }
  return y;
}

Numbers forward(const Numbers& x) {
  const int n = static_cast<int>(x.size());
  if (n % 2 != 0) return ofOddLength(x);
  Numbers halves[2];
  for (int i = 0; i < n; ++i) halves[i % 2].push_back(x[i]);
  for (Numbers& half : halves) half = forward(half);
  Numbers y(n);
  for (int k = 0; k < n / 2; ++k)
    std::tie(y[k], y[k + n / 2]) = sumAndDifference(halves[0][k], halves[1][k], rootOfUnity(k, n));
  return y;
}

}  // namespace

std::complex<double> rootOfUnity(std::int64_t k, std::int64_t n) {
  constexpr std::complex<double> kQuarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  const std::int64_t quarters = (8 * k + n) / (2 * n);  // The nearest.
  const double rest = static_cast<double>(4 * k - quarters * n) / static_cast<double>(n);
  return kQuarters[quarters % 4] * std::polar(1.0, -std::numbers::pi / 2 * rest);
}

// The inverse is the forward transform with the parts exchanged before and after.
Numbers butterfly(Numbers values, bool isInverse) {
  const auto orient = [&] {
    for (Number& x : values) x = isInverse ? Number(x.imag(), x.re) : Number(x.re, x.imag());
  };
  orient();
  values = forward(values);
  orient();
  return values;
}

}  // namespace pvtol::detail
