// Says how unevenly a kernel's work is spread over its blocks. It measures each kernel until two
// launches in a row agree, and then lets it run at full speed.
#include <ocelot/lynx.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <numeric>

class Imbalance final : public lynx::Tool {
 public:
  std::string name() const override { return "imbalance"; }

  std::string specification() const override {
    return R"(
      unsigned long work;
      ON_BASIC_BLOCK_ENTRY: { work += basicBlockInstructionCount(); }
      ON_KERNEL_EXIT: { atomicAdd(globalMem, blockId(), work); }
    )";
  }

  bool begin(lynx::Launch& launch) override {
    const lynx::Extent grid = launch.grid();
    launch.sizeGlobalMem(std::size_t{grid.x} * grid.y * grid.z);
    return !kernels_[launch.kernel().name].isSettled;
  }

  void end(lynx::Launch& launch) override {
    const std::vector<std::uint64_t>& work = launch.globalMem();
    const std::uint64_t most = *std::max_element(work.begin(), work.end());
    launch.reportCount("busiest_block", most);

    const double ratio = 1.0 * most * work.size() / std::accumulate(work.begin(), work.end(), 0.0);
    Kernel& kernel = kernels_[launch.kernel().name];
    kernel = {ratio, ratio == kernel.ratio};
  }

  void finish() override {
    for (const auto& [name, kernel] : kernels_)
      std::fprintf(stderr, "%s: the busiest block has %.2f times the mean work\n", name.c_str(),
                   kernel.ratio);
  }

 private:
  struct Kernel {
    double ratio = 0;
    bool isSettled = false;
  };
  std::map<std::string, Kernel> kernels_;
};

LYNX_PLUGIN(Imbalance)
