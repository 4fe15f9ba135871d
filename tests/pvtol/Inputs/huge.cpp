// Arrays past 2^31 elements. It needs 5 GiB, so scripts/test-long runs it.
#include <pvtol/pvtol.h>

#include <cstdio>

int main() {
  using namespace pvtol;
  constexpr std::int64_t kCount = (std::int64_t{1} << 31) + 1001;
  int failures = 0;
  const auto expect = [&](const char* what, std::int64_t actual, std::int64_t expected) {
    failures += actual != expected;
    std::printf("%s: %ld, and should be %ld\n", what, actual, expected);
  };

  Vector<std::uint8_t> v(kCount);
  v = indices(v) % 251;
  expect("map", v.get(kCount - 1), (kCount - 1) % 251);
  constexpr std::int64_t kRest = kCount % 251;
  expect("sum", sumval(v), kCount / 251 * (250 * 251 / 2) + kRest * (kRest - 1) / 2);
  v.put(kCount - 7, 255);
  expect("argmax", argmax(v), kCount - 7);
  Vector<std::int64_t> found(1);
  expect("compact", compact(indices(v), v == 255, found), 1);
  expect("kept", found.get(0), kCount - 7);
  v = inclusive_scan(v >= 0) >> 24;
  expect("scan", v.get(kCount - 1), 128);

  Matrix<std::uint8_t> m(70001, 31001);
  m = (indices(m, 0) + indices(m, 1)) % 251;
  expect("matrix", m.get(70000, 31000), 101000 % 251);
  return failures;
}
