#include "executive/profile/variants.h"

#include "executive/module.h"
#include "executive/profile/profiler.h"
#include "executive/stacked_kernel.h"
#include "instrumentation/graft.h"

namespace ocelot::executive {
namespace {

std::string twinNameOf(const std::string& symbol) { return symbol + "__lynx"; }

}  // namespace

void Variants::addTwins(const ptx::IndexedModule& linked, ir::Module& whole,
                        const std::function<void(ir::Module&)>& passes) {
  for (const ir::Function& function : linked.declarations().functions) {
    const std::optional<ir::FunctionId> id = linked.findKernel(function.name);
    const lynx::Kernel kernel{demangle(function.name), function.name};
    if (!id || !profiler_.changes(kernel)) continue;
    try {
      ir::Module image = linked.extract(*id);
      if (passes) passes(image);
      instrumentation::Plan plan = profiler_.instrument(image, kernel, linked, device_);
      // The twin needs more registers, and must still take every block that the kernel does.
      if (ir::Function& twin = image.functions[0]; !twin.maxThreads && !twin.requiredThreads)
        twin.maxThreads = Dim3{kMaxBlockThreads};
      instrumentation::graft(whole, image, twinNameOf(kernel.symbol));
      twins_.emplace(kernel.symbol, std::move(plan));
    } catch (const Error& error) {
      twins_.emplace(kernel.symbol, error);
    }
  }
}

const Variant& Variants::of(const LoadedKernel& kernel, bool isInstrumented, Device* device) {
  std::unique_lock lock(mutex_);
  Lazy<Variant>& variant = variants_[{&kernel, isInstrumented, device}];
  lock.unlock();
  return variant.get([&] {
    return std::make_unique<Variant>(
        whole_ != nullptr ? twinOf(kernel)
                          : compile(kernel, isInstrumented, device != nullptr ? *device : device_));
  });
}

Variant Variants::compile(const LoadedKernel& kernel, bool isInstrumented, Device& device) {
  Variant variant;
  KernelImage image = kernel.module->imageOf(kernel, [&](ir::Module& module) {
    if (isInstrumented)
      variant.plan = std::make_shared<instrumentation::Plan>(profiler_.instrument(
          module, {kernel.name, kernel.symbol}, kernel.module->program().index(), device));
  });
  variant.code = loadForAnyStack(device, std::move(image));
  return variant;
}

Variant Variants::twinOf(const LoadedKernel& kernel) {
  const auto found = twins_.find(kernel.symbol);
  if (found == twins_.end())
    throw Error(ErrorKind::NoPtx, {kernel.moduleName}, "the tools need the kernel's PTX");
  if (const Error* failure = std::get_if<Error>(&found->second)) throw Error(*failure);
  DeviceModule::KernelFacts facts;
  return {whole_->findKernel(twinNameOf(kernel.symbol), facts),
          std::make_shared<instrumentation::Plan>(std::get<instrumentation::Plan>(found->second))};
}

}  // namespace ocelot::executive
