// launch_ptx FILE KERNEL BLOCKS THREADS...: launches kernels that take no parameters, in turn.
#include "api/ocelot.h"
#include "ocelot/files.h"

int main(int argc, char** argv) try {
  ocelot::registerPTXModule(ocelot::readFile(argv[1]), "module");
  const auto extent = [&](int index) { return ir::Dim3(std::stoi(argv[index])); };
  for (int i = 2; i + 2 < argc; i += 3)
    ocelot::launch("module", argv[i], {extent(i + 1), extent(i + 2)});
  return 0;
} catch (const std::exception& error) {
  ocelot::reportError(error.what());
  return 1;
}
