#include "executive/remote/encoding.h"

#include "ocelot/ptx/parser.h"
#include "ocelot/ptx/printer.h"

namespace ocelot::remote {
namespace {

using executive::Fault;
using executive::KernelImage;

template <class Symbol>
std::size_t indexOf(const std::vector<Symbol>& symbols, const std::string& name) {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  requireWellFormed(found != symbols.end());
  return found - symbols.begin();
}

// In text, callees come before the kernel.
void makeFirst(ir::Module& module, ir::FunctionId kernel) {
  std::swap(module.functions[0], module.functions[kernel]);
  for (ir::Function& function : module.functions)
    for (ir::Block& block : function.blocks)
      for (ir::Instruction& instruction : block.instructions)
        for (ir::Operand& source : instruction.sources)
          if (source.kind == ir::Operand::Kind::Function && (source.id == 0 || source.id == kernel))
            source.id = kernel - source.id;
}

}  // namespace

void encode(const KernelImage& image, wire::Image& message) {
  ir::Module module = image.module;
  for (std::size_t id = 0; id < module.variables.size(); ++id) {
    module.variables[id].initializer = nullptr;  // Memory has it, and it may name what is not here.
    wire::Image::Variable& variable = *message.add_variables();
    variable.set_name(module.variables[id].name);
    variable.set_address(image.addresses[id]);
  }
  for (const ir::Function& each : module.functions) {
    wire::Image::Function& function = *message.add_functions();
    function.set_name(each.name);
    function.set_address(each.address);
    function.set_is_only_called_by_name(each.isOnlyCalledByName);
  }
  message.set_name(module.name);
  message.set_ptx(ptx::print(module));
  message.set_constant_bank(image.constantBank);
  message.set_stack_limit(module.stackLimit);
}

KernelImage decode(const wire::Image& message) {
  KernelImage image{.module = ptx::parse(message.ptx(), message.name() + " (as sent)"),
                    .constantBank = message.constant_bank()};
  ir::Module& module = image.module;
  module.stackLimit = message.stack_limit();
  image.addresses.resize(module.variables.size());
  for (const wire::Image::Variable& variable : message.variables())
    image.addresses[indexOf(module.variables, variable.name())] = variable.address();
  for (const wire::Image::Function& each : message.functions()) {
    ir::Function& function = module.functions[indexOf(module.functions, each.name())];
    function.address = each.address();
    function.isOnlyCalledByName = each.is_only_called_by_name();
  }
  requireWellFormed(!message.functions().empty());
  makeFirst(module, indexOf(module.functions, message.functions(0).name()));
  requireWellFormed(module.functions[0].isKernel && !module.functions[0].blocks.empty());
  return image;
}

void encode(const executive::Launch& launch, wire::Launch& message) {
  for (const Dim3 extent : {launch.grid, launch.block})
    for (const std::uint32_t side : {extent.x, extent.y, extent.z}) message.add_shape(side);
  message.set_dynamic_shared_bytes(launch.dynamicSharedBytes);
  message.set_parameters(launch.parameters.data(), launch.parameters.size());
  message.set_worker_limit(launch.workerLimit);
  message.set_stack_limit(launch.stackLimit);
  message.set_resident_blocks(launch.residentBlocks);
  message.set_is_cooperative(launch.isCooperative);
}

executive::Launch decode(const wire::Launch& message) {
  const auto& shape = message.shape();
  requireWellFormed(shape.size() == 6 && std::ranges::count(shape, 0) == 0 &&
                    message.worker_limit() != 0 &&
                    message.dynamic_shared_bytes() <= executive::kMaxSharedBytes);
  const Dim3 block{shape[3], shape[4], shape[5]};
  requireWellFormed(std::max({block.x, block.y, block.z}) <= kMaxBlockThreads &&
                    block.volume() <= kMaxBlockThreads);
  return {.grid = {shape[0], shape[1], shape[2]},
          .block = block,
          .dynamicSharedBytes = message.dynamic_shared_bytes(),
          .parameters = std::as_bytes(std::span(message.parameters())),
          .workerLimit = message.worker_limit(),
          .stackLimit = message.stack_limit(),
          .residentBlocks = message.resident_blocks(),
          .isCooperative = message.is_cooperative()};
}

void encode(const Fault& fault, wire::Fault& message) {
  message.set_kind(static_cast<std::uint32_t>(fault.kind));
  message.set_description(fault.description);
}

Fault decode(const wire::Fault& message) {
  return {static_cast<Fault::Kind>(message.kind()), message.description()};
}

void encode(const Error& error, wire::Error& message) {
  message.set_kind(static_cast<std::uint32_t>(error.kind()));
  message.set_message(error.what());
}

Error decode(const wire::Error& message) {
  const auto kind = std::min(message.kind(), static_cast<std::uint32_t>(ErrorKind::Internal));
  return {static_cast<ErrorKind>(kind), message.message()};
}

void encode(const executive::DeviceProperties& properties, wire::Reply::Properties& message) {
  message.set_name(properties.name);
  message.set_multiprocessors(properties.multiprocessors);
  message.set_memory_bytes(properties.memoryBytes);
  message.set_clock_kilohertz(properties.clockKilohertz);
  message.set_max_shared_bytes(properties.maxSharedBytes);
  message.mutable_attributes()->insert(properties.attributes.begin(), properties.attributes.end());
}

executive::DeviceProperties decode(const wire::Reply::Properties& message) {
  return {.name = message.name(),
          .multiprocessors = message.multiprocessors(),
          .memoryBytes = message.memory_bytes(),
          .clockKilohertz = message.clock_kilohertz(),
          .maxSharedBytes = message.max_shared_bytes(),
          .attributes = {message.attributes().begin(), message.attributes().end()}};
}

void encode(executive::Address address, std::uint64_t bytes, wire::Range& message) {
  message.set_address(address);
  message.set_bytes(bytes);
}

}  // namespace ocelot::remote
