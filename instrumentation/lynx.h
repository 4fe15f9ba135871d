// The interface of Lynx's tools; see docs/instrumentation.md. A plugin includes it as
// <ocelot/lynx.h>, compiles as C++17 or later, and links against nothing unless it changes kernels
// itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ocelot::ir {
struct Module;  // In <ocelot/ir/module.h>, which needs C++20.
}

namespace lynx {

struct Kernel {
  std::string name;  // Demangled.
  std::string symbol;
};

struct Extent {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
};

// One launch, as one tool sees it. It lasts from `begin` to `end`.
class Launch {
 public:
  virtual const Kernel& kernel() const = 0;
  // Among the launches of the chosen kernels, from 0.
  virtual std::uint64_t number() const = 0;
  virtual Extent grid() const = 0;
  virtual Extent block() const = 0;
  virtual const std::string& device() const = 0;

  // For `begin`.
  virtual void sizeGlobalMem(std::size_t elements) = 0;
  // Both devices must use the host's memory, as `llvm` and `emulated` do, or the launch fails.
  virtual void runOn(const std::string& device) = 0;

  // For `end`.
  virtual double seconds() const = 0;
  // How many blocks the llvm device had to run one thread at a time.
  virtual std::uint64_t serialBlocks() const = 0;
  // Throws unless the tool's specification declares it.
  virtual std::uint64_t counter(const std::string& name) const = 0;
  virtual const std::vector<std::uint64_t>& globalMem() const = 0;
  // These join the declared counters in the reports, which add them up over launches.
  virtual void reportCount(const std::string& name, std::uint64_t value) = 0;
  virtual void reportReal(const std::string& name, double value) = 0;

 protected:
  ~Launch() = default;
};

// Calls come one at a time, from any thread, and must not call CUDA. One that throws fails the
// launch.
class Tool {
 public:
  virtual ~Tool() = default;

  virtual std::string name() const = 0;
  // The text of a specification, asked for once.
  virtual std::string specification() const { return {}; }
  // Whether `transform` does anything.
  virtual bool transforms() const { return false; }

  // The answer for a kernel must not change.
  virtual bool wants(const Kernel& /*kernel*/) { return true; }
  // The module holds the kernel, which must stay its first function, and all that it reaches. This
  // runs before any specification is inserted.
  virtual void transform(ocelot::ir::Module& /*module*/) {}

  // Returns whether the tool takes part. A launch in which none does runs the kernel unchanged.
  virtual bool begin(Launch& /*launch*/) { return true; }
  // Comes if it does, unless the kernel fails.
  virtual void end(Launch& /*launch*/) {}
  // When the program exits.
  virtual void finish() {}
};

inline constexpr unsigned kInterfaceVersion = 1;

}  // namespace lynx

// Makes a shared library a plugin, with one tool.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition.
#define LYNX_PLUGIN(Class)                                                        \
  extern "C" __attribute__((visibility("default"))) ::lynx::Tool* lynxCreateTool( \
      unsigned version) {                                                         \
    return version == ::lynx::kInterfaceVersion ? new Class() : nullptr;          \
  }
// NOLINTEND(bugprone-macro-parentheses)
