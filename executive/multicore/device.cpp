// The `llvm` device: kernels as vector code on this machine's cores.
#include "executive/cpu/device.h"

#include <fmt/format.h>

#include "executive/cpu/escape.h"
#include "executive/multicore/kernel.h"
#include "translator/llvm/compiler.h"

namespace ocelot::multicore {
namespace {

class Device final : public cpu::Device {
 public:
  explicit Device(const Configuration& configuration)
      : cpu::Device("Ocelot multicore CPU", configuration),
        toolchain_(std::make_shared<Toolchain>(configuration)) {}

  std::unique_ptr<executive::Kernel> load(executive::KernelImage image) override {
    if (!toolchain_->target.runsHere())
      throw Error(ErrorKind::InvalidConfiguration,
                  fmt::format("hostCpu: this machine cannot run code for {}; use native",
                              toolchain_->configuration.hostCpu));
    cpu::catchBadAccesses();
    return std::make_unique<Kernel>(std::move(image), toolchain_, pool());
  }

  bool keepsTallies() const override { return true; }

  std::string translate(const ir::Module& image, std::string_view language, Dim3 block) override {
    ir::Module core = image;
    const transforms::MemoryLayout memory = admit(core, *toolchain_);
    const Configuration& configuration = toolchain_->configuration;
    const transforms::MulticorePipeline pipeline(core, memory, {block},
                                                 toolchain_->target.vectors(), configuration);
    return translator::compile(core, firstForm(pipeline, configuration), toolchain_->target,
                               configuration,
                               language == "asm"    ? translator::Output::Assembly
                               : language == "llvm" ? translator::Output::Llvm
                                                    : translator::Output::Explanation);
  }

 private:
  const std::shared_ptr<Toolchain> toolchain_;
};

}  // namespace
}  // namespace ocelot::multicore

extern "C" ocelot::executive::Device* ocelotCreateDevice(
    const ocelot::Configuration& configuration) {
  return new ocelot::multicore::Device(configuration);
}
