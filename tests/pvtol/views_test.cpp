// Views, assignment, equations, the registry, and what is refused.
#include <numeric>
#include <thread>

#include "support.h"

namespace pvtol_tests {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

template <class V>
V counting(V view) {
  std::vector<typename V::value_type> values(view.size());
  std::iota(values.begin(), values.end(), 0);
  view.copy_from(values);
  return view;
}

TEST(Views, StartAsZerosOrAValue) {
  EXPECT_THAT(Vector<float>(3).to_vector(), ElementsAre(0, 0, 0));
  EXPECT_THAT(Matrix<float>(1, 2, 1.5F).to_vector(), ElementsAre(1.5, 1.5));
  EXPECT_THAT((Vector<bool>{true, false}).to_vector(), ElementsAre(true, false));
}

TEST(Views, CopiesShareAndAssignmentsDoNot) {
  const Vector<float> a = {1, 2, 3};
  Vector<float> shared = a;
  Vector<float> assigned(3);
  assigned = a;
  const Vector<float> cloned = a.clone();
  shared.put(1, 9);
  EXPECT_EQ(a.get(1), 9);
  EXPECT_EQ(assigned.get(1), 2);
  EXPECT_EQ(cloned.get(1), 2);
}

TEST(Views, MoveAndSwapAsHandles) {
  Vector<float> a = {1, 2};
  Vector<float> b = {3};
  std::swap(a, b);
  EXPECT_THAT(a.to_vector(), ElementsAre(3));
  EXPECT_THAT(b.to_vector(), ElementsAre(1, 2));

  Vector<float> later;
  EXPECT_THAT(errorOf([&] { a = later; }), HasSubstr("vacant"));
  later = b;
  b.put(0, 5);
  EXPECT_THAT(later.to_vector(), ElementsAre(1, 2));
}

TEST(Views, AVacantScalarTakesANumber) {
  Scalar<float> first(1);
  const Scalar<float> second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move): that is what makes it vacant.
  EXPECT_THAT(errorOf([&] { first.get(); }), HasSubstr("moved from"));
  EXPECT_THAT(errorOf([&] { Equation(first, second)(); }), HasSubstr("moved from"));
  // NOLINTEND(bugprone-use-after-move)
  first = 3;
  EXPECT_EQ(first.get(), 3);
  EXPECT_EQ(second.get(), 1);
}

TEST(Views, SubviewsShareElements) {
  Matrix<float> m = counting(Matrix<float>(3, 4));
  EXPECT_THAT(m.row(1).to_vector(), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(m.col(2).to_vector(), ElementsAre(2, 6, 10));
  EXPECT_THAT(m.diag(-1).to_vector(), ElementsAre(4, 9));
  EXPECT_THAT(m.row(2)(Domain<1>(3, -3, 2)).to_vector(), ElementsAre(11, 8));
  EXPECT_EQ(m.transpose().get(3, 1), 7);
  m({{1, 1, 2}, {0, 3, 2}}).put(1, 1, -1);
  EXPECT_EQ(m.get(2, 3), -1);
  m(0, 0) = m(0, 1) + 2;
  EXPECT_EQ(static_cast<float>(m(0, 0)), 3);
  EXPECT_EQ((counting(Tensor<float>(2, 3, 4)).transpose<2, 0, 1>().slice(1, 1).get(3, 2)), 23);

  Vector<cf> z(2);
  z.imag().put(1, 5);
  EXPECT_THAT(z.to_vector(), ElementsAre(cf(0, 0), cf(0, 5)));
}

TEST(Views, OrdersDecideStrides) {
  const Tensor<float, Dense<3, float, plane3_type>> planes(2, 3, 4);
  EXPECT_THAT((std::array{planes.stride(0), planes.stride(1), planes.stride(2)}),
              ElementsAre(3, 1, 6));
  const ByColumns<float> m = counting(ByColumns<float>(2, 3));
  EXPECT_EQ(m.stride(0), 1);
  EXPECT_EQ(m.get(1, 0), 3);
}

TEST(Views, WrapTheProgramsMemory) {
  std::vector<float> memory = {1, 2, 3, 4, 5, 6};
  {
    Matrix<float> m = wrap(memory.data(), 2, 3);
    m *= 2.0F;
    synchronize();
    EXPECT_EQ(memory[5], 12);
    memory[0] = 10;
    m *= 2.0F;
    EXPECT_THAT(errorOf([&] { wrap(memory.data() + 1, 2); }), HasSubstr("wrapped already"));
  }
  EXPECT_THAT(memory, ElementsAre(20, 8, 12, 16, 20, 24));
  const Dense<2, float, col2_type> block({2, 3}, memory.data());
  EXPECT_EQ(ByColumns<float>(block).get(0, 1), 12);
}

TEST(Assignment, TurnsCorners) {
  for (const auto& [rows, columns] : {std::pair(8, 9), {33, 65}, {100, 31}}) {
    const Matrix<float> from = counting(Matrix<float>(rows, columns));
    ByColumns<float> to(rows, columns);
    const Equation turn(to, from);
    EXPECT_THAT(turn.kernels(), ElementsAre(StartsWith("pvtol_corner_turn")));
    turn();
    EXPECT_TRUE(
        isNear(to.transpose(),
               tabulate(columns, rows, [&](auto i, auto j) { return j * from.size(1) + i; }), 0));
  }
  const Tensor<float> cube = counting(Tensor<float>(9, 3, 35));
  const Tensor<float, Dense<3, float, col3_type>> turned = cube;
  EXPECT_EQ(turned.get(8, 1, 34), cube.get(8, 1, 34));
  EXPECT_EQ(turned.to_vector(), cube.to_vector());
}

TEST(Assignment, ReadsOverlappingViewsBeforeItWrites) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike.
  constexpr int kSize = 1500;
  for (int trial = 0; trial < 24; ++trial) {
    const int length = 1 + static_cast<int>(engine() % 490);
    const auto anyDomain = [&] {
      const int stride = std::array{1, -1, 3}[engine() % 3];
      return Domain<1>(engine() % 20 + (stride < 0 ? length : 0), stride, length);
    };
    const Domain<1> to = anyDomain();
    const Domain<1> from = anyDomain();
    const Vector<float> v = counting(Vector<float>(kSize));
    std::vector<float> expected = v.to_vector();
    for (int i = 0; i < length; ++i)
      expected[to.first() + i * to.stride()] = static_cast<float>(from.first() + i * from.stride());
    v(to) = v(from);
    ASSERT_EQ(v.to_vector(), expected);
  }
  Matrix<float> square = counting(Matrix<float>(70, 70));
  square = square.transpose();
  EXPECT_TRUE(isNear(square, tabulate(70, 70, [](auto i, auto j) { return j * 70 + i; }), 0));
}

TEST(Assignment, FusesAndDoesNotRecompile) {
  const Statistics before = statistics();
  for (const int n : {1, 31, 257, 1000}) {
    Vector<float> a(n);
    const auto b = randomized(Vector<float>(n), 1);
    const auto c = randomized(Vector<float>(n), 2);
    const auto d = randomized(Vector<float>(n), 3);
    a = b * c + static_cast<float>(n) * d;
    const Exact x = exactOf(b), y = exactOf(c), z = exactOf(d);
    EXPECT_TRUE(
        isNear(a, tabulate(n, 1, [&](auto i, auto) { return x[i] * y[i] + 1.0 * n * z[i]; })));
  }
  EXPECT_EQ(statistics().launches - before.launches, 4);
  EXPECT_EQ(statistics().kernels_generated - before.kernels_generated, 1);
}

TEST(Assignment, SplitsWhatOneKernelCannotTake) {
  const Vector<int> v = {1, 2};
  Expr sum = v;
  for (int i = 0; i < 600; ++i) sum += i;
  EXPECT_THAT(evaluate(sum).to_vector(), ElementsAre(179701, 179702));
}

TEST(Assignment, TakesMoreRowsThanAGridHas) {
  Tensor<float> t(65540, 1, 2);
  t({65540, 1, 1}) = cast<float>(indices(t({65540, 1, 1}), 0));
  EXPECT_EQ(t.get(65539, 0, 0), 65539);
  EXPECT_EQ(t.get(65539, 0, 1), 0);
}

TEST(Assignment, WorksFromSeveralThreads) {
  std::vector<Vector<float>> vectors = {Vector<float>(100, 1), Vector<float>(100, 3)};
  {
    std::vector<std::jthread> threads;
    threads.reserve(vectors.size());
    for (Vector<float>& v : vectors)
      threads.emplace_back([&v] {
        for (int i = 0; i < 10; ++i) v *= 2.0F;
      });
  }
  EXPECT_EQ(vectors[0].get(99), 1024);
  EXPECT_EQ(vectors[1].get(0), 3072);
}

TEST(Equations, SeeNewValuesAndKeepTheirArrays) {
  Vector<float> a(3, 1);
  Scalar<float> gain(2);
  const Equation step(a, a * gain + Vector<float>{0, 1, 2});
  step();
  gain.put(10);
  step();
  EXPECT_THAT(a.to_vector(), ElementsAre(20, 31, 42));
  EXPECT_THAT(step.ptx(), HasSubstr(".entry " + step.kernels().at(0)));
  EXPECT_THAT(ptx(a * a), HasSubstr("mul.rn.f32"));
}

TEST(EmptyArrays, TakePartInEverything) {
  Vector<float> none(0);
  Matrix<cf> flat(3, 0);
  none = sqrt(shift(none, 1)) + scan(none) + fir(Vector<float>(2), none);
  flat = ifftm(fftm(flat));
  sort(none);
  none = none(Domain<1>(none.size() - 1, -1, none.size()));
  EXPECT_THAT(none.to_vector(), ElementsAre());
  EXPECT_EQ(sumval(none), 0);
  EXPECT_EQ(compact(none, none > 0).size(), 0);
  EXPECT_EQ(qr(flat).q.size(0), 3);
  EXPECT_THAT(evaluate(prod(Matrix<float>(1, 0), Matrix<float>(0, 2))).to_vector(),
              ElementsAre(0, 0));
  EXPECT_THAT(errorOf([&] { maxval(none); }), HasSubstr("[0] has nothing to reduce"));
}

TEST(Errors, NameBothShapes) {
  Vector<float> v(3);
  Matrix<float> m(2, 4);
  const auto expect = [](const std::function<void()>& action, const char* message) {
    EXPECT_THAT(errorOf(action), HasSubstr(message));
  };
  expect([&] { v + Vector<float>(5); }, "the shapes [3] and [5] do not match");
  expect([&] { m = m.transpose(); }, "shape [4 x 2] cannot be assigned to the shape [2 x 4]");
  expect([&] { vmmul(v, m); }, "[3] does not match axis 1 of the shape [2 x 4]");
  expect([&] { prod(m, m); }, "[2 x 4] and [2 x 4] cannot be multiplied");
  expect([&] { fir(m, Matrix<float>(3, 9)); }, "[2 x 4] do not match signals of the shape [3 x 9]");
  expect([&] { irfft(v, 9); }, "[3] does not give the shape [9]");
  expect([&] { m.copy_from(std::vector<float>(7)); }, "[7] does not match the shape [2 x 4]");
  expect([&] { sort(v, Vector<int>(2)); }, "[3] and [2]");
  expect([&] { m.get(1, 4); }, "the index (1, 4) is outside the shape [2 x 4]");
  expect([&] { m.row(2); }, "the index 2 is outside axis 0 of the shape [2 x 4]");
  expect([&] { v(Domain<1>(1, -1, 3)); },
         "(first 1, stride -1, length 3) is outside axis 0 of the shape [3]");
  expect([&] { v(Domain<1>(1, 0, 2)); }, "stride cannot be 0");
  expect([&] { v.size(1); }, "has no axis 1");
  expect([] { Vector<float>(std::size_t{1} << 50); }, "out of memory");
  expect([] { Matrix<float>(std::size_t{1} << 40, std::size_t{1} << 40); }, "no array can have");
  EXPECT_THROW(v.get(-1), std::out_of_range);
  EXPECT_THROW(v = m.row(0), std::invalid_argument);
}

constexpr const char* kDifferencePtx = R"(
.version 8.0
.target sm_75
.address_size 64
.entry difference(.param .u64 out, .param .u64 x, .param .u64 y) {
  .reg .u64 %a, %offset; .reg .u32 %i; .reg .f32 %f<2>;
  mov.u32 %i, %ctaid.x;  mul.wide.u32 %offset, %i, 4;
  ld.param.u64 %a, [x];  add.u64 %a, %a, %offset;  ld.global.f32 %f0, [%a];
  ld.param.u64 %a, [y];  add.u64 %a, %a, %offset;  ld.global.f32 %f1, [%a];
  sub.f32 %f0, %f0, %f1;
  ld.param.u64 %a, [out];  add.u64 %a, %a, %offset;  st.global.f32 [%a], %f0;
  ret;
})";

// The kernel subtracts where its pattern divides, so that the result tells which has run.
TEST(Registry, PutsAKernelInThePlaceOfAPart) {
  using V = Vector<float>;
  const Kernel difference(kDifferencePtx, "difference");
  register_kernel(
      "quotient", [](const auto& x, const auto& y) { return x / y; },
      [&](const V& out, const V& x, const V& y) {
        difference({static_cast<unsigned>(out.size())}, {1}, out, x, y);
      },
      [](std::span<const Shape> shapes) { return shapes[0].size() > 1; });
  EXPECT_THAT(registered_kernels(), testing::IsSupersetOf({"quotient", "fft"}));
  V a = {8, 6};
  const V b = {2, 3};
  EXPECT_THAT(V(a / b).to_vector(), ElementsAre(6, 3));
  EXPECT_THAT(V(a(Domain<1>(1)) / b(Domain<1>(1))).to_vector(), ElementsAre(4));
  const Equation nested(a, (a * 2.0F / b) * 2.0F);
  unregister_kernel("quotient");
  nested();
  EXPECT_THAT(V(a / b).to_vector(), ElementsAre(14, 6));

  EXPECT_THAT(errorOf([] { unregister_kernel("quotient"); }), HasSubstr("no kernel named"));
  EXPECT_THAT(errorOf([&] { difference({1}, {1}, a, 1); }),
              HasSubstr("[8, 8, 8] bytes, and got [8, 4]"));
  EXPECT_THAT(errorOf([] { Kernel(kDifferencePtx, "sum"); }), HasSubstr("no kernel 'sum'"));
  EXPECT_THAT(errorOf([] {
                register_kernel(
                    "late", [](const auto& x) { return shift(x, 1); }, [](const V&, const V&) {});
              }),
              HasSubstr("depends on sizes"));
}

TEST(Registry, LetsABodyUseItsOwnPattern) {
  using V = Vector<float>;
  int calls = 0;
  register_kernel(
      "square", [](const auto& x) { return x * x; },
      [&](V out, const V& x) {
        ++calls;
        out = x * x;
      });
  V a = {3, 4};
  a = a * a;
  const V other = a * V{1, 2};
  unregister_kernel("square");
  EXPECT_THAT(other.to_vector(), ElementsAre(9, 32));
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace pvtol_tests
