#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "executive/cpu/worker_pool.h"
#include "executive/device.h"
#include "executive/multicore/specializer.h"
#include "executive/multicore/variant.h"

namespace ocelot::multicore {

// Brings a kernel to the core, and refuses what the device cannot run.
transforms::MemoryLayout admit(ir::Module& module, const Toolchain& toolchain,
                               const executive::HostFunctions& hostFunctions = {});

class Kernel final : public executive::Kernel {
 public:
  Kernel(executive::KernelImage image, std::shared_ptr<Toolchain> toolchain, cpu::WorkerPool& pool);

  executive::KernelResources resources() const override;
  void prepare(const executive::Launch& launch) override { variantFor(launch); }
  std::optional<executive::Fault> run(const executive::Launch& launch) override;

 private:
  Variant& variantFor(const executive::Launch& launch);

  executive::KernelImage image_;
  const std::shared_ptr<Toolchain> toolchain_;
  cpu::WorkerPool& pool_;
  const std::set<std::uint32_t> imageHandles_;  // Found before the kernel is legalized.
  const bool asksToStream_;
  const transforms::MemoryLayout memory_;
  std::mutex mutex_;
  Specializer specializer_;
  std::vector<std::pair<transforms::LaunchClass, std::unique_ptr<Variant>>> variants_;
};

}  // namespace ocelot::multicore
