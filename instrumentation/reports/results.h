// What tools have measured: of one launch, and of all that a kernel has had.
#pragma once

#include <map>
#include <memory>

#include "instrumentation/lynx.h"
#include "instrumentation/plan.h"
#include "instrumentation/specification/language.h"

namespace ocelot::instrumentation {

struct Metric {
  enum class Kind { Count, Real, Ratio };

  std::string name;
  Kind kind = Kind::Count;
  std::uint64_t count = 0;
  double real = 0;  // A ratio's numerator.
  double denominator = 0;

  // Not a number for a ratio of nothing.
  double value() const;
  std::string spelled() const;
};

struct ToolResult {
  std::uint32_t tool = 0;
  std::string name;
  const Specification* specification = nullptr;
  std::vector<Metric> metrics;
  std::vector<std::uint64_t> globalMem;

  // To one of the same name, if there is one.
  void add(const Metric& metric);
};

struct Measurement {
  lynx::Kernel kernel;
  std::string device;
  std::uint64_t launches = 1;
  double seconds = 0;
  std::shared_ptr<const Plan> plan;  // Null if the kernel ran unchanged.
  std::vector<std::uint64_t> slots;
  std::vector<ToolResult> tools;  // Those that took part.
};

// A long name loses its namespaces, which in libraries hide what tells kernels apart.
std::string briefNameOf(const lynx::Kernel& kernel);

// Its size depends on the number of kernels alone.
class Summary {
 public:
  void add(const Measurement& launch);
  // The slowest first.
  std::vector<const Measurement*> kernels() const;
  bool isEmpty() const { return kernels_.empty(); }

 private:
  // Modules may use one symbol for different kernels, which as a rule differ in size.
  using Key = std::tuple<std::string, std::string, std::size_t, std::size_t>;
  std::map<Key, Measurement> kernels_;
};

}  // namespace ocelot::instrumentation
