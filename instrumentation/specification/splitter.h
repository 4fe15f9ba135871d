// Turns a specification into plain C, and leaves the understanding of that to clang.
//
//   - Each section becomes a function.
//   - A variable that is declared before the first label moves to file scope, and its initializer
//     stays behind as an assignment. The inserting pass gives each thread its own copy.
//   - An index of globalMem or sharedMem gets a bounds check.
//
// Every token keeps its line, so clang's errors point into the user's file.
#pragma once

#include "instrumentation/specification/language.h"

namespace ocelot::instrumentation {

// Takes preprocessed text (clang.h). Throws a located Error.
Specification split(std::string_view text, const std::string& file, std::string_view prelude);

}  // namespace ocelot::instrumentation
