// Seeded inputs, and comparison with references in double precision.
//
// Each distinct expression is compiled on each device, so tests reuse few of them over many sizes.
#pragma once

#include <gmock/gmock.h>

#include <complex>
#include <random>
#include <vector>

#include "pvtol/pvtol.h"

namespace pvtol_tests {

using namespace pvtol;

using cf = std::complex<float>;
using cd = std::complex<double>;
using Exact = std::vector<cd>;
using testing::ElementsAre;

template <class T>
using ByColumns = Matrix<T, Dense<2, T, col2_type>>;

// Integers take all values, and each part of other numbers lies between -1 and 1.
template <class T>
std::vector<T> noise(std::size_t count, unsigned seed) {
  std::mt19937_64 engine(seed);
  const auto unit = [&] {
    return std::uniform_real_distribution<detail::RealOf<detail::Floating<T>>>(-1, 1)(engine);
  };
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>)
      value = static_cast<T>(engine());
    else if constexpr (detail::kIsComplex<T>)
      value = T{unit(), unit()};
    else
      value = unit();
  }
  return values;
}

template <class V>
V randomized(V view, unsigned seed) {
  view.copy_from(noise<typename V::value_type>(view.size(), seed));
  return view;
}

template <class T>
Vector<T> vectorOf(const std::vector<T>& values) {
  Vector<T> vector(values.size());
  vector.copy_from(values);
  return vector;
}

template <class V>
Exact exactOf(const V& view) {
  const auto values = view.to_vector();
  return {values.begin(), values.end()};
}

// Each error is within a multiple of the type's precision, times the largest expected value.
testing::AssertionResult isNear(const Exact& actual, const Exact& expected, double tolerance);

template <class V>
testing::AssertionResult isNear(const V& view, const Exact& expected, double ulps = 8) {
  using Real = detail::RealOf<typename V::value_type>;
  return isNear(exactOf(view), expected, ulps * std::numeric_limits<Real>::epsilon());
}

// Row by row.
Exact tabulate(std::size_t rows, std::size_t columns,
               const std::function<cd(std::ptrdiff_t, std::ptrdiff_t)>& element);

// The message of what the action throws, or "no error".
std::string errorOf(const std::function<void()>& action);

}  // namespace pvtol_tests
