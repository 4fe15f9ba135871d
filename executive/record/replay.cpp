#include "executive/record/replay.h"

#include <fmt/format.h>

#include <cstring>

#include "executive/fixed_pages.h"
#include "executive/runtime.h"

namespace ocelot::record {
namespace {

using executive::Address;
using executive::Allocation;
using executive::Context;

// Where a device cannot keep the recorded addresses, each aligned word that looks like one changes.
class Relocation {
 public:
  void add(Address from, Address to, std::uint64_t bytes) { moves_[from] = {to, bytes}; }

  void apply(std::string& bytes) const {
    for (std::size_t at = 0; !moves_.empty() && at + sizeof(Address) <= bytes.size();
         at += sizeof(Address)) {
      Address word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      const auto above = moves_.upper_bound(word);
      if (above == moves_.begin()) continue;
      const auto& [from, to] = *std::prev(above);
      if (word - from > to.bytes) continue;
      word += to.address - from;
      std::memcpy(&bytes[at], &word, sizeof word);
    }
  }

 private:
  std::map<Address, executive::Symbol> moves_;
};

// Each variable becomes a piece of its own, in place of those that held them.
void separateVariables(Recording& recording) {
  std::vector<Piece> pieces;
  for (Piece& piece : recording.memory) {
    const std::size_t others = pieces.size();
    for (const auto& [name, symbol] : recording.placement.variables) {
      const std::uint64_t offset = symbol.address - piece.address;
      if (offset >= piece.before.size()) continue;
      pieces.push_back({symbol.address, piece.kind, piece.before.substr(offset, symbol.bytes),
                        piece.after.empty() ? "" : piece.after.substr(offset, symbol.bytes)});
    }
    if (pieces.size() == others) pieces.push_back(std::move(piece));
  }
  recording.memory = std::move(pieces);
}

std::string variableAt(const Recording& recording, Address address) {
  for (const auto& [name, symbol] : recording.placement.variables)
    if (address - symbol.address < symbol.bytes) return name;
  return {};
}

std::optional<Difference> compare(const Recording& recording, const Piece& piece,
                                  const std::string& found) {
  const std::string& recorded = piece.after.empty() ? piece.before : piece.after;
  if (found == recorded) return std::nullopt;
  const std::size_t first = std::ranges::mismatch(found, recorded).in1 - found.begin();
  Difference difference{piece.address, found.size(),
                        demangle(variableAt(recording, piece.address + first))};
  for (std::size_t i = first; i < found.size(); ++i)
    difference.count += found[i] != recorded[i] ? 1 : 0;
  difference.offset = first - first % sizeof difference.found;
  recorded.copy(reinterpret_cast<char*>(&difference.recorded), sizeof difference.recorded,
                difference.offset);
  found.copy(reinterpret_cast<char*>(&difference.found), sizeof difference.found,
             difference.offset);
  return difference;
}

// A block from the kernel's malloc lies elsewhere in each run.
void forgiveNewBlocks(std::string& found, const std::string& recorded, executive::Memory& memory) {
  for (std::size_t at = 0; at + sizeof(Address) <= recorded.size(); at += sizeof(Address)) {
    Address ours = 0;
    Address theirs = 0;
    std::memcpy(&ours, &found[at], sizeof(Address));
    std::memcpy(&theirs, &recorded[at], sizeof(Address));
    if (ours == theirs || theirs / executive::Arena::kBase != 1) continue;
    const std::optional<Allocation> block = memory.find(ours);
    if (block && block->kind == executive::MemoryKind::Heap && !block->isBorrowed)
      found.replace(at, sizeof(Address), recorded, at, sizeof(Address));
  }
}

std::uint64_t refuseDeviceRuntime(executive::RunningGrid& /*grid*/, std::uint64_t /*function*/,
                                  std::span<const std::uint64_t> /*arguments*/) {
  throw Error(ErrorKind::Unsupported, "dynamic parallelism is not supported in a replay");
}

// Returns where each piece lies.
std::vector<Address> place(Recording& recording, Context& context,
                           const std::shared_ptr<executive::Program>& program) {
  std::vector<Address> addresses;
  const bool keepsAddresses = context.device().ownMemory() == nullptr;
  if (keepsAddresses)
    program->placement = recording.placement;
  else
    separateVariables(recording);
  Relocation relocation;
  for (const Piece& piece : recording.memory) {
    Allocation request{
        .bytes = piece.before.size(), .device = context.ordinal(), .isVariable = true};
    if (keepsAddresses) {
      request.address = piece.address;
      request.kind = piece.kind == executive::MemoryKind::Registered ? executive::MemoryKind::Pinned
                                                                     : piece.kind;
      request.isVariable = piece.kind != executive::MemoryKind::Heap;
      request.isBorrowed = true;
    }
    const std::string variable = keepsAddresses ? "" : variableAt(recording, piece.address);
    addresses.push_back(variable.empty() ? context.memory().add(request).address
                                         : context.module(program)->variable(variable).address);
    if (!keepsAddresses) relocation.add(piece.address, addresses.back(), request.bytes);
  }
  relocation.apply(recording.parameters);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    Piece& piece = recording.memory[i];
    relocation.apply(piece.before);
    relocation.apply(piece.after);
    context.device().copy(reinterpret_cast<void*>(addresses[i]), piece.before.data(),
                          piece.before.size());
  }
  return addresses;
}

void run(const Recording& recording, Context& context,
         const std::shared_ptr<executive::Program>& program) {
  context.preferences().stackBytes = recording.stackBytes;
  context.preferences().heapBytes = recording.heapBytes;
  const std::shared_ptr<executive::LoadedKernel> kernel = context.kernel(program, recording.kernel);
  executive::require(kernel->parameters.totalSize == recording.parameters.size());
  kernel->maxDynamicSharedBytes =
      context.device().properties().maxSharedBytes - kernel->resources.staticSharedBytes;
  std::vector<const void*> arguments;
  arguments.reserve(kernel->parameters.offsets.size());
  for (const std::uint32_t offset : kernel->parameters.offsets)
    arguments.push_back(&recording.parameters[offset]);
  launch(context, context.legacyStream(), kernel, recording.shape, arguments.data());
  context.scheduler().waitForAll();
}

}  // namespace

Outcome replay(Recording recording) try {
  // First, so that the runtime's arena goes elsewhere.
  executive::FixedPages pages;
  for (const Piece& piece : recording.memory)
    if (!pages.add(piece.address, piece.before.size()))
      throw Error(ErrorKind::System,
                  fmt::format("this process cannot have memory at {:#x}, as the program did",
                              piece.address));
  Context& context = executive::Runtime::ofProcess().context(0);
  const auto program = std::make_shared<executive::Program>(
      [objects = recording.objects] { return objects; }, refuseDeviceRuntime);
  const std::vector<Address> addresses = place(recording, context, program);
  run(recording, context, program);

  Outcome outcome{context.deviceName(), context.fault() != executive::Status::Success};
  for (std::size_t i = 0; !outcome.hasFailed && !recording.hasFailed && i < addresses.size(); ++i) {
    if (!context.memory().find(addresses[i])) continue;  // The kernel has freed it.
    std::string found(recording.memory[i].before.size(), 0);
    context.device().copy(found.data(), reinterpret_cast<void*>(addresses[i]), found.size());
    forgiveNewBlocks(found, recording.memory[i].after, context.memory());
    if (const auto difference = compare(recording, recording.memory[i], found))
      outcome.differences.push_back(*difference);
  }
  context.reset();
  return outcome;
} catch (const executive::Refusal& refusal) {
  throw Error(ErrorKind::Unsupported, refusal.status() == executive::Status::OutOfMemory
                                          ? "the device has too little memory for the recording"
                                          : "the device does not accept the recorded launch");
}

}  // namespace ocelot::record
