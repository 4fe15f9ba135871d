// What a program's statements do: each checks its shapes, makes a plan and runs it.
#include "pvtol/equation.h"
#include "pvtol/kernels/kernels.h"
#include "pvtol/plan/call.h"
#include "pvtol/proxy.h"

namespace pvtol::detail {
namespace {

Plan planOf(Sink sink) {
  for (Store& store : sink.stores) store.value = withUserKernels(store.value);
  Plan plan;
  plan.store(std::move(sink));
  return plan;
}

void requireShape(const Array& target, const Shape& shape) {
  if (shape.rank != 0 && shape != target.shape)
    refuse("a value of the shape {} cannot be assigned to the shape {}", spell(shape),
           spell(target.shape));
}

// Other vacant views are empty, but a Scalar always has one element.
void requireElements(const Array& array) {
  if (array.isVacant && array.shape.rank == 0)
    refuse("a Scalar that was moved from has no element");
}

Plan planAssignment(const Array& target, const Term& value) {
  requireElements(target);
  requireValue(value);
  requireShape(target, value->shape);
  return planOf(Sink::of(target, value));
}

// Whether the host's elements are just the array's bytes.
bool isLikeHost(const Array& array, Element type, std::size_t count) {
  requireElements(array);
  if (count != static_cast<std::size_t>(array.shape.size()))
    refuse("a range of the shape [{}] does not match the shape {}", count, spell(array.shape));
  return type == array.type && isDense(array, orderFrom(array.shape.rank));
}

// How many flags are set up to each, itself included.
Term countUpTo(const Term& flags) {
  const Element type = flags->shape.size() >> 31 != 0 ? Element::S64 : Element::S32;
  return cast(scan(cast(flags, type), 0, addition(type), false), Element::S64);
}

std::int64_t countAll(const Term& flags) {
  std::int64_t count = 0;
  evaluateInto(&count,
               reduce(cast(flags, Element::S64), kAllAxes, addition(Element::S64), constant(0)));
  return count;
}

}  // namespace

void assign(const Array& target, const Term& value) { planAssignment(target, value).run(); }

void evaluateInto(void* result, const Term& scalar) {
  const Array cell = temporary(scalar->type, {});
  assign(cell, scalar);
  copyFromDevice(result, cell.address, bytesOf(cell.type));
}

void upload(const Array& array, const void* from, Element type, std::size_t count) {
  const bool isDirect = isLikeHost(array, type, count);
  const Array staged = isDirect ? array : temporary(type, array.shape);
  copyToDevice(staged.address, from, count * bytesOf(type));
  if (!isDirect) assign(array, cast(load(staged), array.type));
}

void download(const Array& array, void* to, Element type, std::size_t count) {
  const bool isDirect = isLikeHost(array, type, count);
  const Array staged = isDirect ? array : temporary(type, array.shape);
  if (!isDirect) assign(staged, cast(load(array), type));
  copyFromDevice(to, staged.address, count * bytesOf(type));
}

void scatter(const Array& target, std::vector<Term> indices, const Term& values) {
  for (Term& index : indices) index = withUserKernels(index);
  const Term all = conform(values, indices);
  planOf({all->shape, {{target, all, checkedIndices(std::move(indices), target.shape)}}}).run();
}

std::int64_t compact(const Array& target, const Term& values, const Term& flags) {
  const Shape shape = commonShape(values->shape, flags->shape);
  if (shape.size() == 0) return 0;
  const Term isKept = withUserKernels(flags);
  const Term counted = countUpTo(isKept);
  const Term fits = perform(Op::LessOrEqual, counted, size(target.shape[0]));
  const Term isLast = perform(Op::Equal, indexAlong(shape, 0), size(shape[0] - 1));
  const Array total = temporary(Element::S64, shapeOf(1));
  Plan plan;
  plan.store(
      {shape,
       {{target, withUserKernels(values), {counted - constant(1)}, perform(Op::And, isKept, fits)},
        {total, counted, {constant(0)}, isLast}}});
  plan.run();
  std::int64_t count = 0;
  download(total, &count, total.type, 1);
  if (count > target.shape[0])
    refuse("values of the shape [{}] do not fit the shape {}", count, spell(target.shape));
  return count;
}

std::int64_t split(const Array& target, const Term& values, const Term& flags) {
  const Shape shape = commonShape(values->shape, flags->shape);
  requireShape(target, shape);
  const std::int64_t count = countAll(flags);
  const Term isSet = withUserKernels(flags);
  const Term counted = countUpTo(isSet);
  const Term place =
      choose(isSet, counted + size(shape[0] - count - 1), indexAlong(shape, 0) - counted);
  planOf({shape, {{target, values, {place}}}}).run();
  return count;
}

void sort(const Array& sortedKeys, const Array& sortedValues, const Term& keys,
          const Term& values) {
  requireShape(sortedKeys, keys->shape);
  if (values) requireShape(sortedValues, commonShape(keys->shape, values->shape));
  Plan plan;
  planSort(plan, sortedKeys, sortedValues, withUserKernels(keys), withUserKernels(values));
  plan.run();
}

}  // namespace pvtol::detail

namespace pvtol {

Equation::Equation(const detail::Array& target, const detail::Term& value)
    : plan_(std::make_shared<const detail::Plan>(detail::planAssignment(target, value))) {}

void Equation::operator()() const { plan_->run(); }

std::vector<std::string> Equation::kernels() const {
  std::vector<std::string> names;
  for (const detail::GeneratedKernel* kernel : plan_->kernels())
    names.push_back(kernel->code.name());
  return names;
}

std::string Equation::ptx() const {
  std::set<const detail::GeneratedKernel*> seen;
  std::vector<ocelot::ir::Function> functions;
  for (const detail::GeneratedKernel* kernel : plan_->kernels())
    if (seen.insert(kernel).second) functions.push_back(*kernel->function);
  return detail::printKernels(std::move(functions));
}

Statistics statistics() { return {detail::generatedKernelCount(), detail::launchCount()}; }

Kernel::Kernel(std::string ptx, std::string entry)
    : code_(std::make_shared<const detail::Code>(std::move(ptx), std::move(entry))) {
  code_->validate();
}

void Kernel::launch(Extent grid, Extent block, const std::vector<Bytes>& arguments) const {
  code_->launch({{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}}, arguments);
}

}  // namespace pvtol
