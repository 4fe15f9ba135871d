#include "pvtol/plan/plan.h"

#include "pvtol/kernels/kernels.h"

namespace pvtol::detail {

Array temporary(Element type, const Shape& shape, int fastAxis) {
  return allocate(type, shape, orderFrom(shape.rank, fastAxis));
}

void Plan::run() const {
  for (const auto& step : steps_) {
    if (const auto* launch = std::get_if<Launch>(&step))
      launch->kernel->code.launch(launch->geometry,
                                  std::array{std::as_bytes(std::span(launch->arguments))});
    else
      std::get<HostStep>(step)();
  }
}

std::vector<const GeneratedKernel*> Plan::kernels() const {
  std::vector<const GeneratedKernel*> kernels;
  for (const auto& step : steps_)
    if (const auto* launch = std::get_if<Launch>(&step)) kernels.push_back(launch->kernel);
  return kernels;
}

void Plan::store(Sink sink) {
  if (sink.shape.size() == 0) return;
  sink.producer = nullptr;
  const auto look = [&](const Term& term) {
    if (!sink.producer) sink.producer = findKernel(term, sink.shape);
  };
  for (const Store& store : sink.stores) {
    for (const Term& index : store.indices) look(index);
    look(store.value);
  }
  if (sink.producer)
    builtInKernel(sink.producer->op).plan(*this, sink);
  else
    planElementwise(*this, sink);
}

Array Plan::materialize(const Term& term) {
  const Term value = resolve(term);
  if (value->op == Op::Load) return value->array;
  Array array = temporary(value->type, value->shape, value->fastAxis);
  assign(array, value);
  substitute(value, load(array));
  return array;
}

void Plan::check(const Term& checked) {
  if (checked->shape.size() == 0 || !checked_.insert(checked).second) return;
  Shape indexed{.rank = static_cast<int>(checked->operands.size()) - 1};
  for (int axis = 0; axis < indexed.rank; ++axis)
    indexed.extents[axis] = static_cast<std::int64_t>(checked->operands[1 + axis]->bits[0]);
  // As unsigned numbers, negative indices are the largest.
  const Term larger =
      perform(Op::Max, input(Element::U64, kLeftInput), input(Element::U64, kRightInput));
  const Array worst =
      materialize(reduce(cast(checked->operands[0], Element::U64), kAllAxes, larger, {}));
  add([worst, indexed, axis = checked->axis] {
    std::int64_t index = 0;
    copyFromDevice(&index, worst.address, sizeof index);
    checkIndex(indexed, axis, index);
  });
}

void Plan::substitute(const Term& term, Term replacement) {
  replacements_[term] = std::move(replacement);
}

const Term& Plan::resolve(const Term& term) const {
  const auto found = replacements_.find(term);
  return found == replacements_.end() ? term : resolve(found->second);
}

Term Plan::findKernel(const Term& term, const Shape& shape,
                      const std::function<bool(const Node&)>& suits) const {
  if (!resolve(term)->leadsToKernel) return nullptr;
  std::set<const Node*> seen;
  for (std::vector<Term> work = {term}; !work.empty();) {
    const Term next = resolve(work.back());
    work.pop_back();
    if (!next->leadsToKernel || next->shape != shape || !seen.insert(next.get()).second) continue;
    if (!hasKernel(next->op))
      work.insert(work.end(), next->operands.rbegin(), next->operands.rend());
    else if (!suits || suits(*next))
      return next;
  }
  return nullptr;
}

Term Plan::flatten(const Term& term, const Order& order) const {
  std::map<const Node*, Term> done;
  const std::function<Term(const Term&)> visit = [&](const Term& unresolved) -> Term {
    const Term& node = resolve(unresolved);
    if (node->shape.rank == 0) return node;
    if (node->op == Op::Load)
      return isDense(node->array, order) ? load(flattened(node->array)) : nullptr;
    if (!isElementwise(node->op)) return nullptr;
    if (const auto found = done.find(node.get()); found != done.end()) return found->second;
    Node flat = *node;
    flat.shape = shapeOf(node->shape.size());
    for (Term& operand : flat.operands) {
      operand = visit(operand);
      if (!operand) return nullptr;
    }
    return done[node.get()] = withOperands(flat, flat.operands);
  };
  return visit(term);
}

}  // namespace pvtol::detail
