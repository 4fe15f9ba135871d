// A program's device code, in the forms that the driver takes.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "executive/device_module.h"

namespace ocelot::nvidia {

struct Object {
  std::string name;
  CUjitInputType kind = CU_JIT_INPUT_PTX;
  std::string bytes;
};

// For messages.
std::string nameOf(const executive::Program& program);
// The fatbin that the compiler left, or the image that the program loaded, or null.
const void* linkedImageOf(const executive::Program& program);
// One for each separately compiled part. With changes they are PTX, printed from our IR.
std::vector<Object> objectsOf(const executive::Program& program, std::uint32_t architecture,
                              const executive::DeviceModules::Changes& changes);

}  // namespace ocelot::nvidia
