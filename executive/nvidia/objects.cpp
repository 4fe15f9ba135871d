#include "executive/nvidia/objects.h"

#include <dlfcn.h>

#include "executive/program.h"
#include "ocelot/binary/fatbin.h"
#include "ocelot/ptx/printer.h"

namespace ocelot::nvidia {
namespace {

using binary::Fatbin;
using binary::FatbinEntry;
using Changes = executive::DeviceModules::Changes;

bool isDeviceRuntime(const std::string& text) {
  return text.find(executive::kMarkOfNvidiaDeviceRuntime) != std::string::npos;
}

std::vector<Object> printChanged(std::vector<ptx::Source> sources, const Changes& changes) {
  std::vector<Object> objects;
  const auto add = [&](ir::Module module, const ptx::IndexedModule* linked) {
    if (changes.passes) changes.passes(module);
    if (linked != nullptr) changes.additions(*linked, module);
    objects.push_back({module.name, CU_JIT_INPUT_PTX, ptx::print(module)});
  };
  if (changes.additions) {
    const ptx::IndexedModule linked(std::move(sources));
    add(linked.extractAll(), &linked);
    return objects;
  }
  for (ptx::Source& source : sources)
    add(ptx::parse(std::move(source.text), std::move(source.name)), nullptr);
  return objects;
}

// Unlike the other devices, a GPU can use the features of its own architecture.
std::string ptxFor(std::uint32_t architecture, const Fatbin& fatbin) {
  for (const FatbinEntry& entry : fatbin.entries())
    if (entry.kind == FatbinEntry::Kind::Ptx && entry.isSpecific &&
        entry.architecture == architecture)
      return fatbin.unpack(entry);
  return fatbin.bestPtx(architecture);
}

}  // namespace

std::string nameOf(const executive::Program& program) {
  if (program.fatbinWrapper == nullptr) return program.objects().front().name;
  Dl_info file{.dli_fname = "device code"};
  dladdr(program.fatbinWrapper, &file);
  return file.dli_fname;
}

const void* linkedImageOf(const executive::Program& program) {
  if (program.given) return program.given->image.c_str();
  return program.fatbinWrapper != nullptr ? Fatbin::imageAt(program.fatbinWrapper).data() : nullptr;
}

std::vector<Object> objectsOf(const executive::Program& program, std::uint32_t architecture,
                              const Changes& changes) {
  std::vector<Object> kept;
  std::vector<ptx::Source> changing;
  if (program.fatbinWrapper == nullptr) {
    for (const ptx::Source& source : program.given ? program.given->objects : program.objects())
      if (changes.any() && !isDeviceRuntime(source.text))
        changing.push_back(source);
      else
        kept.push_back({source.name, CU_JIT_INPUT_PTX, source.text});
  } else {
    const std::string name = nameOf(program);
    for (const Fatbin& fatbin : Fatbin::unwrap(program.fatbinWrapper, name))
      if (std::string text = changes.any() ? ptxFor(architecture, fatbin) : "";
          changes.any() && !isDeviceRuntime(text))
        changing.push_back({name, std::move(text)});
      else
        kept.push_back({name, CU_JIT_INPUT_FATBINARY, std::string(fatbin.bytes())});
  }
  if (changing.empty()) return kept;
  std::vector<Object> objects =
      executive::explainingFailure("the passes cannot run on the device code",
                                   [&] { return printChanged(std::move(changing), changes); });
  std::ranges::move(kept, std::back_inserter(objects));
  return objects;
}

}  // namespace ocelot::nvidia
