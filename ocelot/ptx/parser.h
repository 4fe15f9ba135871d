#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::ptx {

// Parses and verifies a whole module. `name` is what messages call the text. Throws a located
// Error.
ir::Module parse(std::string text, std::string name);

struct Source {
  std::string name;  // What messages call the text.
  std::string text;
};

// A module whose declarations are parsed, and whose function bodies wait until a kernel needs them.
// Loading thus stays quick, and a fault in one body fails only the kernels that reach it.
// Every method may be called from any thread.
class IndexedModule {
 public:
  // Throws a located Error for a fault outside the bodies.
  IndexedModule(std::string text, std::string name);
  // Links one or more objects (linker.h). An extract has the name of its kernel's object.
  explicit IndexedModule(std::vector<Source> objects);
  ~IndexedModule();

  // All variables, and all functions with their signatures but no blocks.
  const ir::Module& declarations() const;
  // Only those that the text defines.
  std::optional<ir::FunctionId> findKernel(std::string_view name) const;

  // A verified module whose first function is the kernel. It holds only the functions and variables
  // that the kernel reaches, under new ids. Throws a located Error, also for forms of our own,
  // like phi, which parse() accepts.
  ir::Module extract(ir::FunctionId kernel) const;
  // The whole program as one module, with the ids of declarations().
  ir::Module extractAll() const;
  // The text of the object that defines a function. Empty if none does.
  std::string_view textOf(const std::string& function) const;

 private:
  struct Index;
  std::unique_ptr<const Index> index_;
};

}  // namespace ocelot::ptx
