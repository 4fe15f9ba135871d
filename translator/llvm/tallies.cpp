#include "translator/llvm/tallies.h"

#include "ocelot/bits.h"
#include "translator/llvm/arithmetic.h"

namespace ocelot::translator {
namespace {

using ir::Type;

class Tally {
 public:
  Tally(Gang& gang, const ir::Instruction& tally)
      : gang_(gang),
        build_(gang.build()),
        tally_(tally),
        value_(tally.sources[1]),
        // No guarded instruction runs under an empty mask.
        isMasked_(tally.isGuarded() && !gang.isUniform(tally.guard)),
        chunksPerWarp_(kWarpSize / gang.lanes()) {}

  Value* overThreads() {
    if (!gang_.isUniform(value_))
      return emitReduction(build_, ir::Mod::Add, Type::U64, gang_.whole(value_, Type::U64),
                           isMasked_ ? gang_.whole(tally_.guard, Type::Pred) : nullptr);
    Value* threads = build_.getInt64(isMasked_ ? 0 : gang_.width());
    for (unsigned first = 0; isMasked_ && first < gang_.chunks(); first += chunksPerWarp_)
      threads = build_.CreateAdd(
          wide(build_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, lanesOf(first))), threads);
    return build_.CreateMul(gang_.scalar(value_, Type::U64), threads);
  }

  Value* overWarps() {
    Value* sum = build_.getInt64(0);
    for (unsigned first = 0; first < gang_.chunks(); first += chunksPerWarp_) {
      Value* lanes = lanesOf(first);
      sum = build_.CreateAdd(
          tally_.opcode == ir::Opcode::TallyWarp ? ofLeader(first, lanes) : distinct(first, lanes),
          sum);
    }
    return sum;
  }

 private:
  // Offsets from a group's first lane, which leave no whole segment out.
  struct Run {
    std::int64_t lowest;
    std::int64_t highest;
  };

  Value* wide(Value* value) { return build_.CreateZExt(value, build_.getInt64Ty()); }
  unsigned shift() const { return tally_.sources[2].value; }
  bool isUniformInWarps(const ir::Operand& operand) const {
    return gang_.algebra(Type::U64).uniformSpan(gang_.shapeOf(operand)) >= analysis::kWarpSpan;
  }

  // A warp is named by its first chunk.
  Value* ofWarp(const ir::Operand& operand, Type type, unsigned first) {
    Values vectors;
    for (unsigned chunk = first; chunk < std::min(first + chunksPerWarp_, gang_.chunks()); ++chunk)
      vectors.push_back(gang_.vector(operand, type, chunk));
    return build_.joinVectors(vectors);
  }

  Value* lanesOf(unsigned first) {
    llvm::IntegerType* bits = build_.getIntNTy(std::min(gang_.width(), kWarpSize));
    if (!isMasked_) return llvm::Constant::getAllOnesValue(bits);
    if (isUniformInWarps(tally_.guard))
      return build_.CreateSExt(gang_.scalar(tally_.guard, Type::Pred, first), bits);
    return build_.CreateBitCast(ofWarp(tally_.guard, Type::Pred, first), bits);
  }

  Value* ofLeader(unsigned first, Value* lanes) {
    Value* amount =
        isUniformInWarps(value_)
            ? gang_.scalar(value_, Type::U64, first)
            : build_.CreateExtractElement(
                  ofWarp(value_, Type::U64, first),
                  build_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, build_.getFalse()));
    return build_.CreateSelect(build_.CreateIsNotNull(lanes), amount, build_.getInt64(0));
  }

  Value* distinct(unsigned first, Value* lanes) {
    Value* isHere = build_.CreateIsNotNull(lanes);
    if (isUniformInWarps(value_)) return wide(isHere);
    const auto oneByOne = [&]() -> Values {
      return build_.ifElse(
          isHere,
          [&]() -> Values {
            Value* row = gang_.frame().scratchRow(0);
            build_.CreateAlignedStore(build_.CreateLShr(ofWarp(value_, Type::U64, first), shift()),
                                      row, llvm::Align(sizeof(std::uint64_t)));
            return {gang_.frame().serve(Service::CountDistinct, gang_.firstThread(),
                                        {build_.CreatePtrToInt(row, build_.getInt64Ty()), lanes})};
          },
          [&]() -> Values { return {build_.getInt64(0)}; });
    };
    const Affine affine = gang_.affine(value_, Type::U64);
    Value* byShape = affine.exists() ? distinctByShape(affine, first) : nullptr;
    if (byShape == nullptr) return oneByOne()[0];
    Value* applies = build_.CreateIsNull(build_.CreateNot(lanes));
    if (affine.holds != nullptr) applies = build_.CreateAnd(affine.holds, applies);
    return build_.ifElse(applies, [&]() -> Values { return {byShape}; }, oneByOne, true)[0];
  }

  // For a whole warp. Null if the shape does not tell.
  Value* distinctByShape(const Affine& affine, unsigned first) {
    constexpr std::int64_t kFar = std::int64_t{1} << 40;
    const unsigned groupLanes = std::min(kWarpSize, 1U << affine.shape.span);
    const bool isHalved = groupLanes != kWarpSize;
    // Small shifts would leave no room for the distance between two halves.
    if (2 * groupLanes < kWarpSize || shift() > 32 || (isHalved && shift() < 2)) return nullptr;
    std::set<std::int64_t> offsets;
    for (unsigned lane = 0; lane < groupLanes; ++lane)
      offsets.insert(gang_.algebra(Type::U64).distance(affine.shape, lane));
    const Run run{*offsets.begin(), *offsets.rbegin()};
    if (run.lowest < -kFar || run.highest > kFar) return nullptr;
    const std::int64_t segment = std::int64_t{1} << shift();
    const auto noGap = [&](auto test) {
      return std::ranges::adjacent_find(offsets, [&](auto a, auto b) { return test(b - a); }) ==
             offsets.end();
    };
    if (!isHalved && noGap([&](std::int64_t gap) { return gap < segment; }))
      return build_.getInt64(offsets.size());
    if (!noGap([&](std::int64_t gap) { return gap > segment; })) return nullptr;

    const auto firstOf = [&](unsigned chunk) {
      return build_.as(gang_.firstOfChunk(affine, chunk), Type::U64);
    };
    Value* origin = build_.CreateAnd(firstOf(first), ~lowBits(shift()));
    // The first segment of a group, and the one after its last.
    const auto segmentsOf = [&](Value* start) {
      const auto at = [&](std::int64_t offset) {
        return build_.CreateAShr(build_.CreateAdd(start, build_.getInt64(offset)), shift());
      };
      return std::pair(at(run.lowest), at(run.highest + segment));
    };
    const auto [begin, end] = segmentsOf(build_.CreateAnd(firstOf(first), lowBits(shift())));
    Value* count = build_.CreateSub(end, begin);
    if (!isHalved) return count;
    const auto [otherBegin, otherEnd] =
        segmentsOf(build_.CreateSub(firstOf(first + chunksPerWarp_ / 2), origin));
    const auto signedMax =
        std::bind_front(emitCombination, std::ref(build_), ir::Mod::Max, Type::S64);
    const auto signedMin =
        std::bind_front(emitCombination, std::ref(build_), ir::Mod::Min, Type::S64);
    // Apart, the two add up. Otherwise they make one run.
    return signedMin(build_.CreateAdd(count, build_.CreateSub(otherEnd, otherBegin)),
                     build_.CreateSub(signedMax(end, otherEnd), signedMin(begin, otherBegin)));
  }

  Gang& gang_;
  Builder& build_;
  const ir::Instruction& tally_;
  const ir::Operand value_;
  const bool isMasked_;
  const unsigned chunksPerWarp_;
};

}  // namespace

void emitTally(Gang& gang, const ir::Instruction& tally) {
  Tally counting(gang, tally);
  gang.frame().addToTally(tally.sources[0].value, tally.opcode == ir::Opcode::Tally
                                                      ? counting.overThreads()
                                                      : counting.overWarps());
}

}  // namespace ocelot::translator
