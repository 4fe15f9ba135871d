// The launches that carry out a statement.
//
// An expression is cut at the nodes that have kernels of their own. The topmost of them computes
// the rest of the expression as it stores its result, and each computes the elementwise part of its
// operands as it loads them. Only what lies between two kernels goes through a temporary.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "pvtol/plan/sink.h"
#include "pvtol/runtime/device.h"

namespace ocelot::ir {
struct Function;
}

namespace pvtol::detail {

struct GeneratedKernel {
  std::shared_ptr<const ocelot::ir::Function> function;
  Code code;
};

struct Launch {
  const GeneratedKernel* kernel = nullptr;  // It lives as long as the process.
  Geometry geometry;
  std::vector<std::uint64_t> arguments;
};

class Plan {
 public:
  using HostStep = std::function<void()>;

  void run() const;
  std::vector<const GeneratedKernel*> kernels() const;

  // The rest is for planning. Each call adds what it needs after the steps that are there.
  void store(Sink sink);
  void assign(const Array& target, const Term& value) { store(Sink::of(target, value)); }
  // Computes the term into a temporary, unless it is an array already or has been computed before.
  Array materialize(const Term& term);
  // Has the run throw if an index of a Checked node is out of range.
  void check(const Term& checked);

  // From now on `resolve` gives the replacement, which has the same value.
  void substitute(const Term& term, Term replacement);
  const Term& resolve(const Term& term) const;
  // A node of that shape with a kernel of its own, which only elementwise operations lead to.
  Term findKernel(const Term& term, const Shape& shape,
                  const std::function<bool(const Node&)>& suits = {}) const;
  // The same elements as a vector, if all the arrays beneath are dense in that order. Else null.
  Term flatten(const Term& term, const Order& order) const;

  void add(Launch launch) { steps_.emplace_back(std::move(launch)); }
  void add(HostStep step) { steps_.emplace_back(std::move(step)); }
  void keep(const Array& array) { storage_.push_back(array.storage); }

 private:
  std::vector<std::variant<Launch, HostStep>> steps_;
  std::vector<std::shared_ptr<Storage>> storage_;
  std::map<Term, Term> replacements_;
  std::set<Term> checked_;
};

// Dense, and contiguous along that axis if there is one.
Array temporary(Element type, const Shape& shape, int fastAxis = -1);

}  // namespace pvtol::detail
