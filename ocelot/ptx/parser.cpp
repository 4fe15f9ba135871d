#include "ocelot/ptx/parser.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include "ocelot/ir/verifier.h"
#include "ocelot/ptx/body_parser.h"
#include "ocelot/ptx/linker.h"

namespace ocelot::ptx {
namespace {

using ir::FunctionId;
using ir::Operand;

// Goes by tokens, so that a fault in a body that the kernel never reaches does not fail it.
void findFunctionsNamedOutsideCalls(const Outline& outline, Lexer lexer,
                                    std::set<FunctionId>& found) {
  bool isInCall = false;
  std::size_t depth = 0;
  do {
    const Token token = lexer.next();
    if (token.text == "{") ++depth;
    if (token.text == "}") --depth;
    if (token.text == "call" || token.text == ";") isInCall = token.text == "call";
    if (token.kind != Token::Kind::Name || isInCall) continue;
    if (const Operand symbol = outline.find(token.text); symbol.kind == Operand::Kind::Function)
      found.insert(symbol.id);
  } while (depth != 0 && !lexer.sees(Token::Kind::End));
}

std::set<FunctionId> findAddressTaken(const Outline& outline) {
  std::set<FunctionId> found;
  for (const std::optional<Body>& body : outline.bodies)
    if (body) findFunctionsNamedOutsideCalls(outline, body->start, found);
  for (const ir::Variable& variable : outline.module.variables) {
    if (!variable.initializer) continue;
    for (const ir::Relocation& relocation : variable.initializer->relocations)
      if (const Operand symbol = outline.find(relocation.symbol);
          symbol.kind == Operand::Kind::Function)
        found.insert(symbol.id);
  }
  return found;
}

// Hands out new ids in the order of first request.
class Renumbering {
 public:
  std::uint32_t operator[](std::uint32_t old) {
    const auto [entry, isNew] = newIds_.try_emplace(old, oldIds_.size());
    if (isNew) oldIds_.push_back(old);
    return entry->second;
  }
  const std::vector<std::uint32_t>& oldIds() const { return oldIds_; }

 private:
  std::unordered_map<std::uint32_t, std::uint32_t> newIds_;
  std::vector<std::uint32_t> oldIds_;
};

// Passes trust these forms, so a program's PTX must not hold them.
void refuseOwnForms(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.opcode > ir::Opcode::Verbatim ||
      instruction.pick({ir::Mod::Context, ir::Mod::Uniform, ir::Mod::Quads}) != ir::Mod::None ||
      std::ranges::count(instruction.sources, special(ir::Special::Thread)) != 0)
    throw Error(
        ErrorKind::InvalidPtx, module.positionOf(instruction),
        fmt::format("this '{}' is not PTX: only Ocelot's passes write it", formOf(instruction)));
}

std::deque<Outline> outlineAll(std::vector<Source> sources) {
  std::deque<Outline> objects;
  for (Source& source : sources)
    objects.emplace_back(std::move(source.text), std::move(source.name));
  return objects;
}

// Renumbers the files of source locations, which instructions share.
class FileShift {
 public:
  explicit FileShift(std::uint32_t distance) : distance_(distance) {}

  using Location = std::shared_ptr<const ir::SourceLocation>;

  Location operator()(const Location& location) {
    if (!location || distance_ == 0) return location;
    Location& shifted = shifted_[location];
    if (!shifted) {
      auto copy = std::make_shared<ir::SourceLocation>(*location);
      copy->file += distance_;
      copy->inlinedAt = (*this)(location->inlinedAt);
      shifted = std::move(copy);
    }
    return shifted;
  }

 private:
  std::uint32_t distance_;
  std::map<Location, Location> shifted_;
};

}  // namespace

ir::Module parse(std::string text, std::string name) {
  const Outline outline(std::move(text), std::move(name));
  ir::Module module = outline.module;
  for (FunctionId id = 0; id < module.functions.size(); ++id) {
    module.functions[id] = parseBody(outline, id);
    verify(module, module.functions[id]);
  }
  return module;
}

struct IndexedModule::Index {
  explicit Index(std::vector<Source> sources)
      : objects(outlineAll(std::move(sources))), linked(objects) {}

  const Outline& objectOf(FunctionId id) const {
    return objects[linked.functionSources[id].object];
  }
  bool isDefined(FunctionId id) const {
    return objectOf(id).bodies[linked.functionSources[id].id].has_value();
  }

  // What a call through a pointer can reach. Finding these means reading every body, which most
  // modules never need.
  const std::set<FunctionId>& indirectCallees() const {
    std::call_once(searched, [&] {
      for (std::size_t object = 0; object < objects.size(); ++object)
        for (const FunctionId own : findAddressTaken(objects[object]))
          if (const FunctionId id = linked.ids[object].functions[own];
              isDefined(id) && !linked.module.functions[id].isKernel)
            callees.insert(id);
    });
    return callees;
  }

  // With the ids of the linked program.
  ir::Function parseLinked(FunctionId id) const {
    const auto [number, own] = linked.functionSources[id];
    const Outline& object = objects[number];
    const LinkedProgram::Ids& ids = linked.ids[number];
    ir::Function function = parseBody(object, own);
    verify(object.module, function);
    function.name = linked.module.functions[id].name;
    function.address = linked.module.functions[id].address;
    FileShift shift(ids.firstFile);
    for (ir::Block& block : function.blocks) {
      for (ir::Instruction& instruction : block.instructions) {
        refuseOwnForms(object.module, instruction);
        instruction.origin.source = shift(instruction.origin.source);
        for (Operand& source : instruction.sources) {
          if (source.kind == Operand::Kind::Global) source.id = ids.variables[source.id];
          if (source.kind != Operand::Kind::Function) continue;
          const ir::Function& declared = object.module.functions[source.id];
          source.id = ids.functions[source.id];
          if (!haveSameSignature(declared, linked.module.functions[source.id]))
            throw Error(ErrorKind::InvalidPtx, object.module.positionOf(instruction),
                        fmt::format("'{}' has other parameters in {}", demangle(declared.name),
                                    objectOf(source.id).module.name));
        }
      }
    }
    return function;
  }

  const std::deque<Outline> objects;
  const LinkedProgram linked;
  mutable std::once_flag searched;
  mutable std::set<FunctionId> callees;
};

IndexedModule::IndexedModule(std::string text, std::string name) {
  std::vector<Source> objects;
  objects.push_back({std::move(name), std::move(text)});
  index_ = std::make_unique<Index>(std::move(objects));
}

IndexedModule::IndexedModule(std::vector<Source> objects)
    : index_(std::make_unique<Index>(std::move(objects))) {}

IndexedModule::~IndexedModule() = default;

const ir::Module& IndexedModule::declarations() const { return index_->linked.module; }

std::optional<FunctionId> IndexedModule::findKernel(std::string_view name) const {
  const auto found = index_->linked.symbols.find(std::string(name));
  if (found == index_->linked.symbols.end()) return std::nullopt;
  const Operand symbol = found->second;
  if (symbol.kind != Operand::Kind::Function || !index_->isDefined(symbol.id) ||
      !declarations().functions[symbol.id].isKernel)
    return std::nullopt;
  return symbol.id;
}

std::string_view IndexedModule::textOf(const std::string& function) const {
  const auto found = index_->linked.symbols.find(function);
  if (found == index_->linked.symbols.end() || found->second.kind != Operand::Kind::Function)
    return {};
  return index_->objectOf(found->second.id).text;
}

ir::Module IndexedModule::extractAll() const {
  ir::Module whole = declarations();
  for (FunctionId id = 0; id < whole.functions.size(); ++id)
    if (index_->isDefined(id)) whole.functions[id] = index_->parseLinked(id);
  return whole;
}

ir::Module IndexedModule::extract(FunctionId kernel) const {
  const ir::Module& whole = declarations();
  const ir::Module& home = index_->objectOf(kernel).module;
  if (home.addressSize != 64)
    throw Error(ErrorKind::Unsupported, {home.name},
                "'.address_size 32' is not supported; compile for 64-bit addresses");
  ir::Module part{.name = home.name,
                  .versionMajor = home.versionMajor,
                  .versionMinor = home.versionMinor,
                  .target = home.target,
                  .files = whole.files,
                  .pragmas = whole.pragmas};
  Renumbering functions;
  Renumbering variables;
  functions[kernel];
  bool callsIndirectly = false;
  while (part.functions.size() < functions.oldIds().size()) {
    const FunctionId id = functions.oldIds()[part.functions.size()];
    // Another kernel can only be launched, for which its name is enough.
    const bool needsBody = id == kernel || !whole.functions[id].isKernel;
    ir::Function function = needsBody ? index_->parseLinked(id) : whole.functions[id];
    for (ir::Block& block : function.blocks) {
      for (ir::Instruction& instruction : block.instructions) {
        for (Operand& source : instruction.sources) {
          if (source.kind == Operand::Kind::Global) source.id = variables[source.id];
          if (source.kind == Operand::Kind::Function) source.id = functions[source.id];
        }
        if (instruction.opcode == ir::Opcode::Call && instruction.sources[0].isRegister() &&
            !std::exchange(callsIndirectly, true))
          for (const FunctionId callee : index_->indirectCallees()) functions[callee];
      }
    }
    part.functions.push_back(std::move(function));
  }
  for (FunctionId id = 0; callsIndirectly && id < part.functions.size(); ++id)
    part.functions[id].isOnlyCalledByName =
        !index_->indirectCallees().contains(functions.oldIds()[id]);
  for (const ir::VariableId id : variables.oldIds()) part.variables.push_back(whole.variables[id]);
  return part;
}

}  // namespace ocelot::ptx
