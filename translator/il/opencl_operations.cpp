#include "translator/il/opencl_operations.h"

#include <fmt/format.h>

#include <cmath>

#include "ocelot/bits.h"
#include "translator/il/arguments.h"
#include "translator/il/print.h"

namespace ocelot::il {
namespace {

using ir::Instruction;
using ir::Mod;
using ir::Opcode;
using ir::Operand;
using ir::Type;

bool isFloatInC(Type type) { return type == Type::F32 || type == Type::F64; }

Type storageOf(Type type) { return isFloatInC(type) ? type : ir::bitsType(ir::widthOf(type)); }

// Keeps the bits. An integer `value` may have been promoted.
std::string reinterpret(const std::string& value, Type from, Type to) {
  if (typeInC(from) == typeInC(to)) return value;
  if (isFloatInC(to)) return fmt::format("as_{}(({})({}))", typeInC(to), typeInC(from), value);
  return fmt::format(fmt::runtime(isFloatInC(from) ? "as_{}({})" : "({})({})"), typeInC(to), value);
}

template <class Float>
std::string spellFloat(Float value, std::string_view suffix) {
  std::string digits = fmt::to_string(value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return fmt::format(fmt::runtime(std::signbit(value) ? "({}{})" : "{}{}"), digits, suffix);
}

std::string spellConstant(std::uint64_t bits, Type type) {
  const unsigned width = ir::widthOf(type);
  bits = truncate(bits, width);
  if (type == Type::Pred) return bits != 0 ? "true" : "false";
  if (const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      type == Type::F32 && std::isfinite(value))
    return spellFloat(value, "f");
  if (const auto value = std::bit_cast<double>(bits); type == Type::F64 && std::isfinite(value))
    return spellFloat(value, "");
  const std::string digits =
      fmt::format(fmt::runtime(bits <= 9999 ? "{}{}" : "{:#x}{}"), bits, width == 64 ? "ul" : "u");
  return width < 32 ? fmt::format("({}){}", typeInC(type), digits)
                    : reinterpret(digits, ir::bitsType(width), type);
}

std::string spellSpecial(ir::Special special) {
  switch (special) {
    case ir::Special::LaneId: return "thread % 32";
    case ir::Special::WarpId: return "thread / 32";
    case ir::Special::SmId: return "ctaid.x % MULTIPROCESSORS";
    case ir::Special::NsmId: return "MULTIPROCESSORS";
    default: return std::string(ir::info(special).spelling.substr(1));
  }
}

std::string_view operatorOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add: return "+";
    case Opcode::Sub: return "-";
    case Opcode::Mul: return "*";
    case Opcode::Div: return "/";
    case Opcode::Rem: return "%";
    case Opcode::And: return "&";
    case Opcode::Or: return "|";
    default: return "^";
  }
}

std::string fenceFor(const Instruction& operation) {
  return operation.has(Mod::Cta) || operation.has(Mod::Shared) ? "fence_block()" : "fence_device()";
}

}  // namespace

std::string typeInC(Type type) {
  if (type == Type::Pred) return "bool";
  if (isFloatInC(type)) return type == Type::F32 ? "float" : "double";
  constexpr const char* kNames[] = {"char", "short", "int", "long"};
  return (ir::isSigned(type) ? "" : "u") + std::string(kNames[std::countr_zero(ir::sizeOf(type))]);
}

std::string storageInC(Type type) { return typeInC(storageOf(type)); }

std::string OperationPrinter::read(const Operand& operand, Type type) const {
  if (operand.isSpecial()) return spellSpecial(operand.special());
  if (!operand.isRegister()) return spellConstant(operand.value, type);
  return reinterpret(nameOfVariable(kernel_, operand.id), storageOf(kernel_.variables[operand.id]),
                     type);
}

std::string OperationPrinter::assign(const Operand& result, Type type,
                                     const std::string& value) const {
  if (!result.isRegister()) return value;
  const Type stored = storageOf(kernel_.variables[result.id]);
  const bool convertsItself = !isFloatInC(type) && !isFloatInC(stored);
  return fmt::format("{} = {}", nameOfVariable(kernel_, result.id),
                     convertsItself ? value : reinterpret(value, type, stored));
}

std::string OperationPrinter::readOpaquely(const Operand& operand, Type type) const {
  if (!operand.isRegister() || type == Type::Pred || isFloatInC(type)) return read(operand, type);
  return fmt::format("({})opaque({})", typeInC(type), read(operand, type));
}

std::string OperationPrinter::integerValue(const Instruction& operation) {
  const Type type = operation.type();
  const auto exact = [&](std::size_t index) { return read(operation.sources[index], type); };
  const auto bits = [&](std::size_t index) {
    return read(operation.sources[index], storageOf(type));
  };
  const auto helper = [&](std::string_view name) {
    uses_.integers = true;
    return fmt::format("{}_{}", name, typeInC(type));
  };
  switch (operation.opcode) {
    case Opcode::Not:
      if (type == Type::Pred) return "!" + bits(0);
      return fmt::format("{} ^ opaque(~({})0)", bits(0), typeInC(storageOf(type)));
    case Opcode::Abs: return fmt::format("{0} < 0 ? 0 - {1} : {1}", exact(0), bits(0));
    case Opcode::Popc: return fmt::format("popcount({})", bits(0));
    case Opcode::Clz: return fmt::format("clz({})", bits(0));
    case Opcode::Brev: return fmt::format("{}({})", helper("reverse"), bits(0));
    case Opcode::Shl:
    case Opcode::Shr: return shiftValue(operation);
    case Opcode::Min:
    case Opcode::Max:
      return fmt::format("{}({}, {})", ir::spelling(operation.opcode),
                         readOpaquely(operation.sources[0], type),
                         readOpaquely(operation.sources[1], type));
    case Opcode::Div:
    case Opcode::Rem:
      if (const Operand& divisor = operation.sources[1];
          divisor.isImmediate() && divisor.value != 0 &&
          divisor.value != lowBits(ir::widthOf(type)))
        return fmt::format("{} {} {}", exact(0), operatorOf(operation.opcode), exact(1));
      return fmt::format("{}({}, {})", helper(ir::spelling(operation.opcode)), exact(0), exact(1));
    case Opcode::Mul:
      if (operation.has(Mod::Hi)) return fmt::format("mul_hi({}, {})", exact(0), exact(1));
      if (ir::widthOf(type) < 32) return fmt::format("(uint){} * {}", bits(0), bits(1));
      [[fallthrough]];
    default: return fmt::format("{} {} {}", bits(0), operatorOf(operation.opcode), bits(1));
  }
}

// OpenCL takes a count modulo the width, and PTX clamps it.
std::string OperationPrinter::shiftValue(const Instruction& shift) const {
  const Operand& count = shift.sources[1];
  const unsigned width = ir::widthOf(shift.type());
  const std::string value = read(shift.sources[0], shift.type());
  const std::string distance = read(count, Type::U32);
  const char* direction = shift.opcode == Opcode::Shl ? "<<" : ">>";
  if (count.isImmediate() && count.value < width)
    return fmt::format("{} {} {}", value, direction, count.value);
  if (ir::isSigned(shift.type()))
    return fmt::format("{} >> min({}, {}u)", value, distance, width - 1);
  return fmt::format("{0} < {1} ? {2} {3} {0} : 0", distance, width, value, direction);
}

std::string OperationPrinter::floatValue(const Instruction& operation) {
  std::vector<std::string> sources;
  sources.reserve(operation.sources.size());
  for (const Operand& source : operation.sources) sources.push_back(read(source, operation.type()));
  switch (operation.opcode) {
    case Opcode::Neg: return "-" + sources[0];
    case Opcode::Abs: return fmt::format("fabs({})", sources[0]);
    case Opcode::Fma:
      return fmt::format("fma_{}({})", typeInC(operation.type()), fmt::join(sources, ", "));
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
      return fmt::format("{} {} {}", sources[0], operatorOf(operation.opcode), sources[1]);
    default:
      uses_.floats = true;
      return fmt::format("{}_{}({})", ir::spelling(operation.opcode), typeInC(operation.type()),
                         fmt::join(sources, ", "));
  }
}

std::string OperationPrinter::comparisonValue(const Instruction& setp) const {
  constexpr const char* kForms[] = {"{} == {}",
                                    "{} != {}",
                                    "{} < {}",
                                    "{} <= {}",
                                    "{} > {}",
                                    "{} >= {}",
                                    "!({0} < {1} | {0} > {1})",
                                    "{} != {}",
                                    "!({} >= {})",
                                    "!({} > {})",
                                    "!({} <= {})",
                                    "!({} < {})",
                                    "!isunordered({}, {})",
                                    "isunordered({}, {})"};
  const Mod comparison = setp.pick(ir::kComparisons);
  const char* form = comparison == Mod::Ne && isFloatInC(setp.type())
                         ? "{0} < {1} | {0} > {1}"
                         : kForms[static_cast<int>(comparison) - static_cast<int>(Mod::Eq)];
  return fmt::format(fmt::runtime(form), read(setp.sources[0], setp.type()),
                     read(setp.sources[1], setp.type()));
}

std::string OperationPrinter::conversionValue(const Instruction& cvt) {
  const Type to = cvt.types[0];
  const Type from = cvt.types[1];
  const std::string value = read(cvt.sources[0], from);
  if (to == Type::F16 || from == Type::F16 || (isFloatInC(from) && !isFloatInC(to))) {
    uses_.floats = true;
    const auto name = [](Type type) { return type == Type::F16 ? "half" : typeInC(type); };
    return fmt::format("{}_to_{}({})", name(from), name(to), value);
  }
  if (ir::isInteger(to) && ir::widthOf(to) == 64 && ir::widthOf(from) == 32)
    return fmt::format("({})({})opaque({})", typeInC(to), typeInC(from),
                       read(cvt.sources[0], Type::U32));
  if (to != from || !isFloatInC(to)) return fmt::format("({}){}", typeInC(to), value);
  uses_.floats = true;
  return fmt::format("{}_{}({})", ir::spelling(cvt.pick(ir::kRoundings)), typeInC(to), value);
}

std::string OperationPrinter::place(const Instruction& access, const std::string& type,
                                    bool isVolatile) {
  uses_.accessedTypes.insert(type);
  const bool isGlobal = access.has(Mod::Global);
  return fmt::format(
      fmt::runtime(access.has(Mod::Row) ? "ROW({}({}any_{}, {}, {}))" : "{}({}any_{}, {}, {})"),
      isGlobal                  ? "GLOBAL"
      : access.has(Mod::Shared) ? "SHARED"
                                : "LOCAL",
      isVolatile ? "volatile " : "", type,
      read(access.sources[0], isGlobal ? Type::U64 : Type::U32),
      signExtend(access.sources[1].value, isGlobal ? 64 : 32));
}

std::string OperationPrinter::fenced(const Instruction& access, std::string statement) {
  const bool releases = access.has(Mod::Release) || access.has(Mod::AcqRel);
  const bool acquires = access.has(Mod::Acquire) || access.has(Mod::AcqRel);
  uses_.atomics |= releases || acquires;
  if (releases) statement = fmt::format("{}; {}", fenceFor(access), statement);
  if (acquires) statement = fmt::format("{}; {}", statement, fenceFor(access));
  return statement;
}

std::string OperationPrinter::loadOrStore(const Instruction& access) {
  if (access.has(Mod::Param))
    return assign(access.results[0], argumentOf(access).type, nameOf(argumentOf(access)));
  const bool loads = access.opcode == Opcode::Ld;
  const std::span<const Operand> values =
      loads ? std::span(access.results) : std::span(access.sources).subspan(2);
  const Type element = storageOf(access.type());
  const bool isVector = values.size() > 1;
  const std::string type = typeInC(element) + (isVector ? std::to_string(values.size()) : "");
  const std::string memory = place(access, type, access.pick(ir::kOrders) != Mod::None);
  if (access.pick(ir::kOrders) != Mod::None && access.has(Mod::Global) && !isVector &&
      ir::sizeOf(element) >= 4) {
    uses_.atomics = true;
    const Type bits = ir::bitsType(ir::widthOf(element));
    return fenced(access,
                  loads ? assign(values[0], bits,
                                 fmt::format("load_ordered({}, {})", typeInC(bits),
                                             place(access, typeInC(bits), true)))
                        : fmt::format("store_ordered({}, {}, {})", typeInC(bits),
                                      place(access, typeInC(bits), true), read(values[0], bits)));
  }
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    parts.push_back(loads ? assign(values[i], element, isVector ? fmt::format("v.s{}", i) : memory)
                          : read(values[i], element));
  if (!isVector) return fenced(access, loads ? parts[0] : memory + " = " + parts[0]);
  return fenced(access,
                loads ? fmt::format("{{ {} v = {}; {}; }}", type, memory, fmt::join(parts, "; "))
                      : fmt::format("{} = ({})({})", memory, type, fmt::join(parts, ", ")));
}

std::string OperationPrinter::atomic(const Instruction& atom) {
  uses_.atomics = true;
  const Mod combiner = atom.pick(ir::kCombiners);
  const Type type =
      combiner == Mod::Min || combiner == Mod::Max ? atom.type() : storageOf(atom.type());
  const bool isBuiltIn =
      !isFloatInC(type) && type != Type::B16 && combiner != Mod::Inc && combiner != Mod::Dec;
  const std::string_view word = !isBuiltIn              ? ir::spelling(combiner)
                                : combiner == Mod::Exch ? "xchg"
                                : combiner == Mod::Cas  ? "cmpxchg"
                                                        : ir::spelling(combiner);
  std::string value =
      isBuiltIn ? fmt::format("{}_{}", ir::widthOf(type) == 64 ? "atom" : "atomic", word)
                : fmt::format("{}_{}_{}", ir::spelling(atom.space()), word, typeInC(type));
  value += "(&" + place(atom, typeInC(type), true);
  for (const Operand& source : std::span(atom.sources).subspan(2))
    value += ", " + read(source, type);
  return fenced(atom, assign(atom.results[0], type, value + ")"));
}

std::string OperationPrinter::call(const Instruction& call) const {
  constexpr const char* kStarts[] = {
      "exchange(PLACE", "meet(PLACE, &table, reports", "print(reports, SPACES",
      "report_assertion(reports, SPACES, ctaid, tid", "fail(reports"};
  std::string value = kStarts[call.sources[0].value];
  for (const Operand& source : std::span(call.sources).subspan(1))
    value += ", " + read(source, source.isRegister()
                                     ? ir::bitsType(ir::widthOf(kernel_.variables[source.id]))
                                     : Type::B64);
  if (call.results.empty() || !call.results[0].isRegister()) return value + ")";
  const Type result = ir::bitsType(ir::widthOf(kernel_.variables[call.results[0].id]));
  return assign(call.results[0], result, value + ")");
}

std::string OperationPrinter::print(const Instruction& operation) {
  const std::vector<Operand>& sources = operation.sources;
  const auto yields = [&](const std::string& value) {
    return assign(operation.results[0], ir::resultType(operation, 0), value);
  };
  switch (operation.opcode) {
    case Opcode::Ld:
    case Opcode::St: return loadOrStore(operation);
    case Opcode::Atom: return atomic(operation);
    case Opcode::Call: return call(operation);
    case Opcode::Barrier: return "barrier(ALL_MEMORY)";
    case Opcode::Fence: uses_.atomics = true; return fenceFor(operation);
    case Opcode::Setp: return yields(comparisonValue(operation));
    case Opcode::Cvt: return yields(conversionValue(operation));
    case Opcode::Mov:
    case Opcode::Selp: {
      // Both only move bits, so the result's own type spares conversions.
      const Type type = storageOf(kernel_.variables[operation.results[0].id]);
      if (sources[0].isSpecial()) return yields(spellSpecial(sources[0].special()));
      return assign(
          operation.results[0], type,
          operation.opcode == Opcode::Mov
              ? read(sources[0], type)
              : fmt::format("{} ? {} : {}", read(sources[2], Type::Pred),
                            readOpaquely(sources[0], type), readOpaquely(sources[1], type)));
    }
    default:
      return yields(isFloatInC(operation.type()) ? floatValue(operation) : integerValue(operation));
  }
}

}  // namespace ocelot::il
