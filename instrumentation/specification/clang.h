#pragma once

#include "instrumentation/specification/language.h"

namespace ocelot::instrumentation {

// What `split` takes. Throws an Error with clang's messages.
std::string preprocess(std::string_view text, const std::string& file);

// All that decides the PTX.
std::string identityOf(const Specification& specification);

// Runs clang. Throws an Error with its messages, which name the user's lines.
std::string compileToPtx(const Specification& specification);

}  // namespace ocelot::instrumentation
