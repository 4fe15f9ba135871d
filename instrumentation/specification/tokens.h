// As much of C's words as it takes to find the statements of a specification.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ocelot::instrumentation {

struct Token {
  enum class Kind { Name, Directive, Other };

  Kind kind = Kind::Other;
  std::string_view text;  // A directive has its whole line.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool followsSpace = false;
  std::size_t partner = 0;  // The index of the bracket that closes it; otherwise its own.
};

// Leaves out comments. Throws a located Error for a bracket or a comment that is never closed.
std::vector<Token> tokenize(std::string_view text, const std::string& file);

}  // namespace ocelot::instrumentation
