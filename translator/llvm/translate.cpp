// Each subkernel is a loop over the block's gangs. A scheduled program returns after one, and any
// other goes from each straight to the next.
#include "translator/llvm/translate.h"

#include <llvm/IR/Module.h>

#include <set>

#include "translator/llvm/explanation.h"
#include "translator/llvm/subkernel.h"

namespace ocelot::translator {
namespace {

using transforms::kNextCutCell;

std::set<std::uint32_t> cutsAfter(const ir::Function& body) {
  std::set<std::uint32_t> cuts;
  for (const ir::Block& block : body.blocks)
    for (const ir::Instruction& store : block.instructions)
      if (store.opcode == ir::Opcode::St && store.has(ir::Mod::Uniform) &&
          store.sources[0].isImmediate(kNextCutCell))
        cuts.insert(store.sources[2].value);
  return cuts;
}

std::set<std::uint32_t> countersOf(const transforms::BlockProgram& program) {
  std::set<std::uint32_t> counters;
  for (const transforms::Subkernel& subkernel : program.subkernels)
    for (const ir::Block& block : subkernel.body.blocks)
      for (const ir::Instruction& tally : block.instructions)
        if (ir::isTally(tally)) counters.insert(tally.sources[0].value);
  return counters;
}

}  // namespace

void translate(const ir::Module& module, const transforms::BlockProgram& program,
               const Target& target, bool withLineTable, llvm::Module& output,
               Explanation* explanation) {
  llvm::Function* function = Frame::declare(output, module.functions[0].name);
  Builder build(output.getContext(), output.getDataLayout());
  build.SetInsertPoint(llvm::BasicBlock::Create(output.getContext(), "entry", function));
  Frame frame(build, module, target, program.isScheduled, explanation);
  std::optional<LineTable> lines;
  if (withLineTable) build.SetCurrentDebugLocation(lines.emplace(module, *function).locationOf({}));

  frame.keepTallies(countersOf(program));
  std::map<std::uint32_t, llvm::BasicBlock*> starts;
  for (const transforms::Subkernel& subkernel : program.subkernels)
    starts[subkernel.cut] = build.newBlock("cut" + llvm::Twine(subkernel.cut));
  llvm::BasicBlock* done = build.newBlock("done");
  Value* threads = program.threads != 0
                       ? build.getInt32(program.threads)
                       : frame.field(offsetof(BlockFrame, threads), build.getInt32Ty());
  llvm::SwitchInst* entry = build.CreateSwitch(frame.cut(), starts[0]);

  for (const transforms::Subkernel& subkernel : program.subkernels) {
    if (program.isScheduled && subkernel.cut != 0)
      entry->addCase(build.getInt32(subkernel.cut), starts[subkernel.cut]);
    if (explanation != nullptr)
      explanation->beginSubkernel(subkernel, program.isSerial, program.layout.chunk);
    build.SetInsertPoint(starts[subkernel.cut]);
    if (!program.isScheduled) frame.storeCell(kNextCutCell, build.getInt32(0));
    const auto emitGang = [&](Value* firstThread) {
      Gang gang(build, frame, subkernel, program.layout, firstThread);
      emitSubkernel(gang, lines ? &*lines : nullptr);
    };
    if (subkernel.isUnrolled) {
      for (std::uint32_t first = 0; first < program.threads; first += subkernel.gang)
        emitGang(build.getInt32(first));
    } else {
      build.doWhile({build.getInt32(0)}, [&](const Values& first) -> Values {
        emitGang(first[0]);
        Value* next = build.CreateAdd(first[0], build.getInt32(subkernel.gang), "", true, true);
        return {next, build.CreateICmpULT(next, threads)};
      });
    }
    if (program.isScheduled) {
      build.CreateBr(done);
      continue;
    }
    frame.publishCells();
    llvm::SwitchInst* onward =
        build.CreateSwitch(frame.loadCell(kNextCutCell, ir::Type::U32), done);
    for (const std::uint32_t cut : cutsAfter(subkernel.body))
      onward->addCase(build.getInt32(cut), starts.at(cut));
  }
  build.SetInsertPoint(done);
  frame.flushTallies();
  build.CreateRetVoid();
}

}  // namespace ocelot::translator
