#include "instrumentation/specification/splitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "instrumentation/specification/tokens.h"
#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {
namespace {

using Kind = Token::Kind;

constexpr std::uint64_t kMaxSharedElements = 4096;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Tokens by index.
struct Range {
  std::size_t first;
  std::size_t end;
};

class Splitter {
 public:
  Splitter(std::string_view text, const std::string& file)
      : tokens_(tokenize(text, file)), result_{.file = file, .sections = {{.line = 1}}} {}

  Specification run(std::string_view prelude) && {
    readStatements({0, tokens_.size()}, true);
    result_.counters.push_back({std::string(kStrayIndices)});
    for (std::size_t i = 0; i < tokens_.size(); ++i)
      if (isAmong(at(i), {"count", "countWarp", "countDistinct"}) && at(i + 1) == "(" &&
          isName(i + 2))
        counterAt(i + 2);
    std::string& code = result_.code;
    for (const std::string_view query : queryNames())
      code += fmt::format(
          "__attribute__((const)) unsigned long {0}{1}(void);\n#define {1}() {0}{1}()\n",
          kQueryPrefix, query);
    for (const Counter& counter : result_.counters)
      for (const std::string_view prefix : kTallyPrefixes)
        code += fmt::format("__attribute__((convergent, nomerge)) void {}{}(unsigned long);\n",
                            prefix, counter.name);
    code += fmt::format("#define __lynx_sharedMemSize {}ul\n#line 1 \"<built-ins>\"\n{}\n{}",
                        result_.sharedMem, prelude, fileScope_);
    for (std::size_t i = 0; i < bodies_.size(); ++i)
      code += fmt::format("\nvoid {}{}(void) {{{}}}\n", kSectionPrefix, i, bodies_[i]);
    return std::move(result_);
  }

 private:
  std::string_view at(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index].text : "";
  }
  bool isName(std::size_t index) const {
    return index < tokens_.size() && tokens_[index].kind == Kind::Name;
  }
  std::size_t after(std::size_t index) const { return tokens_[index].partner + 1; }

  template <class... Arguments>
  [[noreturn]] void fail(std::size_t index, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) const {
    throw Error(ErrorKind::InvalidConfiguration, positionOf(tokens_[index], result_.file),
                fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void readStatements(Range all, bool isOutermost) {
    for (std::size_t next = all.first; next < all.end;) {
      if (isOutermost && at(next) == "{" && result_.sections.size() == 1 &&
          after(next) + (at(after(next)) == ";" ? 1 : 0) == all.end) {
        readStatements({next + 1, tokens_[next].partner}, false);
        next = after(next);
      } else if (isName(next) && at(next + 1) == ":") {
        readLabel(next);
        next += 2;
      } else {
        const Range statement = statementAt({next, all.end});
        place(statement);
        next = statement.end;
      }
    }
  }

  // The parts of an `if` or a `do` count as statements of their own, which does no harm.
  Range statementAt(Range rest) const {
    const bool startsWithType =
        isAmong(at(pastPragmas(rest.first)), {"struct", "union", "enum", "typedef"});
    bool assigns = false;
    for (std::size_t i = rest.first; i < rest.end; i = after(i)) {
      assigns |= at(i) == "=";
      const bool isBody = at(i) == "{" && !assigns && (!startsWithType || followsParameters(i));
      if (at(i) == ";" || isBody) return {rest.first, after(i)};
    }
    return rest;
  }

  bool followsParameters(std::size_t index) const {
    return at(index - 1) == ")" && at(index - 2) != ")";  // Not __attribute__((packed)).
  }

  // A pragma goes with the statement behind it.
  std::size_t pastPragmas(std::size_t index) const {
    while (index < tokens_.size() && tokens_[index].kind == Kind::Directive) ++index;
    return index;
  }

  void readLabel(std::size_t index) {
    const auto placement = std::ranges::find(placementLabels(), at(index));
    const auto filter = std::ranges::find(filterLabels(), at(index), &FilterLabel::label);
    const bool isPreamble = result_.sections.size() == 1;
    if (placement != placementLabels().end()) {
      if (!isPreamble && bodies_.back().empty())
        fail(index, "a section has one placement, and line {} gives this one another",
             result_.sections.back().line);
      result_.sections.push_back(
          {static_cast<Placement>(placement - placementLabels().begin()), {}, tokens_[index].line});
      bodies_.emplace_back();
    } else if (filter == filterLabels().end()) {
      std::vector<std::string_view> labels(placementLabels().begin(), placementLabels().end());
      for (const FilterLabel& each : filterLabels()) labels.push_back(each.label);
      fail(index, "there is no label '{}'. Choose from: {}", at(index), fmt::join(labels, ", "));
    } else if (!isPreamble && !bodies_.back().empty()) {
      fail(index, "'{}' needs a placement before it, such as ON_INSTRUCTION", at(index));
    } else {
      (isPreamble ? result_.commonFilters : result_.sections.back().filters)
          .push_back(static_cast<Filter>(filter - filterLabels().begin()));
    }
  }

  void place(Range statement) {
    const std::string_view word = at(statement.first);
    if (at(statement.first + 1) == "(" &&
        isAmong(word, {"COUNTER", "SITE_COUNTER", "RATIO", "GLOBAL_MEM", "SHARED_MEM"}))
      return readDeclaration(statement);
    const std::size_t first = pastPragmas(statement.first);
    if (result_.sections.size() != 1 || !declares(first))
      bodies_.back() += copy(statement);
    else if (isAmong(at(first),
                     {"typedef", "static", "extern", "inline", "__extension__", "__attribute__"}) ||
             at(statement.end - 1) == "}" || needsInitializers(statement))
      fileScope_ += copy(statement);
    else
      placeVariables(statement);
  }

  bool declares(std::size_t first) const {
    return isName(first) &&
           !isAmong(at(first), {"return", "else", "goto", "do", "if", "while", "for", "switch"}) &&
           (isName(first + 1) || (at(first + 1) == "*" && at(first + 2) != "=") ||
            at(first + 1) == "{" || at(first) == "__attribute__");
  }

  // They give an array its size.
  bool needsInitializers(Range statement) const {
    for (std::size_t i = statement.first; i < statement.end; i = after(i))
      if (at(i) == "[" && at(i + 1) == "]" && isAmong(at(i + 2), {"=", "["})) return true;
    return false;
  }

  // Of `T a = x;` there stays `{ typeof(a) first = x; a = first; }`, whatever T and x are.
  void placeVariables(Range statement) {
    std::set<std::size_t> omitted;
    std::string_view name;
    for (std::size_t i = statement.first; i < statement.end;) {
      if (isAmong(at(i), {"const", "register"})) omitted.insert(i);
      if (isName(i)) name = at(i);
      Range part{i, after(i)};
      if (at(i) == "=") {
        while (part.end < statement.end && !isAmong(at(part.end), {",", ";"}))
          part.end = after(part.end);
        for (; i < part.end; ++i) omitted.insert(i);
        bodies_.back() += fmt::format(
            "{{__typeof__({0}) __lynx_first{1};"
            "__builtin_memcpy((void*)&{0}, (void*)&__lynx_first, sizeof {0});}}",
            name, copy(part));
      }
      i = part.end;
    }
    fileScope_ += copy(statement, omitted);
  }

  std::string copy(Range range, const std::set<std::size_t>& omitted = {}) const {
    std::string text;
    std::size_t lineStart = 0;
    const Token* previous = nullptr;
    std::set<std::size_t> checked;
    for (std::size_t i = range.first; i < range.end; ++i) {
      const Token& token = tokens_[i];
      if (omitted.contains(i)) continue;
      if (previous == nullptr || token.line != previous->line || token.file != previous->file ||
          token.kind == Kind::Directive || previous->kind == Kind::Directive) {
        text += '\n' + (token.file.empty() ? lineMarker(token.line, result_.file)
                                           : fmt::format("#line {} {}\n", token.line, token.file));
        lineStart = text.size();
      }
      previous = &token;
      if (token.followsSpace)
        text.resize(
            std::max(text.size() + (text.size() != lineStart), lineStart + token.column - 1), ' ');
      if (checked.contains(i)) text += ')';
      text += token.text;
      if (token.text == "[" && i != 0 && isAmong(at(i - 1), {"globalMem", "sharedMem"})) {
        text += fmt::format("__lynx_in_{}(", at(i - 1));
        checked.insert(token.partner);
      }
    }
    return text + '\n';
  }

  // The index of each argument, which is one token.
  std::vector<std::size_t> argumentsOf(Range statement, std::string_view form, std::size_t least,
                                       std::size_t most) const {
    std::vector<std::size_t> arguments;
    const std::size_t close = tokens_[statement.first + 1].partner;
    bool isWellFormed = at(close + 1) == ";";
    for (std::size_t i = statement.first + 2; i < close; i += 2) {
      arguments.push_back(i);
      isWellFormed &= i + 1 == close || at(i + 1) == ",";
    }
    if (!isWellFormed || arguments.size() < least || arguments.size() > most)
      fail(statement.first, "expected {}({});", at(statement.first), form);
    return arguments;
  }

  std::uint64_t numberAt(std::size_t index, std::uint64_t limit) const {
    std::uint64_t number = 0;
    const auto [stop, error] = std::from_chars(at(index).begin(), at(index).end(), number);
    if (error != std::errc() || stop != at(index).end() || number == 0 || number > limit)
      fail(index, "expected a number from 1 to {}, found '{}'", limit, at(index));
    return number;
  }

  std::size_t counterAt(std::size_t index) const {
    const auto found = std::ranges::find(result_.counters, at(index), &Counter::name);
    if (found == result_.counters.end()) fail(index, "no COUNTER declares '{}'", at(index));
    return found - result_.counters.begin();
  }

  std::string newNameAt(std::size_t index) {
    if (!isName(index)) fail(index, "expected a name, found '{}'", at(index));
    if (!reported_.insert(at(index)).second) fail(index, "the name '{}' is taken", at(index));
    return std::string(at(index));
  }

  void readDeclaration(Range statement) {
    const std::string_view word = at(statement.first);
    if (word == "RATIO") {
      const auto parts = argumentsOf(statement, "name, numerator, denominator[, scale]", 3, 4);
      result_.ratios.push_back({newNameAt(parts[0]), counterAt(parts[1]), counterAt(parts[2]),
                                parts.size() == 4 ? numberAt(parts[3], UINT32_MAX) : 1});
    } else if (word == "SHARED_MEM") {
      result_.sharedMem = numberAt(argumentsOf(statement, "elements", 1, 1)[0], kMaxSharedElements);
    } else if (word == "GLOBAL_MEM") {
      const auto parts = argumentsOf(statement, "elements[, PER_BLOCK|PER_WARP|PER_THREAD]", 1, 2);
      const std::string_view unit = parts.size() == 2 ? at(parts[1]) : "";
      if (!isAmong(unit, {"", "PER_BLOCK", "PER_WARP", "PER_THREAD"}))
        fail(parts[1], "expected PER_BLOCK, PER_WARP or PER_THREAD, found '{}'", unit);
      BufferSize& size = result_.globalMem ? *result_.globalMem : result_.globalMem.emplace();
      (unit.empty()          ? size.perLaunch
       : unit == "PER_BLOCK" ? size.perBlock
       : unit == "PER_WARP"  ? size.perWarp
                             : size.perThread) += numberAt(parts[0], UINT32_MAX);
    } else {
      for (const std::size_t name : argumentsOf(statement, "name, ...", 1, SIZE_MAX))
        result_.counters.push_back({newNameAt(name), word == "SITE_COUNTER"});
    }
  }

  const std::vector<Token> tokens_;
  Specification result_;
  std::string fileScope_;
  std::vector<std::string> bodies_{1};
  std::set<std::string_view> reported_ = {kStrayIndices, "globalMem", "globalMem_sum", "sites"};
};

}  // namespace

Specification split(std::string_view text, const std::string& file, std::string_view prelude) {
  return Splitter(text, file).run(prelude);
}

}  // namespace ocelot::instrumentation
