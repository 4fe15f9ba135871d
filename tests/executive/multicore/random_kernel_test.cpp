// OCELOT_SEEDS=FIRST:COUNT picks other seeds than the quick default.
#include "random_kernel.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "executive/observer.h"
#include "executive/plugins.h"
#include "instrumentation/insert.h"
#include "instrumentation/toolbox.h"
#include "ocelot/config/configuration.h"
#include "ocelot/ptx/parser.h"

namespace ocelot::testing {
namespace {

struct Setting {
  const char* name;
  unsigned quickSeeds;
  Configuration configuration;
  bool takesAnyShape = false;
};

void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.name; }

// A copy of one of the kernel's arrays, where the device can use it, aligned as cudaMalloc's memory
// is.
class Shared {
 public:
  template <class Array>
  Shared(executive::Device& device, Array& array)
      : device_(device),
        bytes_(std::as_writable_bytes(std::span(array))),
        lines_(bytes_.size() / sizeof(Line) + 1),
        allocation_{reinterpret_cast<executive::Address>(lines_.data()), bytes_.size(),
                    executive::MemoryKind::Registered} {
    std::ranges::copy(bytes_, reinterpret_cast<std::byte*>(lines_.data()));
    if (auto* observer = device.observer()) observer->allocated(allocation_);
    if (auto* own = device.ownMemory()) own->allocate(allocation_, 1);
  }
  Shared(const Shared&) = delete;
  ~Shared() {
    if (auto* observer = device_.observer()) observer->released(allocation_);
    if (auto* own = device_.ownMemory()) own->release(allocation_);
  }

  executive::Address address() const {
    auto* own = device_.ownMemory();
    return own != nullptr ? own->deviceAddressOf(allocation_) : allocation_.address;
  }

  void copyBack() const {
    std::copy_n(reinterpret_cast<const std::byte*>(lines_.data()), bytes_.size(), bytes_.data());
  }

 private:
  struct alignas(256) Line {
    std::array<std::byte, 256> bytes;
  };

  executive::Device& device_;
  std::span<std::byte> bytes_;
  std::vector<Line> lines_;
  executive::Allocation allocation_;
};

struct NoRuntime final : executive::KernelHost {
  void print(std::string_view /*text*/) override {}
  bool isAllocated(executive::Address /*address*/, std::uint64_t /*bytes*/) const override {
    return false;
  }
};

// Tools to insert, and what they count.
struct Counting {
  std::vector<const instrumentation::Probes*> tools;
  bool countsEachSite = false;
  std::vector<std::uint64_t> slots;
};

Memory run(executive::Device& device, const RandomKernel& kernel, bool takesAnyShape,
           Counting* counting) {
  ir::Module module = ptx::parse(kernel.ptx(), "random.ptx");
  instrumentation::Plan plan;
  if (counting != nullptr)
    plan = insertProbes(module, counting->tools, {device.keepsTallies(), counting->countsEachSite});
  std::vector<std::uint64_t> stripes(instrumentation::kStripes * plan.stripeLength());
  std::vector<std::uint64_t> slots(plan.stripeLength());

  Memory memory = kernel.initialMemory();
  const Shared arrays[] = {{device, memory.table},
                           {device, memory.results},
                           {device, memory.counters},
                           {device, memory.records},
                           {device, stripes}};
  const struct {
    executive::Address pointers[4];
    std::uint32_t scalar;
    executive::Address stripes;
  } parameters = {
      {arrays[0].address(), arrays[1].address(), arrays[2].address(), arrays[3].address()},
      kernel.scalar,
      arrays[4].address()};

  const auto loaded = device.load({.module = module});
  NoRuntime host;
  for (std::uint32_t width = 1001; takesAnyShape && width < 1009; ++width)
    loaded->prepare({.block = {width}, .host = &host});
  const executive::Launch launch{
      .grid = kernel.grid,
      .block = kernel.block,
      .parameters = std::as_bytes(std::span(&parameters, 1))
                        .first(ir::layOutParameters(module.functions[0]).totalSize),
      .host = &host,
      .tallies = slots};
  loaded->prepare(launch);
  if (const auto fault = loaded->run(launch)) throw std::runtime_error(fault->description);
  for (const Shared& array : arrays) array.copyBack();
  for (std::size_t i = 0; i < stripes.size(); ++i) slots[i % slots.size()] += stripes[i];
  if (counting != nullptr) counting->slots = slots;
  return memory;
}

std::string disagreement(executive::Device& device, const RandomKernel& kernel, bool takesAnyShape,
                         Counting* counting = nullptr) try {
  const Memory expected = kernel.expectedMemory();
  const Memory got = run(device, kernel, takesAnyShape, counting);
  if (got.counters != expected.counters) return "the counters differ";
  if (got.records != expected.records) return "the records differ";
  const auto [ours, models] = std::ranges::mismatch(got.results, expected.results);
  if (ours == got.results.end()) return "";
  const auto [value, thread] = std::ldiv(ours - got.results.begin(), got.results.size() / kValues);
  return fmt::format("r{} of thread {} is {:#x}, not {:#x}", value, thread, *ours, *models);
} catch (const std::exception& error) {
  return error.what();
}

std::pair<std::uint64_t, std::uint64_t> seedsOf(const Setting& setting) {
  std::pair<std::uint64_t, std::uint64_t> seeds(0, setting.quickSeeds);
  char colon = 0;
  if (const char* text = std::getenv("OCELOT_SEEDS")) {
    EXPECT_TRUE(std::istringstream(text) >> seeds.first >> colon >> seeds.second);
  }
  return seeds;
}

class RandomKernels : public ::testing::TestWithParam<Setting> {};

TEST_P(RandomKernels, MatchTheModel) {
  Configuration configuration = GetParam().configuration;
  configuration.verifyPasses = true;
  if (const char* passes = std::getenv("OCELOT_DUMP")) configuration.dumpPasses = passes;
  const std::string& log = configuration.findingsLog =
      fmt::format("{}ocelot-findings-{}", ::testing::TempDir(), getpid());
  const auto device = executive::openDevice(configuration.devices.front(), configuration);
  const auto [first, count] = seedsOf(GetParam());
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const RandomKernel kernel = generateKernel(seed);
    EXPECT_EQ(disagreement(*device, kernel, GetParam().takesAnyShape), "")
        << fmt::format("seed {}, block {}x{}x{}\n{}", seed, kernel.block.x, kernel.block.y,
                       kernel.block.z, count == 1 ? kernel.ptx() : "");
    EXPECT_FALSE(std::filesystem::remove(log)) << "the checker is not quiet on seed " << seed;
  }
}

class CountedKernels : public ::testing::TestWithParam<Setting> {};

// The seeds take turns at each tool alone, and at all together for each site.
TEST_P(CountedKernels, MatchTheModelAndTheEmulatorsCounts) {
  Configuration configuration = GetParam().configuration;
  configuration.verifyPasses = true;
  const auto device = executive::openDevice(configuration.devices.front(), configuration);
  const auto emulator = executive::openDevice("emulated", {.verifyPasses = true});
  const std::string names[] = {"instruction-count", "memory-efficiency", "branch-divergence",
                               "bank-conflicts", "barrier-count"};
  const auto tools = instrumentation::loadTools(names, nullptr);
  const auto [first, count] = seedsOf(GetParam());
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const RandomKernel kernel = generateKernel(seed);
    const std::size_t turn = seed % (tools.size() + 1);
    Counting got{.countsEachSite = turn == tools.size()};
    for (std::size_t i = 0; i < tools.size(); ++i)
      if (i == turn || got.countsEachSite) got.tools.push_back(tools[i].probes.get());
    Counting expected = got;
    EXPECT_EQ(disagreement(*emulator, kernel, false, &expected), "") << "seed " << seed;
    EXPECT_EQ(disagreement(*device, kernel, GetParam().takesAnyShape, &got), "") << "seed " << seed;
    EXPECT_EQ(got.slots, expected.slots) << "seed " << seed << (count == 1 ? kernel.ptx() : "");
  }
}

// This kernel scatters from a constant base, on which LLVM's combiner can loop.
TEST(RareKernels, ScatterWithoutABase) {
  const auto device = executive::openDevice("llvm", {});
  EXPECT_EQ(disagreement(*device, generateKernel(13522), false), "");
}

// A load's address follows from the last trip's load, and only at first is it a small constant.
TEST(RareKernels, PointerChase) {
  const auto device = executive::openDevice("llvm", {});
  EXPECT_EQ(disagreement(*device, generateKernel(14695), false), "");
}

INSTANTIATE_TEST_SUITE_P(
    Multicore, RandomKernels,
    ::testing::Values(Setting{"Default", 100, {}}, Setting{"Avx2", 40, {.hostCpu = "x86-64-v3"}},
                      Setting{"Sse2", 5, {.hostCpu = "x86-64"}},
                      Setting{"Serial", 40, {.warpSize = 1}},
                      Setting{"Unoptimized", 20, {.optimizationLevel = OptimizationLevel::None}},
                      Setting{"Basic", 10, {.optimizationLevel = OptimizationLevel::Basic}},
                      Setting{"ShortSubkernels", 15, {.subkernelSize = 25}},
                      Setting{"AnyShape", 4, {}, true}),
    ::testing::PrintToStringParamName());

Configuration emulated(Configuration configuration) {
  configuration.devices = {"emulated"};
  return configuration;
}

INSTANTIATE_TEST_SUITE_P(
    Emulator, RandomKernels,
    ::testing::Values(Setting{"Default", 100, emulated({})},
                      Setting{"Avx2", 40, emulated({.hostCpu = "x86-64-v3"})},
                      Setting{"Sse2", 40, emulated({.hostCpu = "x86-64"})},
                      Setting{"Seed1", 40, emulated({.scheduleSeed = 1})},
                      Setting{"Seed2", 40, emulated({.scheduleSeed = 2})},
                      Setting{"Checked", 40, emulated({.checksByDefault = true})},
                      Setting{"CheckedSeed3", 20,
                              emulated({.scheduleSeed = 3, .checksByDefault = true})}),
    ::testing::PrintToStringParamName());

// On the first device of the loader. Its compiler takes most of a second for each kernel.
Configuration opencl(Configuration configuration) {
  configuration.devices = {"opencl"};
  configuration.cacheMebibytes = 0;
  return configuration;
}

// PoCL gets it wrong with its barriers in place.
TEST(RareKernels, WorkAfterSkippedBarriers) {
  const Configuration configuration = opencl({});
  EXPECT_EQ(
      disagreement(*executive::openDevice("opencl", configuration), generateKernel(5031), false),
      "");
}

// Intel's compiler gets a maximum in the first wrong, and crashes on the second.
TEST(RareKernels, ComplementsAndInlinedRounds) {
  const Configuration configuration = opencl({});
  const auto device = executive::openDevice("opencl", configuration);
  for (const int seed : {21713, 21966})
    EXPECT_EQ(disagreement(*device, generateKernel(seed), false), "");
}

INSTANTIATE_TEST_SUITE_P(OpenCl, RandomKernels,
                         ::testing::Values(Setting{"Default", 20, opencl({})}),
                         ::testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(Lynx, CountedKernels,
                         ::testing::Values(Setting{"Default", 24, {}},
                                           Setting{"Avx2", 6, {.hostCpu = "x86-64-v3"}},
                                           Setting{"Serial", 12, {.warpSize = 1}},
                                           Setting{"OpenCl", 3, opencl({})}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ocelot::testing
