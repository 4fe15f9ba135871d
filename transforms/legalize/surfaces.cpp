// suld, sust and sured: a test or a clamp of the coordinates, and then a plain access.
#include "transforms/legalize/image.h"

namespace ocelot::transforms::legalization {
namespace {

using namespace ir;
using Encoding = ImageDescriptor::Encoding;

constexpr Modifiers kBoundaries = {Mod::Trap, Mod::Clamp, Mod::Zero};
constexpr Modifiers kVectors = {Mod::V2, Mod::V4};

void trapUnless(Value condition) {
  Rewriter& rewriter = condition.rewriter();
  BlockWriter& writer = rewriter.writer();
  const BlockId after = writer.openIf((~condition).operand(), rewriter.origin());
  rewriter.append({.opcode = Opcode::Trap});
  writer.close({});
  writer.open(after);
}

class SurfaceAccess {
 public:
  explicit SurfaceAccess(const Operation& op) : op_(op), image_(op), operands_(op) {
    while (operands_.remaining() != 0) data_.push_back(operands_.take());
  }

  Values load() const {
    const Value zero(op_.rewriter(), registerType(), imm(0));
    const Values results = variablesFrom(Values(op_.results.size(), zero));
    locate([&](Value address) {
      Instruction read = plain(Opcode::Ld, op_.type(), address, {});
      read.results = op_.results;
      const Values loaded = op_.rewriter().run(std::move(read));
      for (std::size_t i = 0; i < results.size(); ++i) assign(results[i], loaded[i]);
    });
    return results;
  }

  void store() const {
    locate([&](Value address) {
      if (op_.has(Mod::P)) return storeFormatted(address);
      op_.rewriter().run(plain(Opcode::St, op_.type(), address, data_));
    });
  }

  void reduce() const {
    locate([&](Value address) {
      const auto update = [&](Type type) {
        op_.rewriter().run(plain(Opcode::Red, type, address, data_));
      };
      if (!op_.has(Mod::P) || op_.has(Mod::And) || op_.has(Mod::Or)) return update(op_.type());
      const Value isSigned = IMAGE_FIELD(image_, isSigned) != 0;
      when(isSigned, [&] { update(signedType(widthOf(op_.type()))); });
      when(~isSigned, [&] { update(unsignedType(widthOf(op_.type()))); });
    });
  }

 private:
  Type registerType() const { return bitsType(widthOf(op_.type())); }

  // The same access to global memory.
  Instruction plain(Opcode opcode, Type type, Value address, const Values& data) const {
    Instruction access{
        .opcode = opcode,
        .types = {type},
        .modifiers = (op_.modifiers & (kVectors | kCacheHints | kCombiners)) | Mod::Global,
        .sources = {address.operand(), imm(0)}};
    for (const Value& value : data) access.sources.push_back(value.operand());
    return access;
  }

  // Applies the boundary mode, and emits `access` for the threads that go on.
  void locate(const std::function<void(Value address)>& access) const {
    const ImageLevel level = image_.level(image_.integer(0));
    const Value shift = IMAGE_FIELD(image_, texelShift);
    Values place = operands_.coordinates;
    Values ends(level.size.begin(), level.size.begin() + place.size());
    const unsigned elements = op_.modifiers.vectorLength();
    const int bytes = sizeOf(op_.type()) * elements;
    const bool movesWholeTexel = op_.has(Mod::P) && op_.opcode == Opcode::Sust;
    // One past the last place where the whole access fits.
    if (!movesWholeTexel) {
      const Value lastByte = ((ends[0] << shift) & -bytes) - bytes;
      ends[0] = maximum((op_.has(Mod::P) ? lastByte >> shift : lastByte) + 1, 0);
    }
    if (operands_.layer) {
      place.push_back(*operands_.layer);
      ends.push_back(IMAGE_FIELD(image_, layers));
    }

    Value isInside = image_.truth(true);
    for (std::size_t i = 0; i < place.size(); ++i) {
      if (op_.has(Mod::Clamp)) {
        place[i] = maximum(minimum(place[i], ends[i] - 1), 0);
      } else {
        isInside = isInside & (place[i].asUnsigned() < ends[i]);
      }
    }
    const auto proceed = [&] {
      const Value x = op_.has(Mod::P) ? place[0] << shift : place[0];
      Values row(place.begin(), place.begin() + operands_.coordinates.size());
      row[0] = image_.integer(0);
      const Value first =
          level.indexOf(row, operands_.layer ? std::optional(place.back()) : std::nullopt);
      access(image_.base() + (first.to(Type::S64) << shift) + x.to(Type::S64));
    };
    if (op_.has(Mod::Zero)) return when(isInside, proceed);
    if (op_.has(Mod::Trap)) trapUnless(isInside);
    proceed();
  }

  // A channel of 8 or 16 bits, in the low bits. What does not fit saturates.
  Value encode(Value value) const {
    const Value number = value.as(Type::F32);
    const Value unit = IMAGE_FIELD(image_, unit).as(Type::F32);
    const Value isSigned = IMAGE_FIELD(image_, isSigned) != 0;
    const Value largest = unit.to(Type::S32, Mod::Rzi);
    const Value scaled = emit(Opcode::Mul, {number, unit}, Mod::Rn).to(Type::S32, Mod::Rni);
    const Value normalized = maximum(minimum(scaled, largest), select(isSigned, 0 - largest, 0));
    const Value integer = select(isSigned, maximum(minimum(value.asSigned(), largest), ~largest),
                                 minimum(value.asUnsigned(), largest));
    const Value half = number.to(Type::F16, Mod::Rn).asUnsigned().to(Type::U32);
    return select(image_.hasEncoding(Encoding::Half), half,
                  select(image_.hasEncoding(Encoding::Integer), integer, normalized));
  }

  void storeFormatted(Value address) const {
    const Value bits = IMAGE_FIELD(image_, channelBits);
    for (unsigned i = 0; i < data_.size(); ++i) {
      when(IMAGE_FIELD(image_, channels) > i, [&] {
        const Value code = select(bits == 32, data_[i], encode(data_[i]));
        for (const Type type : {Type::U8, Type::U16, Type::U32}) {
          when(bits == widthOf(type), [&] {
            Instruction write =
                plain(Opcode::St, type, address + i * sizeOf(type), {code.to(type)});
            write.modifiers = write.modifiers - kVectors;
            op_.rewriter().run(std::move(write));
          });
        }
      });
    }
  }

  const Operation& op_;
  Image image_;
  ImageOperands operands_;
  Values data_;
};

Values access(const Operation& op) {
  const SurfaceAccess surface(op);
  if (op.opcode == Opcode::Suld) return surface.load();
  op.opcode == Opcode::Sust ? surface.store() : surface.reduce();
  return {};
}

}  // namespace

std::vector<Rule> surfaceRules() {
  constexpr Modifiers kUnderstood =
      kGeometries | kBoundaries | kVectors | kCacheHints | kCombiners | Modifiers{Mod::B, Mod::P};
  return {{{Opcode::Suld, Opcode::Sust, Opcode::Sured}, Domain::Any, kUnderstood, access}};
}

}  // namespace ocelot::transforms::legalization
