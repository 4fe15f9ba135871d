// A launch as one tool sees it.
#pragma once

#include "executive/device.h"
#include "instrumentation/reports/results.h"
#include "instrumentation/toolbox.h"

namespace ocelot::executive {

// What all tools share.
struct ProfiledLaunch {
  const Launch& launch;
  instrumentation::Measurement measured;
  std::uint64_t number = 0;
  std::uint64_t serialBlocks = 0;
};

inline lynx::Extent extentOf(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

class ToolView final : public lynx::Launch {
 public:
  ToolView(ProfiledLaunch& shared, const instrumentation::LoadedTool& loaded, std::uint32_t number);

  const lynx::Kernel& kernel() const override { return shared_.measured.kernel; }
  std::uint64_t number() const override { return shared_.number; }
  lynx::Extent grid() const override { return extentOf(shared_.launch.grid); }
  lynx::Extent block() const override { return extentOf(shared_.launch.block); }
  const std::string& device() const override { return shared_.measured.device; }
  void sizeGlobalMem(std::size_t elements) override { chosenSize_ = elements; }
  void runOn(const std::string& device) override { shared_.measured.device = device; }
  double seconds() const override { return shared_.measured.seconds; }
  std::uint64_t serialBlocks() const override { return shared_.serialBlocks; }
  std::uint64_t counter(const std::string& name) const override;
  const std::vector<std::uint64_t>& globalMem() const override { return result.globalMem; }
  void reportCount(const std::string& name, std::uint64_t value) override;
  void reportReal(const std::string& name, double value) override;

  // Each turns what the tool throws into an Error that names it.
  void begin();
  void end();

  bool takesPart() const { return takesPart_; }
  const instrumentation::LoadedTool& loaded() const { return loaded_; }
  // For a launch that has its plan.
  std::uint64_t globalMemSize() const;

  instrumentation::ToolResult result;

 private:
  std::uint64_t sumOf(std::size_t counter) const;
  void reportDeclared();

  ProfiledLaunch& shared_;
  const instrumentation::LoadedTool& loaded_;
  std::optional<std::uint64_t> chosenSize_;
  bool takesPart_ = false;
};

template <class Call>
auto callTool(const instrumentation::LoadedTool& loaded, const Call& call) {
  try {
    return call(*loaded.tool);
  } catch (const std::exception& error) {
    throw Error(ErrorKind::InvalidConfiguration,
                "the tool '" + loaded.name + "' failed: " + error.what());
  }
}

}  // namespace ocelot::executive
