#include "translator/llvm/explanation.h"

#include <fmt/format.h>

#include "ocelot/ir/place.h"

namespace ocelot::translator {

using ir::Opcode;

void Explanation::beginSubkernel(const transforms::Subkernel& subkernel, bool isSerial,
                                 unsigned lanes) {
  endSubkernel();
  const std::string start = isSerial             ? "in serial form"
                            : subkernel.cut == 0 ? "from the entry"
                            : subkernel.start.line == 0
                                ? "from a yield or a pause"
                                : "from the barrier at " + ir::placeOf(module_, subkernel.start);
  const std::string width =
      subkernel.gang > 1
          ? fmt::format("{} threads at a time, in vectors of {}", subkernel.gang, lanes)
      : isSerial ? "one thread at a time"
                 : "one thread at a time, since scattered accesses would waste vectors";
  text_ += fmt::format("  subkernel {}: {}\n", start, width);
}

void Explanation::endSubkernel() {
  for (const auto& [line, texts] : std::exchange(remarks_, {}))
    for (const std::string& text : texts) text_ += text;
}

std::string Explanation::finish() {
  endSubkernel();
  return std::move(text_);
}

void Explanation::remark(const ir::Instruction& access, const std::string& text) {
  // Slots and cells have no line, and parameters are no one's worry.
  if (access.origin.line == 0 || access.has(ir::Mod::Param)) return;
  const std::string_view space =
      access.has(ir::Mod::Context) ? "local" : ir::spelling(access.space());
  remarks_[access.origin.line].insert(
      fmt::format("    {}: {} {}: {}\n", ir::placeOf(module_, access.origin), space,
                  access.opcode == Opcode::Ld ? "load" : "store", text));
}

void Explanation::remarkScattered(const Gang& gang, const ir::Instruction& access,
                                  const std::string& how) {
  const ir::Operand& address = access.sources[0];
  const analysis::Shape shape = gang.likelyShapeOf(address);
  const std::string cause = access.pick(ir::kOrders) != ir::Mod::None ? "it is volatile or ordered"
                            : shape.isVarying()
                                ? causeOf(gang, address)
                                : "in bytes its address is " +
                                      gang.algebra(gang.function().typeOf(address)).describe(shape);
  remark(access, fmt::format("{}, because {}", how, cause));
}

// Follows the address back to the first value that has no shape though its sources have.
std::string Explanation::causeOf(const Gang& gang, const ir::Operand& address) const {
  const ir::Instruction* root = gang.definitionOf(address);
  for (std::set<const ir::Instruction*> seen; ir::effectsOf(*root) == ir::effect::Pure;) {
    seen.insert(root);
    const auto source = std::ranges::find_if(root->sources, [&](const ir::Operand& operand) {
      return gang.likelyShapeOf(operand).isVarying() && !seen.contains(gang.definitionOf(operand));
    });
    if (source == root->sources.end()) break;
    root = gang.definitionOf(*source);
  }
  const std::string place =
      root->origin.line != 0 ? " at " + ir::placeOf(module_, root->origin) : "";
  switch (root->opcode) {
    case Opcode::Ld:
      return place.empty() ? "its address was stored at a barrier"
                           : "its address depends on data loaded" + place;
    case Opcode::Mul: return "its stride is known only at run time, from the product" + place;
    case Opcode::Phi:
    case Opcode::Selp: return "its address depends on the path that each thread took" + place;
    default: return fmt::format("its address passes through {}{}", ir::formOf(*root), place);
  }
}

}  // namespace ocelot::translator
