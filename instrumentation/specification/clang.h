#pragma once

#include "instrumentation/specification/language.h"

namespace ocelot::instrumentation {

// All that decides the PTX. Empty if that may depend on the user's headers too.
std::string identityOf(const Specification& specification);

// Runs clang. Throws an Error with its messages, which name the user's lines.
std::string compileToPtx(const Specification& specification);

}  // namespace ocelot::instrumentation
