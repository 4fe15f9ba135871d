#include "transforms/legalize/contraction.h"

#include <optional>
#include <unordered_map>

#include "transforms/block_writer.h"

namespace ocelot::transforms::legalization {
namespace {

using namespace ir;

bool mayContract(const Instruction& instruction) {
  return isFloat(instruction.type()) && instruction.pick(kRoundings) == Mod::None;
}

bool isProduct(const Instruction& instruction) {
  return instruction.opcode == Opcode::Mul && mayContract(instruction) &&
         !instruction.has(Mod::Sat) && !instruction.isGuarded();
}

bool canAbsorb(const Instruction& sum, const Instruction& product) {
  return (sum.opcode == Opcode::Add || sum.opcode == Opcode::Sub) && mayContract(sum) &&
         sum.type() == product.type() && sum.has(Mod::Ftz) == product.has(Mod::Ftz) &&
         sum.sources[0] != sum.sources[1];
}

// The registers that some block may read before it writes them.
std::vector<bool> findRegistersAcrossBlocks(const Function& function) {
  std::vector<bool> crosses(function.registers.size());
  std::vector<const Block*> writtenIn(function.registers.size());
  for (const Operand& result : function.returns)
    if (result.isRegister()) crosses[result.id] = true;
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      forEachUse(instruction, [&](const Operand& use) {
        if (writtenIn[use.id] != &block) crosses[use.id] = true;
      });
      if (instruction.isGuarded()) continue;
      forEachDefinition(instruction, [&](const Operand& result) { writtenIn[result.id] = &block; });
    }
  }
  return crosses;
}

class BlockContraction {
 public:
  BlockContraction(std::span<Instruction> instructions, const std::vector<bool>& crossesBlocks)
      : instructions_(instructions) {
    for (std::size_t i = 0; i < instructions.size(); ++i) survey(i);
    for (const auto& [id, index] : lastWrite_)
      if (Product* product = productAt(index); product != nullptr && crossesBlocks[id])
        product->isNeeded = true;
    for (const Term& term : terms_) {
      if (term.product->isNeeded) continue;
      if (!fusedTerms_.emplace(term.sum, term).second) term.product->isSecondTerm = true;
    }
  }

  void write(BlockWriter& writer) {
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
      Instruction& instruction = instructions_[i];
      if (Product* product = productAt(i); product != nullptr && !product->isNeeded) {
        keepFactors(writer, instruction, *product);
        if (!product->isSecondTerm) continue;
      } else if (const auto term = fusedTerms_.find(i); term != fusedTerms_.end()) {
        fuse(writer, instruction, term->second);
      }
      writer.append(std::move(instruction));
    }
  }

 private:
  struct Product {
    std::vector<Operand> factors;
    bool isNeeded = false;      // By something that cannot absorb it, so nothing does.
    bool isSecondTerm = false;  // Of a sum that absorbs another product.
    bool outlivesFactors = false;
  };
  struct Term {
    std::size_t sum;
    std::size_t position;
    Product* product;
  };

  Product* productAt(std::size_t index) {
    const auto found = products_.find(index);
    return found == products_.end() ? nullptr : &found->second;
  }
  // The index of the instruction that last wrote the operand, or none.
  std::optional<std::size_t> writerOf(const Operand& operand) const {
    const auto found = operand.isRegister() ? lastWrite_.find(operand.id) : lastWrite_.end();
    return found == lastWrite_.end() ? std::nullopt : std::optional(found->second);
  }

  void survey(std::size_t index) {
    const Instruction& instruction = instructions_[index];
    for (std::size_t position = 0; position < instruction.sources.size(); ++position) {
      const auto source = writerOf(instruction.sources[position]);
      Product* product = source ? productAt(*source) : nullptr;
      if (!source || product == nullptr) continue;
      product->isNeeded |= !canAbsorb(instruction, instructions_[*source]);
      for (const Operand& factor : product->factors)
        product->outlivesFactors |= writerOf(factor) >= source;
      terms_.push_back({index, position, product});
    }
    forEachDefinition(instruction, [&](const Operand& result) {
      // What a guarded instruction does not overwrite lives on.
      if (const auto previous = writerOf(result); previous && instruction.isGuarded())
        if (Product* product = productAt(*previous)) product->isNeeded = true;
      lastWrite_[result.id] = index;
    });
    if (isProduct(instruction)) products_[index].factors = instruction.sources;
  }

  static void keepFactors(BlockWriter& writer, const Instruction& mul, Product& product) {
    if (!product.outlivesFactors) return;
    for (Operand& factor : product.factors)
      factor =
          writer.builder(mul.origin).emit(Opcode::Mov, bitsType(widthOf(mul.type())), {factor});
  }

  static void fuse(BlockWriter& writer, Instruction& sum, const Term& term) {
    sum.sources = {term.product->factors[0], term.product->factors[1],
                   sum.sources[1 - term.position]};
    if (sum.opcode == Opcode::Sub) {
      Operand& subtrahend = sum.sources[term.position == 0 ? 2 : 0];
      subtrahend = writer.builder(sum.origin).emit(Opcode::Neg, sum.type(), {subtrahend});
    }
    sum.opcode = Opcode::Fma;
    sum.modifiers = sum.modifiers | Mod::Rn;
  }

  std::span<Instruction> instructions_;
  std::unordered_map<RegisterId, std::size_t> lastWrite_;
  std::unordered_map<std::size_t, Product> products_;  // By the index of the mul.
  std::vector<Term> terms_;
  std::unordered_map<std::size_t, Term> fusedTerms_;  // By the index of the sum.
};

}  // namespace

void contractProducts(Function& function) {
  const std::vector<bool> crossesBlocks = findRegistersAcrossBlocks(function);
  BlockWriter::rewrite(function, [&](BlockWriter& writer, std::span<Instruction> instructions) {
    BlockContraction(instructions, crossesBlocks).write(writer);
  });
}

void settleProducts(Function& function) {
  contractProducts(function);
  for (Block& block : function.blocks)
    for (Instruction& instruction : block.instructions)
      if (isProduct(instruction)) instruction.modifiers = instruction.modifiers | Mod::Rn;
}

}  // namespace ocelot::transforms::legalization
