// Elementwise operations against <cmath> and <complex>, and expressions that move elements.
#include <cmath>

#include "support.h"

namespace pvtol_tests {
namespace {

// Many operations in one kernel: row k of the result is the k-th.
template <class T, class Wide>
class Table {
 public:
  Table(const std::vector<T>& xs, const std::vector<T>& ys)
      : xs_(xs),
        ys_(ys),
        x(broadcast<0>(vectorOf(xs), kRows)),
        y(broadcast<0>(vectorOf(ys), kRows)),
        all_(x) {}

  template <class X>
  void add(const char* name, const X& expression, std::function<Wide(Wide, Wide)> reference) {
    all_ = select(indices(x, 0) == std::ssize(rows_), cast<T>(expression), all_);
    rows_.emplace_back(name, std::move(reference));
  }

  void check(const std::function<bool(T actual, Wide expected)>& agrees) const {
    ASSERT_LE(rows_.size(), kRows);
    const std::vector<T> results = evaluate(all_({rows_.size(), xs_.size()})).to_vector();
    for (auto result = results.begin(); const auto& [name, reference] : rows_)
      for (std::size_t i = 0; i < xs_.size(); ++i, ++result)
        EXPECT_TRUE(agrees(*result, reference(xs_[i], ys_[i])))
            << std::setprecision(17) << name << " of " << +xs_[i] << ", " << +ys_[i] << " is "
            << +*result << ", not " << reference(xs_[i], ys_[i]);
  }

 private:
  static constexpr std::size_t kRows = 64;
  const std::vector<T> xs_, ys_;

 public:
  const Expr<T, 2> x, y;

 private:
  Expr<T, 2> all_;
  std::vector<std::pair<const char*, std::function<Wide(Wide, Wide)>>> rows_;
};

#define CASE_AS(expression, reference)                                                             \
  table.add(                                                                                       \
      #expression,                                                                                 \
      [&](const auto& x, [[maybe_unused]] const auto& y) { return expression; }(table.x, table.y), \
      [](Wide x, [[maybe_unused]] Wide y) {                                                        \
        using namespace std;                                                                       \
        return static_cast<Wide>(reference);                                                       \
      })
#define CASE(expression) CASE_AS(expression, expression)

template <class T>
void checkRealFunctions() {
  using Wide = double;
  using Limits = std::numeric_limits<T>;
  const std::vector<T> edges = {0,
                                1,
                                0.5,
                                2,
                                2.5,
                                3,
                                88.5,
                                710,
                                T(1e22),
                                Limits::denorm_min(),
                                Limits::max(),
                                Limits::infinity(),
                                Limits::quiet_NaN()};
  std::vector<T> xs = noise<T>(201, 1);
  std::vector<T> ys = noise<T>(201, 2);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    xs[i] = std::ldexp(xs[i],
                       static_cast<int>(i % 3 == 0 ? i * Limits::max_exponent / 201 : i % 13) - 6);
    ys[i] *= 8;
  }
  for (std::size_t i = 0; i < 4 * edges.size() * edges.size(); ++i) {
    xs.push_back(edges[i / 4 % edges.size()] * (i % 2 == 0 ? 1 : -1));
    ys.push_back(edges[i / 4 / edges.size()] * (i % 4 < 2 ? 1 : -1));
  }
  Table<T, Wide> table(xs, ys);
  // clang-format off
  CASE(x + y); CASE(x - y); CASE(x * y); CASE(x / y); CASE(-x); CASE(fma(x, y, x)); CASE(abs(x));
  CASE(x < y); CASE(x >= y); CASE(x == y); CASE(x != y); CASE(isnan(x)); CASE(isfinite(x));
  CASE(floor(x)); CASE(ceil(x)); CASE(trunc(x)); CASE(round(x)); CASE(rint(x)); CASE(fmod(x, y));
  CASE(sqrt(x)); CASE(hypot(x, y)); CASE(pow(x, y)); CASE(exp(x)); CASE(expm1(x));
  CASE(log(x)); CASE(log1p(x)); CASE(log2(x)); CASE(log10(x)); CASE(sin(x)); CASE(cos(x));
  CASE(tan(x)); CASE(asin(x)); CASE(acos(x)); CASE(atan(x)); CASE(atan2(x, y));
  CASE(sinh(x)); CASE(cosh(x)); CASE(tanh(x)); CASE(exp2(x)); CASE_AS(rsqrt(x), 1 / sqrt(x));
  CASE_AS(min(x, y), fmin(x, y)); CASE_AS(clamp(x, -1, 2), fmin(fmax(x, -1), 2));
  // clang-format on
  table.check([](T actual, double wide) {
    const auto expected = static_cast<T>(wide);
    if (!std::isfinite(expected))
      return std::isnan(expected) ? std::isnan(actual) : actual == expected;
    return std::abs(actual - expected) <=
           4 * Limits::epsilon() * std::abs(expected) + Limits::denorm_min();
  });
}

TEST(Elementwise, Floats) { checkRealFunctions<float>(); }
TEST(Elementwise, Doubles) { checkRealFunctions<double>(); }

TEST(Elementwise, ComplexNumbers) {
  using Wide = cd;
  std::vector<cf> xs = noise<cf>(77, 3);
  xs.insert(xs.end(), {cf(-4, 0), cf(-4, -0.0F), cf(0, 2), cf(3, 0)});
  Table<cf, Wide> table(xs, noise<cf>(xs.size(), 4));
  // clang-format off
  CASE(x + y); CASE(x - y); CASE(x * y); CASE(x / y); CASE(-x); CASE(conj(x)); CASE(abs(x));
  CASE(arg(x)); CASE(x * real(y)); CASE(imag(y) - x); CASE(x / real(y)); CASE(x == conj(x));
  CASE(sqrt(x)); CASE(exp(x)); CASE(log(x)); CASE(pow(x, y)); CASE(sin(x)); CASE(cos(x));
  CASE(sinh(x)); CASE(cosh(x)); CASE_AS(magsq(x), norm(x)); CASE_AS(ma(x, y, x), x * y + x);
  CASE_AS(polar(abs(x), arg(x)), x); CASE_AS(x * cf(2, 3), x * cd(2, 3));
  CASE_AS((x * 1e30F) / (y * 1e30F), x / y);
  // clang-format on
  table.check([](cf actual, cd expected) {
    return std::abs(cd(actual) - expected) <= 1e-6 * std::max(std::abs(expected), 1.0);
  });
}

template <class T>
void checkIntegers() {
  using Wide = T;
  std::vector<T> ys = noise<T>(99, 6);
  for (T& y : ys) y = static_cast<T>(y / 2 | 1);
  std::vector<T> xs = noise<T>(99, 5);
  for (T& x : xs) x /= 2;
  Table<T, Wide> table(xs, ys);
  // clang-format off
  CASE(x + y); CASE(x - y); CASE(x * (y & 1)); CASE(x / y); CASE(x % y); CASE(-x); CASE(~x);
  CASE(x & y); CASE(x | y); CASE(x ^ y); CASE(x >> (y & 7)); CASE((x & 7) << (y & 3));
  CASE(x < y); CASE(x <= 3); CASE(min(x, y)); CASE(max(x, y)); CASE(!(x & 1));
  CASE((x & 1) && (y & 2)); CASE((x & 1) || (y & 2)); CASE((x < y) != (x & 1));
  CASE_AS(cast<std::int8_t>(x) / 2, static_cast<std::int8_t>(x) / 2);
  CASE_AS(cast<std::uint16_t>(x) >> 9, static_cast<std::uint16_t>(x) >> 9);
  CASE((x & 63) * 1.5); CASE_AS(abs(x), x > 0 ? x : -x);
  // clang-format on
  table.check(std::equal_to<>());
}

TEST(Elementwise, Integers) {
  checkIntegers<std::int8_t>();
  checkIntegers<std::uint16_t>();
  checkIntegers<std::int32_t>();
  checkIntegers<std::uint64_t>();
}

TEST(Elementwise, TracesFunctions) {
  const Vector<float> v = {-2, 0.5, 3};
  const auto leaky = [](auto x, const auto& slope) {
    for (int i = 0; i < 2; ++i) x *= select(x < 0, slope, 1);
    return x;
  };
  EXPECT_THAT(evaluate(map(leaky, v, ramp(0.5F, 1.0F, 3))).to_vector(), ElementsAre(-0.5, 0.5, 3));
  EXPECT_THAT(evaluate(map([](const auto&) { return 7.0F; }, v)).to_vector(), ElementsAre(7, 7, 7));
  const Vector<float> scaled = map(std::multiplies<>(), Scalar<float>(2), v);
  EXPECT_THAT(scaled.to_vector(), ElementsAre(-4, 1, 6));
}

TEST(Rearranging, ShiftsWithEachBoundary) {
  constexpr std::ptrdiff_t kRows = 7, kColumns = 67;
  const auto m = randomized(Matrix<float>(kRows, kColumns), 7);
  const Exact x = exactOf(m);
  const auto generated = statistics().kernels_generated;
  for (const auto& [down, right] : {std::pair(0, 0), {1, -1}, {-3, 20}, {9, -200}}) {
    Matrix<float> sum(kRows, kColumns);
    sum = shift(m, down, right) + 2.0F * shift(m, down, right, Boundary::clamp) +
          4.0F * shift(m, down, right, Boundary::wrap);
    const auto expected = [&, di = down, dj = right](std::ptrdiff_t i, std::ptrdiff_t j) {
      i += di;
      j += dj;
      const auto clamped =
          std::clamp<long>(i, 0, kRows - 1) * kColumns + std::clamp<long>(j, 0, kColumns - 1);
      const auto wrapped = (i + 9 * kRows) % kRows * kColumns + (j + 9 * kColumns) % kColumns;
      const bool isInside = i >= 0 && i < kRows && j >= 0 && j < kColumns;
      return (isInside ? 3.0 : 2.0) * x[clamped] + 4.0 * x[wrapped];
    };
    EXPECT_TRUE(isNear(sum, tabulate(kRows, kColumns, expected)));
  }
  EXPECT_EQ(statistics().kernels_generated - generated, 1);
}

TEST(Rearranging, AStencilMayOverwriteItsInput) {
  Vector<float> v = ramp(0.0F, 1.0F, 999);
  v = shift(v, 1) - shift(v, -1);
  EXPECT_TRUE(isNear(
      v, tabulate(999, 1, [](auto i, auto) { return i == 0     ? 1
                                                    : i == 998 ? -997
                                                               : 2; }), 0));
}

TEST(Rearranging, BroadcastsAndSections) {
  const Vector<float> u = {1, 2};
  const Vector<float> v = {10, 20, 30};
  const auto table = vmmul<col>(u, vmmul(v, outer(u, v)));
  const Matrix<float> part = trans(table)({{2, -2, 2}, 2}) + broadcast<0>(table.col(1), 2);
  EXPECT_THAT(part.to_vector(), ElementsAre(1300, 5200, 500, 2000));
}

TEST(Rearranging, GathersAndScatters) {
  Vector<float> v = {10, 11, 12, 13};
  Vector<float> front = v(Domain<1>(3));
  Vector<int> places = {3, 0, 2};
  EXPECT_THAT(evaluate(gather(v, places)).to_vector(), ElementsAre(13, 10, 12));
  scatter(front, places, v);
  EXPECT_THAT(v.to_vector(), ElementsAre(11, 11, 12, 10));

  Matrix<float> m(4, 4);
  scatter(front, places, places, m);
  EXPECT_THAT(evaluate(gather(m, places, places)).to_vector(), ElementsAre(11, 11, 12));

  for (const int bad : {4, -1}) {
    places.put(2, bad);
    const auto message =
        "pvtol: the index " + std::to_string(bad) + " is outside axis 0 of the shape [4]";
    EXPECT_EQ(errorOf([&] { front = gather(v, places); }), message);
    EXPECT_EQ(errorOf([&] { scatter(front, places, v); }), message);
  }
  EXPECT_THAT(v.to_vector(), ElementsAre(11, 11, 12, 10));
}

}  // namespace
}  // namespace pvtol_tests
