#include "instrumentation/specification/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace ocelot::instrumentation {
namespace {

constexpr std::size_t kMaxTextBytes = 1 << 20;
constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool isOfWord(char letter) {
  return isDigit(letter) || letter == '_' || (letter & 0x80) != 0 ||
         ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

bool isLineEnd(char letter) { return letter == '\n' || letter == '\r'; }

class Scanner {
 public:
  Scanner(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  std::vector<Token> run() && {
    for (bool followsSpace = false; !rest_.empty();) {
      if (const std::size_t blank = lengthOfBlank(rest_); blank != 0) {
        advance(blank);
        followsSpace = true;
        continue;
      }
      Token token{.file = markedFile_, .line = line_, .column = column_, .partner = tokens_.size()};
      token.followsSpace = std::exchange(followsSpace, false);
      token.text = rest_.substr(0, lengthOfToken());
      if (isOfWord(rest_[0]) && !isDigit(rest_[0])) token.kind = Token::Kind::Name;
      if (rest_[0] == '#') token.kind = Token::Kind::Directive;
      advance(token.text.size());
      if (readLineMarker(token.text)) continue;
      tokens_.push_back(token);
      pairBrackets();
    }
    if (!open_.empty()) fail(tokens_[open_.back()], "is never closed");
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(const Token& token, std::string_view fault) const {
    throw Error(ErrorKind::InvalidConfiguration, positionOf(token, file_),
                fmt::format("this '{}' {}", token.text, fault));
  }

  // Such as: # 12 "tool.c" 2
  bool readLineMarker(std::string_view text) {
    const std::size_t open = text.find('"');
    if (!text.starts_with("# ") || open == text.rfind('"') ||
        std::from_chars(&text[2], text.end(), line_).ec != std::errc())
      return false;
    --line_;
    markedFile_ = text.substr(open, text.rfind('"') - open + 1);
    return true;
  }

  std::size_t lengthOfBlank(std::string_view text) const {
    if (text.starts_with("\\\r\n")) return 3;
    if (text.starts_with("\\\n")) return 2;
    if (text.starts_with("//")) return std::ranges::find_if(text, isLineEnd) - text.begin();
    if (!text.starts_with("/*")) return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r');
    const std::size_t end = text.find("*/", 2);
    if (end == std::string_view::npos)
      fail({.text = "/*", .line = line_, .column = column_}, "is never closed");
    return end + 2;
  }

  std::size_t lengthOfToken() const {
    const char first = rest_[0];
    if (isOfWord(first)) return std::ranges::find_if_not(rest_, isOfWord) - rest_.begin();
    if (first != '#' && first != '"' && first != '\'') return 1;
    std::size_t end = 1;
    while (end < rest_.size() && !isLineEnd(rest_[end])) {
      if (first == '#')
        end += std::max<std::size_t>(lengthOfBlank(rest_.substr(end)), 1);
      else if (rest_[end] == first)
        return end + 1;
      else
        end += rest_[end] == '\\' ? 2 : 1;
    }
    return end;
  }

  void advance(std::size_t length) {
    for (; length != 0; --length, rest_.remove_prefix(1)) {
      const bool endsLine = isLineEnd(rest_[0]) && !rest_.starts_with("\r\n");
      line_ += endsLine ? 1 : 0;
      column_ = endsLine ? 1 : column_ + 1;
    }
  }

  void pairBrackets() {
    const char letter = tokens_.back().text[0];
    if (kOpeners.find(letter) != std::string_view::npos) open_.push_back(tokens_.size() - 1);
    const std::size_t kind = kClosers.find(letter);
    if (kind == std::string_view::npos) return;
    if (open_.empty()) fail(tokens_.back(), "closes nothing");
    Token& opener = tokens_[open_.back()];
    if (opener.text[0] != kOpeners[kind])
      fail(opener, fmt::format("is closed by the '{}' on line {}", letter, line_));
    opener.partner = tokens_.size() - 1;
    open_.pop_back();
  }

  std::string_view rest_;
  const std::string& file_;
  std::string_view markedFile_;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
  std::vector<Token> tokens_;
  std::vector<std::size_t> open_;
};

}  // namespace

std::string_view checkedText(std::string_view text, const std::string& file) {
  if (text.size() > kMaxTextBytes)
    throw Error(ErrorKind::OutOfResources, {file},
                fmt::format("a specification may have {} bytes", kMaxTextBytes));
  if (text.find('\0') != std::string_view::npos)
    throw Error(ErrorKind::InvalidConfiguration, {file}, "this is not text in UTF-8. Save it so");
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string lineMarker(std::uint32_t line, const std::string& file) {
  std::string quoted;
  for (const unsigned char letter : file)
    quoted += letter < ' ' || letter == '"' || letter == '\\' || letter == '?'
                  ? fmt::format("\\{:03o}", letter)
                  : std::string(1, static_cast<char>(letter));
  return fmt::format("#line {} \"{}\"\n", line, quoted);
}

// A name with escapes is taken for the specification's own.
TextPosition positionOf(const Token& token, const std::string& file) {
  const bool isPlain = !token.file.empty() && token.file.find('\\') == std::string_view::npos;
  return {isPlain ? std::string(token.file.substr(1, token.file.size() - 2)) : file, token.line,
          token.column};
}

std::vector<Token> tokenize(std::string_view text, const std::string& file) {
  return Scanner(checkedText(text, file), file).run();
}

}  // namespace ocelot::instrumentation
