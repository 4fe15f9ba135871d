#include "translator/llvm/gang.h"

#include <llvm/Analysis/VectorUtils.h>

#include "analysis/shape_rules.h"
#include "ocelot/bits.h"
#include "translator/llvm/arithmetic.h"

namespace ocelot::translator {

using analysis::Shape;
using ir::Instruction;
using ir::Opcode;
using ir::Operand;

Gang::Gang(Builder& build, Frame& frame, const transforms::Subkernel& subkernel,
           analysis::ThreadLayout layout, Value* firstThread)
    : build_(build),
      frame_(frame),
      function_(subkernel.body),
      layout_(layout),
      width_(subkernel.gang),
      lanes_(std::min(width_, layout.chunk)),
      firstThread_(firstThread),
      definitions_(function_),
      parts_(function_.registers.size()) {
  if (width_ == 1) return;
  divergence_ = std::make_unique<analysis::Divergence>(
      function_, nullptr, analysis::Divergence::Options{.layout = layout});
  findAddressGuesses();
}

void Gang::findAddressGuesses() {
  likelyShapes_ = divergence_->guessShapes();
  std::vector<Operand> work;
  for (const ir::Block& block : function_.blocks)
    for (const Instruction& instruction : block.instructions)
      if (instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::St ||
          instruction.opcode == Opcode::Prefetch)
        work.push_back(instruction.sources[0]);
      else if (instruction.opcode == Opcode::TallyDistinct)
        work.push_back(instruction.sources[1]);
  while (!work.empty()) {
    const Operand value = work.back();
    work.pop_back();
    if (!shapeOf(value).isVarying() || likelyShapes_[value.id].isVarying()) continue;
    if (!guesses_.try_emplace(value.id, Affine{.shape = likelyShapes_[value.id]}).second) continue;
    if (const Instruction* source = definitions_.of(value); analysis::followsFromSources(*source))
      work.insert(work.end(), source->sources.begin(), source->sources.end());
  }
}

Shape Gang::shapeOf(const Operand& operand) const {
  return divergence_ ? divergence_->shapeOf(operand) : Shape{.span = analysis::kBlockSpan};
}

std::uint64_t Gang::roomAt(const Operand& base) const {
  if (isUniformInChunks(base)) return 0;
  return algebra(function_.typeOf(base)).spacing(likelyShapeOf(base));
}

Shape Gang::likelyShapeOf(const Operand& operand) const {
  return divergence_ && operand.isRegister() ? likelyShapes_[operand.id] : shapeOf(operand);
}

unsigned Gang::chunksPerGroup(const Shape& shape) const {
  return std::min(width_, 1U << shape.span) / lanes_;
}

bool Gang::isUniformInChunks(const Operand& operand) const {
  return !divergence_ || divergence_->uniformSpan(operand) != 0;
}

bool Gang::isUniform(const Operand& operand) const {
  return !divergence_ || (1U << divergence_->uniformSpan(operand)) >= width_;
}

bool Gang::interlocks(const Operand& base, std::int64_t size, std::int64_t distance) const {
  if (!base.isRegister() || width() == 1 || shapeOf(base).isVarying() || distance >= lanes() * size)
    return false;
  const analysis::ShapeAlgebra rules = algebra(function_.typeOf(base));
  llvm::SmallVector<std::int64_t, 2 * analysis::kMaxChunk> places;
  for (unsigned lane = 0; lane < lanes(); ++lane) {
    places.push_back(rules.distance(shapeOf(base), lane));
    places.push_back(places.back() + distance);
  }
  llvm::sort(places);
  return std::ranges::adjacent_find(
             places, [&](auto place, auto next) { return next - place != size; }) == places.end();
}

Affine Gang::affine(const Operand& operand, ir::Type type) {
  if (!operand.isRegister()) {
    const unsigned width = ir::widthOf(type);
    return {algebra(type).uniform(analysis::kBlockSpan),
            {build_.getIntN(width, truncate(operand.value, width))}};
  }
  const Shape shape = shapeOf(operand);
  return shape.isVarying() ? guesses_.lookup(operand.id) : Affine{shape, parts_[operand.id]};
}

Value* Gang::firstOfChunk(const Affine& value, unsigned chunk) {
  const unsigned perGroup = chunksPerGroup(value.shape);
  Value* first = value.firsts[chunk / perGroup];
  const unsigned width = first->getType()->getScalarSizeInBits();
  const std::uint64_t advance = truncate(value.shape.step * (chunk % perGroup), width);
  if (advance == 0) return first;
  return build_.CreateAdd(build_.as(first, ir::bitsType(width)), build_.getIntN(width, advance));
}

// From the first thread of the chunk's group.
Value* Gang::distances(const Shape& shape, unsigned width, unsigned chunk) {
  const analysis::ShapeAlgebra rules(layout_, width);
  llvm::SmallVector<llvm::Constant*, analysis::kMaxChunk> elements;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const unsigned index = chunk % chunksPerGroup(shape) * lanes_ + lane;
    elements.push_back(build_.getIntN(width, truncate(rules.distance(shape, index), width)));
  }
  return llvm::ConstantVector::get(elements);
}

Value* Gang::spread(const Affine& value, unsigned chunk) {
  Value* splat =
      build_.CreateVectorSplat(lanes_, value.firsts[chunk / chunksPerGroup(value.shape)]);
  const unsigned width = splat->getType()->getScalarSizeInBits();
  Value* offsets = distances(value.shape, width, chunk);
  if (llvm::cast<llvm::Constant>(offsets)->isNullValue()) return splat;
  return build_.CreateAdd(build_.as(splat, ir::bitsType(width)), offsets);
}

Value* Gang::scalar(const Operand& operand, ir::Type type, unsigned chunk) {
  if (shapeOf(operand).isVarying())
    return build_.CreateExtractElement(vector(operand, type, chunk), std::uint64_t{0});
  return build_.as(firstOfChunk(affine(operand, type), chunk), type);
}

Value* Gang::vector(const Operand& operand, ir::Type type, unsigned chunk) {
  if (!shapeOf(operand).isVarying()) return build_.as(spread(affine(operand, type), chunk), type);
  if (!parts_[operand.id].empty()) return build_.as(parts_[operand.id][chunk], type);
  const std::tuple key(operand.id, chunk, build_.GetInsertBlock());
  if (!deferred_.contains(key)) {
    Value* computed = vectorResult(*definitions_.of(operand), chunk);
    deferred_[key] = computed;
  }
  return build_.as(deferred_[key], type);
}

Value* Gang::ofLane(const Operand& operand, ir::Type type, unsigned lane, unsigned depth) {
  constexpr unsigned kDeepest = 4;
  const Instruction* source = definitions_.of(operand);
  if (!shapeOf(operand).isVarying() || depth == kDeepest ||
      !analysis::followsFromSources(*source)) {
    const Affine value = affine(operand, type);
    if (!value.exists() || value.holds != nullptr)
      return build_.CreateExtractElement(vector(operand, type, lane / lanes_), lane % lanes_);
    const std::uint64_t distance = algebra(type).distance(value.shape, lane % lanes_);
    const unsigned width = ir::widthOf(type);
    return build_.CreateAdd(build_.as(firstOfChunk(value, lane / lanes_), type),
                            build_.getIntN(width, truncate(distance, width)));
  }
  Values sources;
  for (std::size_t i = 0; i < source->sources.size(); ++i)
    sources.push_back(ofLane(source->sources[i], ir::sourceType(*source, i), lane, depth + 1));
  return emitArithmetic(build_, *source, sources);
}

Value* Gang::whole(const Operand& operand, ir::Type type) {
  Values vectors;
  for (unsigned chunk = 0; chunk < chunks(); ++chunk)
    vectors.push_back(vector(operand, type, chunk));
  return build_.joinVectors(vectors);
}

Value* Gang::mask(const Instruction& instruction, unsigned chunk) {
  return instruction.isGuarded() ? vector(instruction.guard, ir::Type::Pred, chunk) : nullptr;
}

Value* Gang::activeBits(const Instruction& instruction) {
  llvm::IntegerType* type = build_.getIntNTy(width_);
  if (!instruction.isGuarded()) return llvm::Constant::getAllOnesValue(type);
  return build_.CreateBitCast(whole(instruction.guard, ir::Type::Pred), type);
}

Value* Gang::quantify(ir::Mod quantifier, const Operand& predicate, unsigned firstChunk,
                      unsigned count) {
  const ir::Mod operation = quantifier == ir::Mod::Any ? ir::Mod::Or : ir::Mod::And;
  const bool isScalar = isUniformInChunks(predicate);
  Value* combined = nullptr;
  for (unsigned chunk = firstChunk; chunk < firstChunk + count; ++chunk) {
    Value* part = isScalar ? scalar(predicate, ir::Type::Pred, chunk)
                           : vector(predicate, ir::Type::Pred, chunk);
    combined = combined ? emitCombination(build_, operation, ir::Type::Pred, combined, part) : part;
  }
  if (isScalar) return combined;
  Value* bits = build_.CreateBitCast(combined, build_.getIntNTy(lanes_));
  return quantifier == ir::Mod::Any ? build_.CreateIsNotNull(bits)
                                    : build_.CreateIsNull(build_.CreateNot(bits));
}

unsigned Gang::partCount(const Operand& result) const {
  const Shape shape = shapeOf(result);
  return shape.isVarying() ? chunks() : chunks() / chunksPerGroup(shape);
}

llvm::Type* Gang::partType(const Operand& result, ir::Type type) const {
  llvm::Type* element = build_.typeOf(type);
  return shapeOf(result).isVarying() ? llvm::FixedVectorType::get(element, lanes_) : element;
}

Value* Gang::partLike(const Operand& result, const Operand& operand, ir::Type type, unsigned part) {
  const Shape shape = shapeOf(result);
  return shape.isVarying() ? vector(operand, type, part)
                           : scalar(operand, type, part * chunksPerGroup(shape));
}

void Gang::define(const Operand& result, Values parts) {
  if (result.isRegister()) parts_[result.id] = std::move(parts);
}

void Gang::defineWhole(const Operand& result, Value* vector) {
  Values parts;
  for (unsigned chunk = 0; chunk < chunks(); ++chunk)
    parts.push_back(
        build_.CreateShuffleVector(vector, llvm::createSequentialMask(chunk * lanes_, lanes_, 0)));
  define(result, std::move(parts));
}

Value* Gang::vectorResult(const Instruction& instruction, unsigned chunk) {
  Values sources;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i)
    sources.push_back(vector(instruction.sources[i], ir::sourceType(instruction, i), chunk));
  return emitArithmetic(build_, instruction, sources);
}

// The vectors of a likely strided address are needed only where the guess fails, so they are
// computed there, from the sources.
bool Gang::isDeferred(const Instruction& instruction) const {
  return guesses_.contains(instruction.results[0].id) && analysis::followsFromSources(instruction);
}

void Gang::compute(const Instruction& instruction) {
  const Operand& result = instruction.results[0];
  if (!result.isRegister()) return;
  if (isDeferred(instruction)) {
    deriveGuess(instruction);
    return;
  }
  const Shape shape = shapeOf(result);
  const bool isFixed = shape.hasZeroBase() && (shape.step == 0 || (1U << shape.span) <= width_);
  Values parts;
  for (unsigned part = 0; part < partCount(result); ++part) {
    if (isFixed) {
      parts.push_back(build_.getIntN(ir::widthOf(function_.typeOf(result)), shape.lanes[0]));
      continue;
    }
    Values sources;
    for (std::size_t i = 0; i < instruction.sources.size(); ++i)
      sources.push_back(
          partLike(result, instruction.sources[i], ir::sourceType(instruction, i), part));
    parts.push_back(emitArithmetic(build_, instruction, sources));
  }
  define(result, std::move(parts));
  checkGuess(result);
}

void Gang::checkGuess(const Operand& result) {
  const auto found = guesses_.find(result.id);
  if (found == guesses_.end()) return;
  Affine& guess = found->second;
  const ir::Type type = ir::bitsType(ir::widthOf(function_.typeOf(result)));
  for (unsigned chunk = 0; chunk < chunks(); chunk += chunksPerGroup(guess.shape))
    guess.firsts.push_back(scalar(result, type, chunk));
  Value* differences = nullptr;
  for (unsigned chunk = 0; chunk < chunks(); ++chunk) {
    Value* difference = build_.CreateXor(vector(result, type, chunk), spread(guess, chunk));
    differences = differences ? build_.CreateOr(differences, difference) : difference;
  }
  guess.holds = build_.CreateIsNull(
      build_.CreateBitCast(build_.CreateIsNotNull(differences), build_.getIntNTy(lanes_)));
}

std::pair<std::int64_t, std::int64_t> Gang::reachOf(const Shape& shape, ir::Type type) const {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (unsigned index = 0; index < chunksPerGroup(shape) * lanes_; ++index) {
    lowest = std::min(lowest, algebra(type).distance(shape, index));
    highest = std::max(highest, algebra(type).distance(shape, index));
  }
  return {lowest, highest};
}

Value* Gang::staysInRange(const Affine& value, ir::Type type) {
  const unsigned width = ir::widthOf(type);
  const auto [lowest, highest] = reachOf(value.shape, type);
  // A step that wraps by itself does not survive widening.
  const std::int64_t lastStep = chunksPerGroup(value.shape) - 1;
  const std::int64_t step = signExtend(value.shape.step, width);
  const auto limit = static_cast<std::int64_t>(lowBits(width - 2));
  if (lowest < -limit || highest > limit ||
      (lastStep != 0 && (step > limit / lastStep || step < -limit / lastStep)))
    return build_.getFalse();
  const std::uint64_t spread = highest - lowest;

  const std::uint64_t minimum = ir::isSigned(type) ? std::uint64_t{1} << (width - 1) : 0;
  Value* all = build_.getTrue();
  for (Value* first : value.firsts) {
    Value* aboveMinimum = build_.CreateAdd(
        build_.as(first, type), build_.getIntN(width, truncate(lowest - minimum, width)));
    all = build_.CreateAnd(
        build_.CreateICmpULE(aboveMinimum, build_.getIntN(width, lowBits(width) - spread)), all);
  }
  return all;
}

void Gang::deriveGuess(const Instruction& instruction) {
  llvm::SmallVector<Affine, 2> sources;
  Value* holds = build_.getTrue();
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    sources.push_back(affine(instruction.sources[i], ir::sourceType(instruction, i)));
    if (sources.back().holds != nullptr) holds = build_.CreateAnd(sources.back().holds, holds);
  }
  if (instruction.opcode == Opcode::Cvt &&
      ir::widthOf(instruction.types[0]) > ir::widthOf(instruction.types[1]))
    holds = build_.CreateAnd(staysInRange(sources[0], instruction.types[1]), holds);

  Affine& guess = guesses_.find(instruction.results[0].id)->second;
  guess.holds = holds;
  for (unsigned chunk = 0; chunk < chunks(); chunk += chunksPerGroup(guess.shape)) {
    Values firsts;
    for (std::size_t i = 0; i < sources.size(); ++i)
      firsts.push_back(build_.as(firstOfChunk(sources[i], chunk), ir::sourceType(instruction, i)));
    guess.firsts.push_back(emitArithmetic(build_, instruction, firsts));
  }
}

}  // namespace ocelot::translator
