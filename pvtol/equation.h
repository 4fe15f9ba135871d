// An assignment that is planned once and run often.
#pragma once

#include <string>
#include <vector>

#include "pvtol/view.h"

namespace pvtol {

namespace detail {
class Plan;
}

// It shares its arrays and keeps its temporaries, so one thread at a time may run it. Host scalars
// keep the values that they had; one that changes between runs is a Scalar.
class Equation {
 public:
  template <class T, dimension_type Rank, class Block, class Map, Operand X>
  Equation(const View<T, Rank, Block, Map>& target, const X& value)
      : Equation(target.array(), detail::termOf<T>(value)) {
    static_assert(detail::commonRank<Expr<T, Rank>, X>() == Rank,
                  "pvtol: the two sides differ in rank");
  }

  void operator()() const;

  // The names of the kernels that a run launches, in order.
  std::vector<std::string> kernels() const;
  // One module that holds them.
  std::string ptx() const;

 private:
  Equation(const detail::Array& target, const detail::Term& value);

  std::shared_ptr<const detail::Plan> plan_;
};

// The kernels that would assign the expression to a new array.
template <Expression X>
std::string ptx(const X& x) {
  using T = typename X::value_type;
  const View<T, X::dim> target(detail::allocate(detail::elementOf<T>(), detail::shapeOf(x.term()),
                                                Dense<X::dim, T>::kOrder));
  return Equation(target, x).ptx();
}

struct Statistics {
  std::uint64_t kernels_generated = 0;
  std::uint64_t launches = 0;
};

// Since the program started.
Statistics statistics();

}  // namespace pvtol
