#pragma once

#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

// For a person: "file.cu:12", without its folder, or else "PTX line 34".
std::string placeOf(const Module& module, const Origin& origin);

}  // namespace ocelot::ir
