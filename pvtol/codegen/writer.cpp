#include "pvtol/codegen/writer.h"

#include "ocelot/ptx/printer.h"

namespace pvtol::detail {

using ir::Mod;
using ir::Opcode;
using ir::Type;

namespace {

constexpr std::uint32_t kSlotBytes = 8;
constexpr std::uint32_t kSharedAlignment = 128;

}  // namespace

Variable::Variable(const Value& initial)
    : register_(initial.writer(), initial.type(), initial.writer().addRegister(initial.type())) {
  set(initial);
}

Value Variable::get() const {
  Writer& writer = register_.writer();
  const ir::Operand copy = writer.addRegister(register_.type());
  writer.build().assign(copy, register_.operand());
  return {writer, register_.type(), copy};
}

void Variable::set(const Value& value) const {
  const ir::Operand source = value.like(register_).operand();
  register_.writer().build().assign(register_.operand(), source);
}

Writer::Writer(std::string name, std::size_t slots)
    : function_{.name = std::move(name),
                .linkage = ir::Linkage::Visible,
                .isKernel = true,
                .parameters = {ir::variable(0)},
                .variables = {{.name = "arguments",
                               .space = Mod::Param,
                               .dimensions = {slots * kSlotBytes},
                               .declaredAlignment = kSlotBytes}}} {
  function_.addBlock();
}

ir::Function Writer::finish() {
  build().append({.opcode = Opcode::Ret});
  return std::move(function_);
}

std::string printKernels(std::vector<ir::Function> kernels) {
  return ocelot::ptx::print({.target = {"sm_75"},
                             .variables = {{.name = "workspace",
                                            .space = Mod::Shared,
                                            .dimensions = {0},
                                            .declaredAlignment = kSharedAlignment,
                                            .linkage = ir::Linkage::Extern}},
                             .functions = std::move(kernels)});
}

ir::Operand Writer::addRegister(Type type) {
  return function_.addRegister(ir::isFloat(type) ? type : ir::bitsType(ir::widthOf(type)));
}

Value Writer::integer(Type type, std::int64_t value) {
  if (ir::isFloat(type)) return real(type, static_cast<double>(value));
  if (type == Type::Pred) return compute(type, {.types = {type}, .sources = {ir::imm(value != 0)}});
  return {*this, type, {}, static_cast<std::uint64_t>(value)};
}

Value Writer::real(Type type, double value) {
  return {*this, type,
          type == Type::F32 ? ir::immF32(static_cast<float>(value)) : ir::immF64(value)};
}

Value Writer::argument(int slot, Type type) {
  return compute(type, {.opcode = Opcode::Ld,
                        .types = {type},
                        .modifiers = Mod::Param,
                        .sources = {ir::variable(0), ir::imm(slot * kSlotBytes)}});
}

Value Writer::special(ir::Special which) {
  return compute(Type::U32, {.types = {Type::U32}, .sources = {ir::special(which)}});
}

Value Writer::compute(Type result, ir::Instruction instruction) {
  const auto [entry, isNew] = known_.try_emplace(
      {result, instruction.opcode, instruction.types, instruction.modifiers, instruction.sources});
  if (isNew) entry->second = perform(result, std::move(instruction)).operand();
  return {*this, result, entry->second};
}

Value Writer::compute(Opcode opcode, Type type, const std::vector<Value>& sources,
                      ir::Modifiers modifiers) {
  ir::Instruction instruction{.opcode = opcode, .types = {type}, .modifiers = modifiers};
  for (const Value& source : sources) instruction.sources.push_back(source.operand());
  return compute(opcode == Opcode::Setp ? Type::Pred : sources[0].type(), std::move(instruction));
}

Value Writer::perform(Type result, ir::Instruction instruction) {
  if (result != Type::None) instruction.results = {addRegister(result)};
  const ir::Instruction& added = build().append(std::move(instruction));
  return result != Type::None ? Value(*this, result, added.results[0]) : Value();
}

std::pair<ir::Operand, std::int64_t> Writer::addressOf(Mod space, const Value& address) {
  Value whole = address;
  if (space == Mod::Shared)
    whole = compute(address.type(), {.types = {Type::U32}, .sources = {ir::global(0)}}) + address;
  const auto offset = static_cast<std::int32_t>(whole.addend());
  if (space == Mod::Global && offset != static_cast<std::int64_t>(whole.addend()))
    return {whole.operand(), 0};
  return {whole.withAddend(0).operand(), offset};
}

Value Writer::load(Mod space, Type stored, Type held, const Value& address) {
  const auto [base, offset] = addressOf(space, address);
  return perform(held, {.opcode = Opcode::Ld,
                        .types = {stored},
                        .modifiers = space,
                        .sources = {base, ir::imm(offset)}});
}

void Writer::store(Mod space, Type stored, const Value& address, const Value& value) {
  const auto [base, offset] = addressOf(space, address);
  const ir::Operand source = value.operand();
  build().store({space, space == Mod::Global ? globalStoreHint_ : Mod::None}, stored, base, offset,
                source);
}

void Writer::barrier() {
  build().append({.opcode = Opcode::Bar, .modifiers = Mod::Sync, .sources = {ir::imm(0)}});
  known_.clear();  // To compute an address again costs less than to keep it for each thread.
}

void Writer::scoped(const Body& body) {
  auto before = known_;
  body();
  std::erase_if(known_, [&](const auto& entry) {
    const auto found = before.find(entry.first);
    return found == before.end() || found->second != entry.second;
  });
}

void Writer::when(const Value& condition, const Body& body) {
  const ir::BlockId test = current_;
  build().branch(condition.operand());
  const ir::BlockId taken = current_ = function_.addBlock();
  scoped(body);
  const ir::BlockId join = function_.addBlock();
  function_.blocks[test].successors = {taken, join};
  function_.blocks[current_].successors = {join};
  current_ = join;
}

void Writer::repeat(const std::function<Value()>& body) {
  const ir::BlockId header = function_.addBlock();
  function_.blocks[current_].successors = {header};
  current_ = header;
  scoped([&] {
    const ir::Operand again = body().operand();
    build().branch(again);
  });
  const ir::BlockId after = function_.addBlock();
  function_.blocks[current_].successors = {header, after};
  current_ = after;
}

void Writer::loopAtLeastOnce(const Value& first, const Value& end, std::int64_t step,
                             const Trip& body) {
  const Variable counter(first.like(end));
  repeat([&] {
    const Value now = counter.get();
    body(now);
    counter.set(now + step);
    return now + step < end;
  });
}

void Writer::loop(const Value& first, const Value& end, std::int64_t step, const Trip& body) {
  when(first < end, [&] { loopAtLeastOnce(first, end, step, body); });
}

}  // namespace pvtol::detail
