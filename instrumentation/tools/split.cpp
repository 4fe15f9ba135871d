// split_specification SPECIFICATION PRELUDE OUTPUT: the build's way to the C of a built-in tool.
#include <fstream>

#include "instrumentation/specification/splitter.h"
#include "ocelot/diagnostics.h"
#include "ocelot/files.h"

int main(int argc, char** argv) try {
  using namespace ocelot;
  if (argc != 4) return 2;
  const std::string code =
      instrumentation::split(readFile(argv[1]), argv[1], readFile(argv[2])).code;
  return std::ofstream(argv[3]) << code << std::flush ? 0 : 1;
} catch (const std::exception& error) {
  ocelot::reportError(error.what());
  return 1;
}
