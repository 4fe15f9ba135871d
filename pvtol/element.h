// The types that an array can hold, and what arithmetic makes of them.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <type_traits>

namespace pvtol::detail {

enum class Element : std::uint16_t {
  Bool,
  S8,
  S16,
  S32,
  S64,
  U8,
  U16,
  U32,
  U64,
  F32,
  F64,
  C32,
  C64
};

template <class T>
struct Parts {
  using type = T;
};
template <class T>
struct Parts<std::complex<T>> {
  using type = T;
};

template <class T>
using RealOf = typename Parts<T>::type;
template <class T>
inline constexpr bool kIsComplex = !std::is_same_v<RealOf<T>, T>;

template <class T>
concept Numeric = std::is_arithmetic_v<T> || kIsComplex<T>;

template <class T>
constexpr Element elementOf() {
  static_assert(!std::is_same_v<RealOf<T>, long double>, "pvtol: PTX has no long double");
  static_assert(std::is_floating_point_v<RealOf<T>> || (std::is_integral_v<T> && sizeof(T) <= 8),
                "pvtol: an element is an integer, float, double, or a complex float or double");
  if (std::is_same_v<T, bool>) return Element::Bool;
  if (kIsComplex<T>) return sizeof(T) == 8 ? Element::C32 : Element::C64;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Element::F32 : Element::F64;
  const Element narrowest = std::is_signed_v<T> ? Element::S8 : Element::U8;
  return static_cast<Element>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

template <class... Ts>
struct CommonType {
  using Real = std::common_type_t<RealOf<Ts>...>;
  static constexpr bool kAnyComplex = (kIsComplex<Ts> || ...);
  using type = std::conditional_t<kAnyComplex, std::complex<Real>, Real>;
};

// As in C++, extended to mixtures of real and complex types.
template <class... Ts>
using Common = typename CommonType<Ts...>::type;
template <class... Ts>
using Promoted = Common<int, Ts...>;
// What <cmath> computes in.
template <class... Ts>
using Floating = Common<std::conditional_t<std::is_integral_v<Ts>, double, Ts>...>;
template <class T>
using ComplexOf = std::complex<RealOf<Floating<T>>>;

}  // namespace pvtol::detail
