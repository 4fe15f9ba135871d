// The kernel proxy registry: which kernel computes which part of an expression. The library's own
// are found by a node's operation, and the program's by a pattern.
#include <algorithm>
#include <mutex>
#include <utility>

#include "pvtol/kernels/kernels.h"
#include "pvtol/proxy.h"

namespace pvtol::detail {

struct UserProxy {
  std::string name;
  Term pattern;
  int operands = 0;
  ProxyBody body;
  ProxyTest accepts;
};

namespace {

using Proxies = std::vector<std::shared_ptr<const UserProxy>>;

struct Registry {
  std::mutex mutex;
  Proxies proxies;  // The latest first.

  Proxies snapshot() {
    const std::lock_guard lock(mutex);
    return proxies;
  }
};

// Never destroyed, since a static object's destructor may still compute.
Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

// A body may use its own pattern, and then gets what it would without itself.
struct Running {
  static inline thread_local const Running* innermost = nullptr;

  explicit Running(const UserProxy* which) : proxy(which), outer(std::exchange(innermost, this)) {}
  ~Running() { innermost = outer; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  const UserProxy* proxy;
  const Running* outer;
};

bool isSameValue(const Term& a, const Term& b) {
  return a == b || (a->op == Op::Load && b->op == Op::Load && isSameView(a->array, b->array));
}

bool matches(const Node& pattern, const Term& term, std::vector<Term>& operands) {
  if (pattern.type != term->type || pattern.shape.rank != term->shape.rank) return false;
  if (pattern.op == Op::Placeholder) {
    Term& operand = operands[pattern.variant];
    if (!operand) operand = term;
    return isSameValue(operand, term);
  }
  // An extent other than a placeholder's was written into the pattern.
  for (int axis = 0; axis < pattern.shape.rank; ++axis)
    if (pattern.shape[axis] != 1 && pattern.shape[axis] != term->shape[axis]) return false;
  const auto settingsOf = [](const Node& node) {
    return std::tie(node.op, node.axis, node.variant, node.bits);
  };
  if (settingsOf(pattern) != settingsOf(*term)) return false;
  if (pattern.op == Op::Load) return isSameView(pattern.array, term->array);
  return std::ranges::equal(
      pattern.operands, term->operands,
      [&](const Term& part, const Term& other) { return matches(*part, other, operands); });
}

class Rewriter {
 public:
  explicit Rewriter(Proxies proxies) : proxies_(std::move(proxies)) {}

  Term operator()(const Term& term) {
    if (term->operands.empty()) return term;
    if (const auto found = done_.find(term); found != done_.end()) return found->second;
    Node node = proxyFor(term);
    // The operation of a reduction or a scan has no arrays to hand to a kernel.
    const std::size_t count =
        node.op == Op::Reduce || node.op == Op::Scan ? 1 : node.operands.size();
    for (std::size_t i = 0; i < count; ++i) node.operands[i] = (*this)(node.operands[i]);
    return done_[term] = withOperands(node, node.operands);
  }

 private:
  Node proxyFor(const Term& term) const {
    for (const auto& proxy : proxies_) {
      std::vector<Term> operands(proxy->operands);
      if (!matches(*proxy->pattern, term, operands)) continue;
      std::vector<Shape> shapes = {term->shape};
      for (const Term& operand : operands) shapes.push_back(operand->shape);
      if (!proxy->accepts || proxy->accepts(shapes))
        return {.op = Op::Proxy,
                .type = term->type,
                .shape = term->shape,
                .operands = operands,
                .proxy = proxy};
    }
    return *term;
  }

  const Proxies proxies_;
  std::map<Term, Term> done_;
};

void planProxy(Plan& plan, const Sink& sink) {
  const Node& node = *sink.producer;
  const auto isInRowOrder = [](const Array& array) {
    return isDense(array, orderFrom(array.shape.rank));
  };
  std::vector<Array> arrays(1);
  for (const Term& operand : node.operands) {
    if (operand->op == Op::Load && isInRowOrder(operand->array)) {
      arrays.push_back(operand->array);
    } else {
      arrays.push_back(temporary(operand->type, operand->shape));
      plan.assign(arrays.back(), operand);
    }
  }
  const Store& store = sink.stores[0];
  const bool isDirect = sink.stores.size() == 1 && store.isPlain() &&
                        store.value == sink.producer && isInRowOrder(store.target) &&
                        std::ranges::none_of(arrays, [&](const Array& array) {
                          return mayOverlap(array, store.target);
                        });
  arrays[0] = isDirect ? store.target : temporary(node.type, node.shape);
  plan.add([proxy = node.proxy, arrays] {
    const Running running(proxy.get());
    proxy->body(arrays);
  });
  if (!isDirect) planAs(plan, sink, load(arrays[0]));
}

constexpr BuiltInKernel kBuiltInKernels[] = {
    {Op::Reduce, "reduce", planReduce},       {Op::Scan, "scan", planScan},
    {Op::Search, "search", planSearch},       {Op::Fft, "fft", planFft},
    {Op::Convolve, "convolve", planConvolve}, {Op::Product, "product", planProduct},
    {Op::Proxy, nullptr, planProxy}};

void inspectPattern(const std::string& name, const Node& node, std::vector<bool>& isUsed) {
  if (node.op == Op::Size)
    refuse("the pattern of kernel '{}' depends on sizes, as a shift, a subview or a gather does",
           name);
  if (node.op == Op::Placeholder) isUsed[node.variant] = true;
  for (const Term& operand : node.operands) inspectPattern(name, *operand, isUsed);
}

}  // namespace

const BuiltInKernel& builtInKernel(Op op) {
  return *std::ranges::find(kBuiltInKernels, op, &BuiltInKernel::op);
}

Term withUserKernels(const Term& term) {
  Proxies proxies = registry().snapshot();
  for (const Running* running = Running::innermost; running != nullptr; running = running->outer)
    std::erase_if(proxies, [&](const auto& proxy) { return proxy.get() == running->proxy; });
  return proxies.empty() || !term ? term : Rewriter(std::move(proxies))(term);
}

void registerProxy(const std::string& name, Term pattern, int operands, ProxyBody body,
                   ProxyTest accepts) {
  std::vector<bool> isUsed(operands);
  inspectPattern(name, *pattern, isUsed);
  if (pattern->operands.empty() || std::ranges::count(isUsed, false) != 0)
    refuse("the pattern of kernel '{}' must compute something from all of its operands", name);
  const std::lock_guard lock(registry().mutex);
  Proxies& proxies = registry().proxies;
  if (std::ranges::count(proxies, name, &UserProxy::name) != 0)
    refuse("a kernel named '{}' is registered already", name);
  proxies.insert(proxies.begin(),
                 std::make_shared<const UserProxy>(UserProxy{name, std::move(pattern), operands,
                                                             std::move(body), std::move(accepts)}));
}

}  // namespace pvtol::detail

namespace pvtol {

void unregister_kernel(const std::string& name) {
  const std::lock_guard lock(detail::registry().mutex);
  if (std::erase_if(detail::registry().proxies,
                    [&](const auto& proxy) { return proxy->name == name; }) == 0)
    detail::refuse("the program has registered no kernel named '{}'", name);
}

std::vector<std::string> registered_kernels() {
  std::vector<std::string> names;
  for (const auto& proxy : detail::registry().snapshot()) names.push_back(proxy->name);
  for (const detail::BuiltInKernel& kernel : detail::kBuiltInKernels)
    if (kernel.name != nullptr) names.emplace_back(kernel.name);
  return names;
}

}  // namespace pvtol
