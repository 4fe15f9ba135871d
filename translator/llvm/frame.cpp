#include "translator/llvm/frame.h"

#include <llvm/IR/Module.h>

#include <utility>

namespace ocelot::translator {
namespace {

enum Argument : unsigned { kFrame, kParameters, kShared, kContext, kCut };

constexpr unsigned kRegionAlignment = 64;

}  // namespace

llvm::Function* Frame::declare(llvm::Module& module, const std::string& name) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* type = llvm::FunctionType::get(
      llvm::Type::getVoidTy(context),
      {pointer, pointer, pointer, pointer, llvm::Type::getInt32Ty(context)}, false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  for (const unsigned argument : {kFrame, kParameters, kShared, kContext})
    function->addParamAttr(argument, llvm::Attribute::NoAlias);
  for (const unsigned argument : {kShared, kContext})
    function->addParamAttr(
        argument, llvm::Attribute::getWithAlignment(context, llvm::Align(kRegionAlignment)));
  function->addParamAttr(kFrame, llvm::Attribute::ReadOnly);
  function->addDereferenceableParamAttr(kFrame, sizeof(BlockFrame));
  function->addFnAttr(llvm::Attribute::NoUnwind);
  // A kernel that writes through a null pointer must fault, not vanish.
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);
  function->addFnAttr("prefer-vector-width", "512");
  function->addFnAttr("min-legal-vector-width", "512");
  return function;
}

Frame::Frame(Builder& build, const ir::Module& module, const Target& target, bool isScheduled,
             Explanation* explanation)
    : build_(build),
      module_(module),
      target_(target),
      isScheduled_(isScheduled),
      explanation_(explanation),
      function_(build.GetInsertBlock()->getParent()) {}

Value* Frame::cut() const { return function_->getArg(kCut); }

Value* Frame::baseOf(ir::Mod space) const {
  return function_->getArg(space == ir::Mod::Param    ? kParameters
                           : space == ir::Mod::Shared ? kShared
                                                      : kContext);
}

Value* Frame::field(std::size_t offset, llvm::Type* type) {
  return build_.CreateLoad(type, build_.offsetBy(function_->getArg(kFrame), offset));
}

Value* Frame::special(ir::Special which) {
  using enum ir::Special;
  const auto word = [&](std::size_t offset) { return field(offset, build_.getInt32Ty()); };
  const auto axis = [&](std::size_t offset, ir::Special x) {
    return word(offset + sizeof(std::uint32_t) * (static_cast<int>(which) - static_cast<int>(x)));
  };
  switch (which) {
    case NtidX:
    case NtidY:
    case NtidZ: return axis(offsetof(BlockFrame, block), NtidX);
    case CtaidX:
    case CtaidY:
    case CtaidZ: return axis(offsetof(BlockFrame, blockIndex), CtaidX);
    case NctaidX:
    case NctaidY:
    case NctaidZ: return axis(offsetof(BlockFrame, grid), NctaidX);
    case SmId: return word(offsetof(BlockFrame, worker));
    case NsmId: return word(offsetof(BlockFrame, workers));
    case DynamicSmemSize: return word(offsetof(BlockFrame, dynamicSharedBytes));
    case GridId: return field(offsetof(BlockFrame, launchNumber), build_.getInt64Ty());
    case Clock64:
    case Globaltimer: return serve(Service::Clock, build_.getInt32(0));
    default: throw Error(ErrorKind::Internal, "a special register was not legalized");
  }
}

Value* Frame::allocate(std::size_t bytes, unsigned alignment) {
  llvm::BasicBlock& entry = function_->getEntryBlock();
  return new llvm::AllocaInst(llvm::ArrayType::get(build_.getInt8Ty(), bytes), 0, nullptr,
                              llvm::Align(alignment), "", entry.begin());
}

Value* Frame::serve(Service service, Value* thread, const Values& arguments) {
  if (serviceArguments_ == nullptr)
    serviceArguments_ =
        allocate(kMaxServiceArguments * sizeof(std::uint64_t), sizeof(std::uint64_t));
  for (std::size_t i = 0; i < arguments.size(); ++i)
    build_.CreateStore(build_.CreateZExt(arguments[i], build_.getInt64Ty()),
                       build_.offsetBy(serviceArguments_, i * sizeof(std::uint64_t)));
  llvm::Type* pointer = build_.getPtrTy();
  llvm::Type* word = build_.getInt32Ty();
  auto* type =
      llvm::FunctionType::get(build_.getInt64Ty(), {pointer, pointer, word, word, pointer}, false);
  llvm::CallInst* call = build_.CreateCall(
      type, field(offsetof(BlockFrame, serve), pointer),
      {function_->getArg(kFrame), function_->getArg(kContext),
       build_.getInt32(static_cast<std::uint32_t>(service)), thread, serviceArguments_});
  if (service != Service::CheckAccess) call->addFnAttr(llvm::Attribute::Cold);
  // printf can read a string from shared memory, which it finds by way of the frame.
  if (service == Service::Printf || service == Service::AssertFail)
    function_->removeParamAttr(kShared, llvm::Attribute::NoAlias);
  return call;
}

Value* Frame::scratchRow(unsigned row) {
  if (scratch_ == nullptr) scratch_ = allocate(kScratchRows * kScratchRowBytes, kRegionAlignment);
  return build_.offsetBy(scratch_, row * kScratchRowBytes);
}

void Frame::keepTallies(const std::set<std::uint32_t>& counters) {
  constexpr std::size_t kMostKept = 6;
  if (counters.empty()) return;
  tallies_ = field(offsetof(BlockFrame, tallies), build_.getPtrTy());
  if (counters.size() > kMostKept) return;
  for (const std::uint32_t counter : counters) {
    keptTallies_[counter] = allocate(sizeof(std::uint64_t), sizeof(std::uint64_t));
    build_.CreateStore(build_.getInt64(0), keptTallies_[counter]);
  }
}

void Frame::addToTally(std::uint32_t counter, Value* amount) {
  const auto kept = keptTallies_.find(counter);
  Value* place = kept != keptTallies_.end()
                     ? kept->second
                     : build_.offsetBy(tallies_, counter * sizeof(std::uint64_t));
  build_.CreateStore(build_.CreateAdd(build_.CreateLoad(build_.getInt64Ty(), place), amount),
                     place);
}

void Frame::flushTallies() {
  for (const auto& [counter, kept] : std::exchange(keptTallies_, {}))
    addToTally(counter, build_.CreateLoad(build_.getInt64Ty(), kept));
}

// Without a scheduler only this function sees the cells, so they end up in registers.
Frame::Cell& Frame::cellAt(std::uint32_t cell) {
  Cell& found = cells_[cell];
  if (found.current == nullptr) {
    found.current = allocate(transforms::kCellBytes, transforms::kCellBytes);
    found.next = allocate(transforms::kCellBytes, transforms::kCellBytes);
  }
  return found;
}

Value* Frame::loadCell(std::uint32_t cell, ir::Type type) {
  Value* address =
      isScheduled_ ? build_.offsetBy(field(offsetof(BlockFrame, cells), build_.getPtrTy()), cell)
                   : cellAt(cell).current;
  Value* bits = build_.CreateFreeze(build_.CreateLoad(build_.getInt64Ty(), address));
  return build_.as(build_.CreateTrunc(bits, build_.getIntNTy(ir::widthOf(type))), type);
}

void Frame::storeCell(std::uint32_t cell, Value* value) {
  Value* bits = build_.as(value, ir::bitsType(value->getType()->getScalarSizeInBits()));
  build_.CreateStore(build_.CreateZExt(bits, build_.getInt64Ty()), cellAt(cell).next);
  cellAt(cell).isStored = true;
}

void Frame::publishCells() {
  for (auto& [offset, cell] : cells_)
    if (std::exchange(cell.isStored, false))
      build_.CreateStore(build_.CreateLoad(build_.getInt64Ty(), cell.next), cell.current);
}

}  // namespace ocelot::translator
