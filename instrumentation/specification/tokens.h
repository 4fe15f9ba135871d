// As much of C's words as it takes to find the statements of a specification.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {

struct Token {
  enum class Kind { Name, Directive, Other };

  Kind kind = Kind::Other;
  std::string_view text;  // A directive has its whole line.
  std::string_view file;  // In quotes, as the last line marker has it. Empty before any.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool followsSpace = false;
  std::size_t partner = 0;  // The index of the bracket that closes it; otherwise its own.
};

// Without a byte order mark. Throws an Error for what is too long, or is no text.
std::string_view checkedText(std::string_view text, const std::string& file);

// A whole line that tells clang where the next one is from.
std::string lineMarker(std::uint32_t line, const std::string& file);
TextPosition positionOf(const Token& token, const std::string& file);

// Leaves out comments and the preprocessor's line markers. Throws a located Error for a bracket or
// a comment that is never closed.
std::vector<Token> tokenize(std::string_view text, const std::string& file);

}  // namespace ocelot::instrumentation
