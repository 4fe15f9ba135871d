#include "instrumentation/graft.h"

#include <algorithm>
#include <map>

namespace ocelot::instrumentation {
namespace {

using Kind = ir::Operand::Kind;

class Grafter {
 public:
  Grafter(ir::Module& whole, const ir::Module& extract) : whole_(whole), extract_(extract) {}

  ir::FunctionId add(ir::Function function) {
    const ir::FunctionId id = whole_.functions.size();
    whole_.functions.push_back({.name = function.name});
    for (ir::Block& block : function.blocks)
      for (ir::Instruction& instruction : block.instructions)
        for (ir::Operand& source : instruction.sources)
          if (source.kind == Kind::Global || source.kind == Kind::Function)
            source.id = idOf(source);
    whole_.functions[id] = std::move(function);
    return id;
  }

 private:
  std::uint32_t idOf(const ir::Operand& symbol) {
    const std::pair key(symbol.kind, symbol.id);
    if (!ids_.contains(key))
      ids_[key] = symbol.kind == Kind::Global ? variableFor(extract_.variables[symbol.id])
                                              : functionFor(extract_.functions[symbol.id]);
    return ids_[key];
  }

  ir::VariableId variableFor(const ir::Variable& variable) {
    std::vector<ir::Variable>& all = whole_.variables;
    const std::size_t id = std::ranges::find(all, variable.name, &ir::Variable::name) - all.begin();
    // Inlining moves a callee's shared variables here, whose names need not be unique.
    const bool isOwn =
        variable.space == ir::Mod::Shared && variable.linkage == ir::Linkage::Internal;
    if (id != all.size() && !isOwn) return id;
    all.push_back(variable);
    if (isOwn) all.back().name = "__lynx_shared_" + std::to_string(all.size());
    return all.size() - 1;
  }

  ir::FunctionId functionFor(const ir::Function& function) {
    const auto found = std::ranges::find(whole_.functions, function.name, &ir::Function::name);
    return found != whole_.functions.end() ? found - whole_.functions.begin() : add(function);
  }

  ir::Module& whole_;
  const ir::Module& extract_;
  std::map<std::pair<Kind, std::uint32_t>, std::uint32_t> ids_;
};

}  // namespace

void graft(ir::Module& whole, const ir::Module& extract, const std::string& name) {
  ir::Function kernel = extract.functions[0];
  kernel.name = name;
  Grafter(whole, extract).add(std::move(kernel));
}

}  // namespace ocelot::instrumentation
