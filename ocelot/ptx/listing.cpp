#include "ocelot/ptx/listing.h"

#include "ocelot/ir/annotation.h"

namespace ocelot::ptx {
namespace {

using ir::Opcode;

// Compilers mark places for the DWARF sections with these. They should not cut blocks.
bool isDebugLabel(std::string_view name) {
  return name.starts_with("$L__tmp") || name.starts_with("$L__func_");
}

bool isBranch(const ir::Instruction& instruction, bool guarded) {
  return instruction.opcode == Opcode::Bra && instruction.isGuarded() == guarded;
}

}  // namespace

void Listing::enterScope() {
  parents_.push_back(scope_);
  scope_ = parents_.size() - 1;
}

Listing::Label& Listing::define(const Token& name) {
  const auto [entry, isNew] = labels_.try_emplace({scope_, name.text});
  if (!isNew) lexer_.fail(name, "the label '{}' is defined twice", name.text);
  return entry->second = {.name = name, .scope = scope_, .position = lines_.size()};
}

void Listing::addLabel(const Token& name) { places_.push_back(&define(name)); }

void Listing::addTargetList(const Token& name, std::vector<Token> targets) {
  define(name).targets = std::move(targets);
}

void Listing::add(ir::Instruction instruction, std::vector<Token> labels) {
  if (instruction.opcode != Opcode::Brx || !instruction.isGuarded()) {
    lines_.push_back({std::move(instruction), scope_, std::move(labels)});
    return;
  }
  // A block has no successor for the false guard of a brx.idx, so a bra goes around it.
  ir::Instruction skip{.opcode = Opcode::Bra, .origin = instruction.origin};
  std::swap(skip.guard, instruction.guard);
  skip.guard.negated = !skip.guard.negated;
  const Token unnamed;
  enterScope();
  add(std::move(skip), {unnamed});
  add(std::move(instruction), std::move(labels));
  addLabel(unnamed);
  leaveScope();
}

Listing::Label& Listing::find(const Token& name, ScopeId scope, bool wantsList) {
  auto found = labels_.find({scope, name.text});
  while (found == labels_.end()) {
    if (scope == 0) lexer_.fail(name, "unknown label '{}'", name.text);
    scope = parents_[scope];
    found = labels_.find({scope, name.text});
  }
  if (found->second.targets.empty() == wantsList)
    lexer_.fail(name, "'{}' is {}a .branchtargets list", name.text, wantsList ? "not " : "");
  return found->second;
}

void Listing::resolve(Line& line) {
  const Opcode opcode = line.instruction.opcode;
  if (opcode == Opcode::Brx) {
    const Label& list = find(line.names[0], line.scope, true);
    for (const Token& name : list.targets) line.labels.push_back(&find(name, list.scope, false));
  } else {
    for (const Token& name : line.names) line.labels.push_back(&find(name, line.scope, false));
  }
  for (Label* label : line.labels) {
    label->isUsed = true;
    if (opcode != Opcode::Phi) label->isBranchedTo = true;
  }
}

// Makes the blocks, still empty, and returns the lines of each. `@p bra A; bra B;` stays together.
std::vector<std::vector<Listing::Line*>> Listing::divide(std::vector<ir::Block>& blocks) {
  std::erase_if(
      places_, [](const Label* label) { return !label->isUsed && isDebugLabel(label->name.text); });
  std::vector<std::vector<Line*>> contents;
  const auto startBlock = [&](std::string_view label) {
    blocks.push_back({.label = std::string(label)});
    contents.emplace_back();
  };
  if (places_.empty() || places_[0]->position != 0 || places_[0]->isBranchedTo) startBlock("");

  auto place = places_.begin();
  for (std::size_t i = 0; i <= lines_.size(); ++i) {
    for (; place != places_.end() && (*place)->position == i; ++place) {
      (*place)->block = blocks.size();
      startBlock((*place)->name.text);
    }
    if (i == lines_.size()) break;
    if (!contents.back().empty()) {
      const ir::Instruction& last = contents.back().back()->instruction;
      if (isTerminator(last) && !(isBranch(last, true) && isBranch(lines_[i].instruction, false)))
        startBlock("");
    }
    contents.back().push_back(&lines_[i]);
  }
  return contents;
}

std::vector<ir::Block> Listing::makeBlocks(const ir::Origin& end) && {
  for (Line& line : lines_) resolve(line);
  std::vector<ir::Block> blocks;
  const std::vector<std::vector<Line*>> contents = divide(blocks);

  for (ir::BlockId id = 0; id < contents.size(); ++id) {
    ir::Block& block = blocks[id];
    block.instructions.reserve(contents[id].size());
    bool fallsThrough = true;
    for (Line* line : contents[id]) {
      ir::Instruction& instruction = line->instruction;
      for (std::size_t i = 0; i < line->labels.size(); ++i) {
        if (instruction.opcode == Opcode::Phi) {
          instruction.sources[2 * i + 1] = ir::label(line->labels[i]->block);
        } else {
          block.successors.push_back(line->labels[i]->block);
        }
      }
      fallsThrough = !isTerminator(instruction) || isBranch(instruction, true);
      if (block.terminator() == nullptr)
        block.instructions.push_back(std::move(instruction));
      else
        block.instructions.back().annotation =
            std::make_shared<ir::Annotation>(ir::Annotation{.jump = instruction.origin});
    }
    if (!fallsThrough) continue;

    const bool isLast = id + 1 == contents.size();
    if (!isLast || block.terminator() != nullptr) block.successors.push_back(id + 1);
    if (!isLast) continue;
    if (block.terminator() != nullptr) blocks.emplace_back();
    blocks.back().instructions.push_back({.opcode = Opcode::Ret, .origin = end});
  }
  return blocks;
}

}  // namespace ocelot::ptx
