#pragma once

#include "executive/device_module.h"
#include "executive/device_queue.h"
#include "executive/nvidia/gpu.h"

namespace ocelot::nvidia {

class Modules final : public executive::DeviceModules {
 public:
  Modules(std::shared_ptr<Gpu> gpu, std::uint32_t architecture, executive::DeviceQueues& queues)
      : gpu_(std::move(gpu)), architecture_(architecture), queues_(queues) {}

  std::unique_ptr<executive::DeviceModule> loadModule(executive::Program& program,
                                                      const Changes& changes) override;

 private:
  const std::shared_ptr<Gpu> gpu_;
  const std::uint32_t architecture_;
  executive::DeviceQueues& queues_;
};

}  // namespace ocelot::nvidia
