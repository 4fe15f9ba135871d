// Vector, Matrix and Tensor. As in VSIPL++, a view is a handle: constructing one from another
// shares the elements, and assigning to one overwrites them.
#pragma once

#include <initializer_list>
#include <iterator>
#include <vector>

#include "pvtol/block.h"
#include "pvtol/expression.h"

namespace pvtol {

template <class T, dimension_type Rank, class Block = Dense<Rank, T>, class Map = LocalMap>
class View {
  static_assert(std::is_same_v<typename Block::value_type, T> && Block::dim == Rank,
                "pvtol: a view and its block must agree in element type and rank");
  static_assert(std::is_same_v<Map, typename Block::map_type>, "pvtol: LocalMap is the only map");
  static constexpr detail::Element kType = detail::elementOf<T>();
  using Length = length_type;

 public:
  using value_type = T;
  using block_type = Block;
  using map_type = Map;
  static constexpr dimension_type dim = Rank;

  // A vacant view, like one that was moved from. It is empty, and an assignment initializes it.
  View()
    requires(Rank != 0)
      : array_(vacant()) {}
  // New elements are zero, unless a value is given.
  View()
    requires(Rank == 0)
      : View(Block(Domain<0>())) {}
  explicit View(Length length, const Map& = {})
    requires(Rank == 1)
      : View(Block(length)) {}
  View(Length rows, Length columns, const Map& = {})
    requires(Rank == 2)
      : View(Block({rows, columns})) {}
  View(Length planes, Length rows, Length columns, const Map& = {})
    requires(Rank == 3)
      : View(Block({planes, rows, columns})) {}
  explicit View(const T& value)
    requires(Rank == 0)
      : View(detail::shapeOf(), value) {}
  View(Length length, const T& value, const Map& = {})
    requires(Rank == 1)
      : View(detail::shapeOf(length), value) {}
  View(Length rows, Length columns, const T& value, const Map& = {})
    requires(Rank == 2)
      : View(detail::shapeOf(rows, columns), value) {}
  View(Length planes, Length rows, Length columns, const T& value, const Map& = {})
    requires(Rank == 3)
      : View(detail::shapeOf(planes, rows, columns), value) {}
  View(std::initializer_list<T> values)
    requires(Rank == 1)
      : View(values.size()) {
    copy_from(values);
  }

  explicit View(const Block& block) : array_(block.array()) {}
  explicit View(detail::Array array) : array_(std::move(array)) {}
  View(const View&) = default;
  View(View&& other) noexcept : array_(std::exchange(other.array_, vacant())) {}
  // New elements, with the values of an expression or of a view of another type.
  template <ExpressionOfRank<Rank> X>
  View(const X& values) : View(detail::shapeOf(values.term()), values) {}

  // A deep copy.
  View clone() const { return View(array_.shape, *this); }

  // The right side may overlap the left in any way.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): that is an overlap like any other.
  View& operator=(const View& other) { return assign(other); }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): `m.row(0) = m.row(1)` comes here.
  View& operator=(View&& other) {
    if (!isVacant()) return assign(other);
    std::swap(array_, other.array_);
    return *this;
  }
  template <Operand X>
  View& operator=(const X& x) {
    return assign(x);
  }
#define PVTOL_COMPOUND(symbol)             \
  template <Operand X>                     \
  View& operator symbol## = (const X& x) { \
    return assign(*this symbol x);         \
  }
  PVTOL_COMPOUND(+)
  PVTOL_COMPOUND(-)
  PVTOL_COMPOUND(*)
  PVTOL_COMPOUND(/)
  PVTOL_COMPOUND(%)
  PVTOL_COMPOUND(&)
  PVTOL_COMPOUND(|)
  PVTOL_COMPOUND(^)
  PVTOL_COMPOUND(<<)
  PVTOL_COMPOUND(>>)
#undef PVTOL_COMPOUND

  Length size() const { return array_.shape.size(); }
  Length size(dimension_type axis) const { return array_.shape[checked(axis)]; }
  Length length() const
    requires(Rank == 1)
  {
    return size();
  }
  // In elements.
  stride_type stride(dimension_type axis) const { return array_.strides[checked(axis)]; }
  Map map() const { return {}; }

  // Each of these waits for the device.
  template <std::integral... Indices>
  T get(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "pvtol: get takes one index for each dimension");
    T value{};
    detail::download(at(indices...), &value, kType, 1);
    return value;
  }
  operator T() const
    requires(Rank == 0)
  {
    return get();
  }
  void put(const T& value)
    requires(Rank == 0)
  {
    write(at(), value);
  }
  void put(index_type i, const T& value)
    requires(Rank == 1)
  {
    write(at(i), value);
  }
  void put(index_type i, index_type j, const T& value)
    requires(Rank == 2)
  {
    write(at(i, j), value);
  }
  void put(index_type i, index_type j, index_type k, const T& value)
    requires(Rank == 3)
  {
    write(at(i, j, k), value);
  }

  // The host's range is contiguous and in row order. Its elements are converted.
  template <class Range = std::initializer_list<T>>
  void copy_from(const Range& values) {
    using From = std::remove_cvref_t<decltype(*std::data(values))>;
    static_assert(detail::kIsComplex<T> || !detail::kIsComplex<From>,
                  "pvtol: a complex value does not convert to a real one");
    detail::upload(array_, std::data(values), detail::elementOf<From>(), std::size(values));
  }
  template <class Range>
  void copy_to(Range&& values) const {
    using To = std::remove_reference_t<decltype(*std::data(values))>;
    static_assert(detail::kIsComplex<To> || !detail::kIsComplex<T>,
                  "pvtol: a complex value does not convert to a real one");
    detail::download(array_, std::data(values), detail::elementOf<To>(), std::size(values));
  }
  std::vector<T> to_vector() const {
    constexpr bool kIsPacked = std::is_same_v<T, bool>;
    std::vector<std::conditional_t<kIsPacked, char, T>> values(size());
    detail::download(array_, values.data(), kType, values.size());
    if constexpr (kIsPacked)
      return {values.begin(), values.end()};
    else
      return values;
  }

  // Subviews share the elements.
  template <std::integral... Indices>
  View<T, 0> operator()(Indices... indices) const
    requires(sizeof...(Indices) == Rank)
  {
    return View<T, 0>(at(indices...));
  }
  View operator()(const Domain<Rank>& domain) const {
    detail::Array part = array_;
    for (int axis = 0; axis < Rank; ++axis) part = detail::section(part, axis, domain[axis]);
    return View(part);
  }
  auto slice(dimension_type axis, index_type index) const
    requires(Rank > 0)
  {
    return View<T, Rank - 1>(detail::slice(array_, axis, static_cast<std::int64_t>(index)));
  }
  auto row(index_type index) const
    requires(Rank == 2)
  {
    return slice(0, index);
  }
  auto col(index_type index) const
    requires(Rank == 2)
  {
    return slice(1, index);
  }
  auto diag(stride_type offset = 0) const
    requires(Rank == 2)
  {
    return View<T, 1>(detail::diagonal(array_, offset));
  }
  View transpose() const
    requires(Rank == 2)
  {
    return View(detail::permute(array_, {1, 0, 2}));
  }
  template <dimension_type... Axes>
  View transpose() const
    requires(Rank == 3 && sizeof...(Axes) == 3)
  {
    return View(detail::permute(array_, tuple<Axes...>::axes));
  }
  auto real() const
    requires(detail::kIsComplex<T>)
  {
    return part(0);
  }
  auto imag() const
    requires(detail::kIsComplex<T>)
  {
    return part(1);
  }

  const detail::Array& array() const { return array_; }
  detail::Term term() const { return detail::load(array_); }

 private:
  template <class X>
  View(const detail::Shape& shape, const X& values)
      : array_(detail::allocate(kType, shape, Block::kOrder)) {
    assign(values);
  }

  template <class X>
  View& assign(const X& x) {
    static_assert(detail::commonRank<View, X>() == Rank, "pvtol: the two sides differ in rank");
    const detail::Term value = detail::termOf<T>(x);
    if (isVacant() && detail::Traits<X>::rank == Rank)
      return *this = View(detail::shapeOf(value), x);
    detail::assign(array_, value);
    return *this;
  }
  static detail::Array vacant() {
    return {
        .type = kType, .shape = {Rank, {0, Rank > 1 ? 0 : 1, Rank > 2 ? 0 : 1}}, .isVacant = true};
  }
  bool isVacant() const { return array_.isVacant; }
  int checked(int axis) const { return detail::checkedAxis(array_.shape, axis); }
  template <class... Indices>
  detail::Array at(Indices... indices) const {
    return detail::elementAt(array_, {static_cast<std::int64_t>(indices)...});
  }
  static void write(const detail::Array& element, const T& value) {
    detail::upload(element, &value, kType, 1);
  }
  auto part(int which) const { return View<detail::RealOf<T>, Rank>(detail::part(array_, which)); }

  detail::Array array_;
};

// One value on the device: a result that need not visit the host, or a parameter of an Equation.
template <class T>
using Scalar = View<T, 0>;
template <class T = float, class Block = Dense<1, T>, class Map = LocalMap>
using Vector = View<T, 1, Block, Map>;
template <class T = float, class Block = Dense<2, T>, class Map = LocalMap>
using Matrix = View<T, 2, Block, Map>;
template <class T = float, class Block = Dense<3, T>, class Map = LocalMap>
using Tensor = View<T, 3, Block, Map>;

// A view in row order of the program's own memory, which must outlive it and its expressions. The
// program may touch that memory after synchronize().
template <class T, std::integral... Lengths>
auto wrap(T* memory, Lengths... lengths) {
  constexpr int kRank = sizeof...(Lengths);
  using Block = Dense<kRank, T>;
  return View<T, kRank>(Block(Domain<kRank>(static_cast<length_type>(lengths)...), memory));
}

// New elements with the values of an expression.
template <Expression X>
auto evaluate(const X& x) {
  return View<typename X::value_type, X::dim>(Expr(x));
}

}  // namespace pvtol
