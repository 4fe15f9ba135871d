#include "executive/nvidia/modules.h"

#include <fmt/format.h>

#include <array>

#include "executive/nvidia/kernel.h"
#include "executive/nvidia/memory.h"
#include "executive/nvidia/objects.h"
#include "executive/reports.h"

namespace ocelot::nvidia {
namespace {

// The options that make the driver's compiler say why it fails.
class CompilerLog {
 public:
  static constexpr unsigned kOptions = 2;

  CompilerLog() = default;
  CompilerLog(const CompilerLog&) = delete;
  CompilerLog& operator=(const CompilerLog&) = delete;

  CUjit_option* options() { return options_.data(); }
  // The driver overwrites the size with the length of what it wrote.
  void** values() {
    values_ = {text_.data(), reinterpret_cast<void*>(text_.size() - 1)};
    return values_.data();
  }
  std::string_view text() const { return text_.data(); }

 private:
  std::array<char, 4096> text_{};
  std::array<CUjit_option, kOptions> options_ = {CU_JIT_ERROR_LOG_BUFFER,
                                                 CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, kOptions> values_{};
};

class Module final : public executive::DeviceModule {
 public:
  Module(const std::shared_ptr<Gpu>& gpu, std::string name, executive::DeviceQueues& queues)
      : gpu_(gpu), name_(std::move(name)), queues_(queues), module_(gpu) {}

  CUresult tryImage(const void* image, CompilerLog& log) {
    return gpu_->attempt(&Driver::cuModuleLoadDataEx, module_.out(), image, CompilerLog::kOptions,
                         log.options(), log.values());
  }

  void load(const std::vector<Object>& objects) {
    CompilerLog log;
    const CUresult result =
        objects.size() == 1 ? tryImage(objects[0].bytes.c_str(), log) : tryLinking(objects, log);
    if (result == CUDA_SUCCESS) return;
    executive::reportErrorOnce(locate(
        {name_},
        fmt::format("the driver cannot load the device code: {}{}{}",
                    gpu_->driver().describe(result), log.text().empty() ? "" : "\n", log.text())));
    gpu_->driver().fail(result);
  }

  std::string name() const override { return name_; }

  std::optional<executive::Allocation> findVariable(const std::string& name) override {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (!isFound(&Driver::cuModuleGetGlobal, name, &address, &bytes)) return std::nullopt;
    return describeVariable(*gpu_, address, bytes);
  }

  std::unique_ptr<executive::Kernel> findKernel(const std::string& name,
                                                KernelFacts& facts) override {
    CUfunction function = nullptr;
    if (!isFound(&Driver::cuModuleGetFunction, name, &function)) return nullptr;
    auto kernel = std::make_unique<Kernel>(module_, function, queues_);
    facts = kernel->facts();
    return kernel;
  }

 private:
  template <class Function, class... Results>
  bool isFound(Function lookUp, const std::string& name, Results*... results) {
    const CUresult result = gpu_->attempt(lookUp, results..., module_.get(), name.c_str());
    if (result != CUDA_ERROR_NOT_FOUND) gpu_->driver().check(result);
    return result == CUDA_SUCCESS;
  }

  CUresult tryLinking(const std::vector<Object>& objects, CompilerLog& log) {
    Owned<CUlinkState, &Driver::cuLinkDestroy> linker(gpu_);
    gpu_->call(&Driver::cuLinkCreate, CompilerLog::kOptions, log.options(), log.values(),
               linker.out());
    for (const auto& [name, kind, bytes] : objects)
      if (const CUresult added = gpu_->attempt(
              &Driver::cuLinkAddData, linker.get(), kind, const_cast<char*>(bytes.c_str()),
              bytes.size() + (kind == CU_JIT_INPUT_PTX ? 1 : 0), name.c_str(), 0, nullptr, nullptr);
          added != CUDA_SUCCESS)
        return added;
    void* image = nullptr;
    std::size_t bytes = 0;
    const CUresult linked = gpu_->attempt(&Driver::cuLinkComplete, linker.get(), &image, &bytes);
    return linked != CUDA_SUCCESS ? linked : tryImage(image, log);
  }

  const std::shared_ptr<Gpu> gpu_;
  const std::string name_;
  executive::DeviceQueues& queues_;
  OwnedModule module_;
};

}  // namespace

std::unique_ptr<executive::DeviceModule> Modules::loadModule(executive::Program& program,
                                                             const Changes& changes) {
  auto module = std::make_unique<Module>(gpu_, nameOf(program), queues_);
  // A linked image serves only the GPUs that it was built for, and the result of our cuLinkComplete
  // serves none. Its objects are then linked below, which also explains a failure.
  if (const void* image = linkedImageOf(program); image != nullptr && !changes.any())
    if (CompilerLog log; module->tryImage(image, log) == CUDA_SUCCESS) return module;
  module->load(objectsOf(program, architecture_, changes));
  return module;
}

}  // namespace ocelot::nvidia
