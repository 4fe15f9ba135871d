// Reductions, scans, and what is built on them.
#include <algorithm>
#include <numeric>

#include "support.h"

namespace pvtol_tests {
namespace {

// Around the sizes of warps, blocks, segments and tiles.
constexpr std::size_t kSizes[] = {1,   2,    31,   33,    127,   128,   129,
                                  300, 2048, 2049, 65536, 65537, 140001};

TEST(Reductions, OfAWholeVector) {
  for (const std::size_t n : kSizes) {
    const auto values = noise<float>(n, n);
    const Vector<float> v = vectorOf(values);
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    EXPECT_NEAR(sumval(v * v), squares, 1e-6 * squares) << n;
    Index<1> index;
    EXPECT_EQ(maxval(v, index), std::ranges::max(values)) << n;
    EXPECT_EQ(index[0], std::ranges::max_element(values) - values.begin()) << n;
  }
}

TEST(Reductions, AlongEachAxis) {
  for (const auto& [rows, columns] : {std::pair(3, 5), {131, 67}, {2, 65700}}) {
    const auto m = randomized(Matrix<cd>(rows, columns), 1);
    const Exact x = exactOf(m);
    Exact ofRows(rows), ofColumns(columns);
    for (std::size_t i = 0; i < x.size(); ++i) {
      ofRows[i / columns] += x[i];
      ofColumns[i % columns] += x[i];
    }
    EXPECT_TRUE(isNear(evaluate(sumval<1>(m)), ofRows, 200));
    EXPECT_TRUE(isNear(evaluate(sumval<0>(m)), ofColumns, 200));
  }
  Tensor<int> t(2, 3, 2);
  t.copy_from({5, 1, 4, 1, 4, 9, 0, 8, 7, 2, 0, 3});
  EXPECT_THAT(evaluate(argmin<1>(t)).to_vector(), ElementsAre(1, 0, 0, 1));
}

TEST(Reductions, OfOtherKinds) {
  Matrix<float> m(2, 3);
  m.copy_from({1, -4, 2, 3, NAN, 0});
  const auto left = m({2, {0, 2, 2}});
  EXPECT_EQ(minval(m), -4);
  EXPECT_EQ(meanval(left), 1.5);
  EXPECT_EQ(sumval(m > 0), 3);
  EXPECT_TRUE(anytrue(isnan(m)));
  EXPECT_FALSE(alltrue(m.row(0) > 0));
  EXPECT_EQ(prodval(m.row(0)), -8);
  EXPECT_EQ(reduce(Vector<int>(200, 1), 1000, [](const auto& a, const auto& b) { return a + b; }),
            1200);
  EXPECT_EQ(cvjdot(Vector<cf>{{1, 2}, {0, 1}}, Vector<cf>{{1, 2}, {1, 0}}), cf(5, 1));

  Vector<float> v = {1, 3};
  v = v / sumval<all>(v);
  EXPECT_THAT(v.to_vector(), ElementsAre(0.25, 0.75));
}

TEST(Reductions, UseTheirArgumentsOnlyElementwise) {
  const Vector<int> v = {1, 2, 0};
  const auto refused = testing::HasSubstr("only elementwise");
  EXPECT_THAT(
      errorOf([&] { reduce(v, [&](const auto& a, const auto& b) { return a + gather(v, b); }); }),
      refused);
  EXPECT_THAT(errorOf([&] {
                inclusive_scan(v, [&](const auto& a, const auto& b) { return a + search(v, b); });
              }),
              refused);
  EXPECT_THAT(errorOf([&] { reduce(v, [](const auto& a, const auto& b) { return a + b.get(); }); }),
              refused);
  EXPECT_EQ(reduce(v, 1, [&](const auto& a, const auto& b) { return min(a + b, maxval<all>(v)); }),
            2);
}

TEST(Scans, OfSums) {
  EXPECT_THAT(evaluate(scan(Vector<int>{3, 1, 7, 0, 4, 1, 6, 3})).to_vector(),
              ElementsAre(0, 3, 4, 11, 11, 15, 16, 22));
  for (const std::size_t n : kSizes) {
    std::vector<int> values = noise<int>(n, n);
    for (int& value : values) value %= 1000;
    Vector<int> v = vectorOf(values);
    v = exclusive_scan(v, 5);
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 5);
    EXPECT_EQ(v.to_vector(), values) << n;
  }
}

TEST(Scans, OfSeveralSlabs) {
  constexpr int kCount = (1 << 22) + 1;
  Vector<int> v = vectorOf(std::vector<int>(kCount, 3));
  v = exclusive_scan(v, 5);
  const std::vector<int> sums = v.to_vector();
  EXPECT_EQ(std::ranges::adjacent_find(sums, [](int a, int b) { return b != a + 3; }), sums.end());
  EXPECT_EQ(sums.back(), 3 * kCount + 2);
}

TEST(Scans, KeepTheOrderOfOperands) {
  const auto latest = [](const auto& a, const auto& b) { return select(b > 0.9, b, a); };
  std::vector<double> values = noise<double>(33001, 1);
  values[0] = 1;
  const Vector<double> held = inclusive_scan(vectorOf(values), latest);
  for (std::size_t i = 1; i < values.size(); ++i)
    if (values[i] <= 0.9) values[i] = values[i - 1];
  EXPECT_EQ(held.to_vector(), values);
}

TEST(Scans, AlongEachAxis) {
  const auto m = randomized(Matrix<cf>(5, 37), 2);
  Exact table = exactOf(m);
  for (std::size_t i = 0; i < table.size(); ++i) table[i] += i % 37 != 0 ? table[i - 1] : 0;
  for (std::size_t i = 37; i < table.size(); ++i) table[i] += table[i - 37];
  EXPECT_TRUE(isNear(evaluate(inclusive_scan<0>(inclusive_scan(m))), table));
}

TEST(Streams, CompactAndSplit) {
  const auto isPositive = [](float x) { return x > 0; };
  for (const std::size_t n : {1, 33, 300, 40001}) {
    std::vector<float> values = noise<float>(n, n);
    const Vector<float> v = vectorOf(values);
    Vector<float> parted(n);
    const std::size_t start = split(v, v > 0, parted);
    std::vector<float> positives;
    std::ranges::copy_if(values, std::back_inserter(positives), isPositive);
    std::erase_if(values, isPositive);
    values.insert(values.end(), positives.begin(), positives.end());
    EXPECT_EQ(parted.to_vector(), values);
    EXPECT_EQ(start, n - positives.size());
    EXPECT_EQ(compact(v, v > 0).to_vector(), positives);
  }
  Vector<float> v = {-1, 2, -3, 4};
  EXPECT_EQ(errorOf([&] { compact(v, v > 0, Vector<float>(1)); }),
            "pvtol: values of the shape [2] do not fit the shape [1]");
  EXPECT_EQ(compact(v, v > 0, v), 2);
  EXPECT_THAT(v.to_vector(), ElementsAre(2, 4, -3, 4));
}

template <class Key>
void checkSort(std::vector<Key> keys) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const Vector<Key> sorted = vectorOf(keys);
  const Vector<int> values = vectorOf(order);
  sort(sorted, values);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(keys[i], i); });
  std::ranges::sort(keys);
  EXPECT_EQ(sorted.to_vector(), keys);
  EXPECT_EQ(values.to_vector(), order);
}

TEST(Streams, SortIsStable) {
  for (const std::size_t n : {1, 77, 8193}) checkSort(noise<int>(n, n));
  checkSort(noise<std::uint8_t>(20001, 1));
  std::vector<double> doubles = noise<double>(300, 2);
  doubles.insert(doubles.end(), {0.0, -0.0, 0.0, INFINITY, -INFINITY, 1e-310});
  checkSort(doubles);

  const Vector<float> keys = {2, -NAN, -1, INFINITY};
  sort(keys);
  EXPECT_THAT(keys.to_vector(), ElementsAre(-1, 2, INFINITY, testing::IsNan()));
}

TEST(Streams, Search) {
  for (const std::size_t n : {1, 2, 7, 1000}) {
    std::vector<std::int8_t> values = noise<std::int8_t>(n, n);
    std::ranges::sort(values);
    const Vector<std::int8_t> sorted = vectorOf(values);
    const auto queries = ramp(-130, 1, 261);
    std::vector<std::int64_t> lower, upper;
    for (int query = -130; query <= 130; ++query) {
      lower.push_back(std::ranges::lower_bound(values, query) - values.begin());
      upper.push_back(std::ranges::upper_bound(values, query) - values.begin());
    }
    EXPECT_EQ(evaluate(search(sorted, queries)).to_vector(), lower);
    EXPECT_EQ(evaluate(upper_bound(sorted, queries)).to_vector(), upper);
  }
}

}  // namespace
}  // namespace pvtol_tests
