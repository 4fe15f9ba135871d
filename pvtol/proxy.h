// The program's own kernels, and the registry that puts them in the place of expressions.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "pvtol/view.h"

namespace pvtol {
namespace detail {

class Code;

// These take the result first, and then the operands.
using ProxyBody = std::function<void(std::span<const Array>)>;
using ProxyTest = std::function<bool(std::span<const Shape>)>;

void registerProxy(const std::string& name, Term pattern, int operands, ProxyBody body,
                   ProxyTest accepts);

template <class Pattern, class Result, class... Operands, std::size_t... I>
void registerProxy(const std::string& name, const Pattern& pattern,
                   const std::function<void(Result, Operands...)>& body, ProxyTest accepts,
                   std::index_sequence<I...> /*numbers*/) {
  const auto stand = []<class V>(std::type_identity<V>, int number) {
    return Expr<ValueOf<V>, V::dim>(placeholder(elementOf<ValueOf<V>>(), V::dim, number));
  };
  const auto traced = pattern(stand(std::type_identity<std::decay_t<Operands>>(), I)...);
  using Target = std::decay_t<Result>;
  static_assert(std::is_same_v<decltype(traced), const Expr<ValueOf<Target>, Target::dim>>,
                "pvtol: the kernel's first parameter must have the pattern's type and rank");
  const auto call = [body](std::span<const Array> arrays) {
    Target result(arrays[0]);
    body(result, std::decay_t<Operands>(arrays[I + 1])...);
  };
  registerProxy(name, traced.term(), sizeof...(I), call, std::move(accepts));
}

template <class Result, class... Operands>
auto operandNumbers(const std::function<void(Result, Operands...)>& /*body*/) {
  return std::index_sequence_for<Operands...>();
}

}  // namespace detail

using detail::Shape;

// From now on, `body(result, operands...)` computes each part of an expression that has the form of
// `pattern(operands...)`, a generic function. The views that the body takes give the types and
// ranks. They are dense and in row order, and the result overlaps no operand. `accepts` may decline
// a match by the shapes of the same views. The largest part wins, and then the latest kernel.
template <class Pattern, class Body>
void register_kernel(const std::string& name, const Pattern& pattern, Body body,
                     std::function<bool(std::span<const Shape>)> accepts = {}) {
  const std::function typed(std::move(body));
  detail::registerProxy(name, pattern, typed, std::move(accepts), detail::operandNumbers(typed));
}

// Equations that were set up before go on using it.
void unregister_kernel(const std::string& name);

// The program's, from the latest, and then the library's.
std::vector<std::string> registered_kernels();

// A kernel in PTX, which runs in order with the library's.
class Kernel {
 public:
  struct Extent {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
  };

  Kernel(std::string ptx, std::string entry);

  // A view is passed as the address of its first element.
  template <class... Arguments>
  void operator()(Extent grid, Extent block, const Arguments&... arguments) const {
    launch(grid, block, {bytesOf(arguments)...});
  }

 private:
  using Bytes = std::span<const std::byte>;

  template <class X>
  static Bytes bytesOf(const X& x) {
    if constexpr (requires { x.array().address; }) {
      return bytesOf(x.array().address);
    } else {
      static_assert(std::is_trivially_copyable_v<X>,
                    "pvtol: a kernel takes views and plain values");
      return std::as_bytes(std::span(&x, 1));
    }
  }
  void launch(Extent grid, Extent block, const std::vector<Bytes>& arguments) const;

  std::shared_ptr<const detail::Code> code_;
};

}  // namespace pvtol
