#include "pvtol/plan/call.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace pvtol::detail {
namespace {

// A grid's y and z are limited, so a larger one takes several launches. The first arguments say
// where each starts.
constexpr std::int64_t kMaxGridHeight = 65535;
constexpr std::int64_t kMaxGridWidth = 0x7FFFFFFF;
constexpr std::size_t kGridSlots = 3;

// A kernel's parameters may have 4 KiB. An operand that would take too many, with what waits above
// it, is computed beforehand. So is one that would make the kernel slow to compile.
constexpr std::size_t kMaxSlots = 512;
constexpr std::size_t kSlotBudget = 320;
constexpr std::size_t kSlotsPerLevel = 2;
constexpr std::size_t kStepBudget = 4000;

class KernelCache {
 public:
  // Never destroyed, since a static object's destructor may still compute.
  static KernelCache& instance() {
    static auto* cache = new KernelCache;
    return *cache;
  }

  const GeneratedKernel& find(const std::string& key, const std::function<ir::Function()>& make) {
    const std::lock_guard lock(mutex_);
    if (const auto found = kernels_.find(key); found != kernels_.end()) return *found->second;
    const auto function = std::make_shared<const ir::Function>(make());
    std::unique_ptr<GeneratedKernel> kernel(
        new GeneratedKernel{function, Code(printKernels({*function}), function->name)});
    return *kernels_.emplace(key, std::move(kernel)).first->second;
  }

  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return kernels_.size();
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::unique_ptr<GeneratedKernel>> kernels_;
};

}  // namespace

// Turns terms into the steps of one formula. Index arithmetic becomes ordinary steps, so a term is
// lowered at a place: the steps that give its indices.
class Call::Lowering {
 public:
  using Place = std::array<int, kMaxRank>;

  Lowering(Call& call, Reading reading, const Term& produced) : call_(call), reading_(reading) {
    for (int axis = 0; axis < kMaxRank; ++axis) here_[axis] = add({.op = Op::Input, .value = axis});
    if (produced)
      lowered_[{produced, placeOf(*produced, here_)}] =
          add({.op = Op::Input, .type = produced->type, .value = kLeftInput});
  }

  int lower(const Term& term) { return lower(term, here_, 0); }
  const Place& here() const { return here_; }

  void store(const Array& target, const Place& place, int value, int mask) {
    const Binding& binding = call_.bind(target);
    const int offset = offsetOf(binding, place);
    formula_.steps.push_back(
        {Op::Store, target.type, {offset, value, mask}, binding.address.number});
  }

  Formula finish(int result) {
    formula_.result = result;
    return std::move(formula_);
  }

 private:
  static Place placeOf(const Node& node, Place place) {
    std::fill(place.begin() + node.shape.rank, place.end(), kNoStep);
    return place;
  }

  int add(const Step& step) {
    const auto [entry, isNew] = numbers_.try_emplace(step, formula_.steps.size());
    if (isNew) formula_.steps.push_back(step);
    return entry->second;
  }

  int offsetOf(const Binding& binding, const Place& place) {
    int offset = add({.op = Op::Constant});
    for (int axis = 0; axis < binding.array.shape.rank; ++axis) {
      const int stride = add(binding.strides[axis]);
      const int part = add({.op = Op::Mul, .operands = {place[axis], stride, kNoStep}});
      offset = add({.op = Op::Add, .operands = {offset, part, kNoStep}});
    }
    return offset;
  }

  int load(const Array& array, const Place& place) {
    Binding& binding = call_.bind(array);
    const bool isHere = std::equal(place.begin(), place.begin() + array.shape.rank, here_.begin());
    (isHere && reading_ == Reading::InPlace ? binding.isReadInPlace : binding.isReadAnywhere) =
        true;
    return add({Op::Load,
                array.type,
                {offsetOf(binding, place), kNoStep, kNoStep},
                binding.address.number});
  }

  int scalar(const Term& term) {
    const auto [entry, isNew] = call_.scalars_.try_emplace(term);
    if (isNew) {
      entry->second = call_.argument(static_cast<std::int64_t>(term->bits[0]));
      if (isComplex(term->type)) call_.argument(static_cast<std::int64_t>(term->bits[1]));
    }
    return add({.op = Op::Scalar, .type = term->type, .value = entry->second.number});
  }

  bool isOverBudget(std::size_t depth) const {
    return call_.arguments_.size() + kSlotsPerLevel * depth > kSlotBudget ||
           formula_.steps.size() > kStepBudget;
  }

  int lower(const Term& unresolved, const Place& place, std::size_t depth) {
    const Term term = call_.plan_.resolve(unresolved);
    const std::pair key(term, placeOf(*term, place));
    if (const auto found = lowered_.find(key); found != lowered_.end()) return found->second;
    return lowered_[key] = lowerAnew(term, place, depth);
  }

  int lowerAnew(const Term& term, const Place& place, std::size_t depth) {
    const Node& node = *term;
    switch (node.op) {
      case Op::Load: return load(node.array, place);
      case Op::Scalar:
      case Op::Size: return scalar(term);
      case Op::Constant:
        return add(
            {.op = node.op, .type = node.type, .value = static_cast<std::int64_t>(node.bits[0])});
      case Op::Index: return place[node.axis];
      case Op::Input: return add({.op = node.op, .type = node.type, .value = node.variant});
      case Op::Placeholder: refuse("an operand of a kernel's pattern has no value");
      case Op::Checked: call_.plan_.check(term); return lower(node.operands[0], place, depth);
      default: break;
    }
    if (hasKernel(node.op) || (depth != 0 && node.shape.rank != 0 && isOverBudget(depth)))
      return load(call_.plan_.materialize(term), place);

    Place operands = {kNoStep, kNoStep, kNoStep};
    const std::size_t first = node.op == Op::At ? 1 : 0;
    for (std::size_t i = first; i < node.operands.size(); ++i)
      operands[i - first] = lower(node.operands[i], place, depth + 1);
    if (node.op == Op::At) return lower(node.operands[0], operands, depth + 1);
    return add({node.op, node.type, operands});
  }

  Call& call_;
  const Reading reading_;
  Place here_{};
  Formula formula_;
  std::map<Step, int> numbers_;
  std::map<std::pair<Term, Place>, int> lowered_;
};

Call::Call(Plan& plan, std::string name)
    : plan_(plan), name_(std::move(name)), key_(name_ + ':'), arguments_(kGridSlots) {}

Slot Call::argument(std::int64_t value) {
  if (arguments_.size() == kMaxSlots)
    refuse<std::length_error>(
        "one kernel cannot take all of this expression's operands; assign a "
        "part of it to an array");
  arguments_.push_back(value);
  return fixed(Slot{static_cast<int>(arguments_.size() - 1)});
}

Slot Call::addressOf(const Array& array) {
  plan_.keep(array);
  return argument(static_cast<std::int64_t>(array.address));
}

Call::Binding& Call::bind(const Array& array) {
  for (Binding& binding : bindings_)
    if (isSameView(binding.array, array)) return binding;
  Binding binding{array, addressOf(array)};
  for (int axis = 0; axis < array.shape.rank; ++axis) {
    // A device makes vector accesses of a short stride that it can see.
    const std::int64_t stride = array.strides[axis];
    if (axis == fastAxisOf(array) && stride >= -1 && stride <= 2)
      binding.strides[axis] = {.op = Op::Constant, .value = stride};
    else
      binding.strides[axis] = {.op = Op::Scalar, .value = argument(stride).number};
  }
  return bindings_.emplace_back(std::move(binding));
}

Formula Call::keyed(Formula formula) {
  fixed(formula.steps.size());
  fixed(formula.result);
  for (const Step& step : formula.steps) fixed(step);
  return formula;
}

Formula Call::read(const Term& term, Reading reading, const Term& produced) {
  Lowering lowering(*this, reading, produced);
  return keyed(lowering.finish(lowering.lower(term)));
}

Array Call::protect(const Store& store) {
  const Array& target = store.target;
  const bool isEndangered = std::ranges::any_of(bindings_, [&](const Binding& read) {
    const bool isSafe = store.indices.empty() && isSameView(read.array, target);
    return (read.isReadAnywhere || (read.isReadInPlace && !isSafe)) &&
           mayOverlap(read.array, target);
  });
  if (!isEndangered) return target;
  Array spare = temporary(target.type, target.shape, fastAxisOf(target));
  if (!store.isPlain()) plan_.assign(spare, detail::load(target));
  copies_.emplace_back(target, spare);
  return spare;
}

Formula Call::write(const Sink& sink) {
  Lowering lowering(*this, Reading::InPlace, sink.producer);
  struct Lowered {
    Lowering::Place place;
    int value;
    int mask;
  };
  std::vector<Lowered> stores;
  for (const Store& store : sink.stores) {
    Lowering::Place place = lowering.here();
    for (std::size_t i = 0; i < store.indices.size(); ++i)
      place[i] = lowering.lower(store.indices[i]);
    stores.push_back(
        {place, lowering.lower(store.value), store.mask ? lowering.lower(store.mask) : kNoStep});
  }
  for (std::size_t i = 0; i < stores.size(); ++i)
    lowering.store(protect(sink.stores[i]), stores[i].place, stores[i].value, stores[i].mask);
  return keyed(lowering.finish(kNoStep));
}

void Call::launch(const Coordinates& grid, Dim3 block, std::uint32_t sharedBytes,
                  const std::function<void(Writer&)>& generate) {
  define(block, sharedBytes, generate);
  launchPart(grid, 0);
  finish();
}

void Call::define(Dim3 block, std::uint32_t sharedBytes,
                  const std::function<void(Writer&)>& generate) {
  const GeneratedKernel& kernel = KernelCache::instance().find(key_, [&] {
    Writer writer(fmt::format("pvtol_{}_{:016x}", name_, std::hash<std::string>()(key_)),
                  arguments_.size());
    generate(writer);
    return writer.finish();
  });
  launch_ = {&kernel, {.block = block, .sharedBytes = sharedBytes}, std::move(arguments_)};
}

void Call::launchPart(const Coordinates& grid, std::int64_t firstX) {
  if (grid[0] > kMaxGridWidth) refuse<std::length_error>("{} blocks are too many", grid[0]);
  for (std::int64_t z = 0; z < grid[2] && grid[0] != 0; z += kMaxGridHeight) {
    for (std::int64_t y = 0; y < grid[1]; y += kMaxGridHeight) {
      std::ranges::copy(Coordinates{firstX, y, z}, launch_.arguments.begin());
      launch_.geometry.grid = {static_cast<std::uint32_t>(grid[0]),
                               static_cast<std::uint32_t>(std::min(grid[1] - y, kMaxGridHeight)),
                               static_cast<std::uint32_t>(std::min(grid[2] - z, kMaxGridHeight))};
      plan_.add(launch_);
    }
  }
}

void Call::finish() {
  for (const auto& [to, from] : copies_) plan_.assign(to, detail::load(from));
}

Value blockIndex(Writer& writer, int dimension) {
  constexpr ir::Special kIndices[] = {ir::Special::CtaidX, ir::Special::CtaidY,
                                      ir::Special::CtaidZ};
  return wide(writer.special(kIndices[dimension])) + writer.argument(dimension);
}

Value threadIndex(Writer& writer) { return writer.special(ir::Special::TidX); }

std::uint64_t generatedKernelCount() { return KernelCache::instance().size(); }

}  // namespace pvtol::detail
