// What `ocelot analyze` says of a kernel apart from any device.
#pragma once

#include <optional>
#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::tools {

// The kernel is the module's first function. `block` is the shape that the user has given.
std::string describeKernel(const ir::Module& image, std::optional<Dim3> block);

}  // namespace ocelot::tools
