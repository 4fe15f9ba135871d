#include "ocelot/ir/notation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <unordered_map>

#include "ocelot/diagnostics.h"

namespace ocelot::ir {
namespace {

using Typing = OperandRule::Typing;
using Shape = OperandSyntax::Shape;

constexpr WordGroup kGroups[] = {
#define OPCODE(...)
#define GROUP(name, words) {name, words},
#include "ocelot/ir/opcodes.def"
#undef OPCODE
};

constexpr unsigned kMaxVectorBits = 128;

template <class Enum, class Table, class Spell>
std::unordered_map<std::string_view, Enum> bySpelling(const Table& table, const Spell& spell) {
  std::unordered_map<std::string_view, Enum> map;
  for (std::size_t i = 1; i < std::size(table); ++i)
    map.emplace(std::invoke(spell, table[i]), static_cast<Enum>(i));
  return map;
}

template <class Enum>
std::optional<Enum> lookUp(const std::unordered_map<std::string_view, Enum>& map,
                           std::string_view word) {
  const auto found = map.find(word);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

[[noreturn]] void reject(std::string_view entry, std::string_view why) {
  throw Error(ErrorKind::Internal, fmt::format("the opcode table's entry '{}' {}", entry, why));
}

// A cursor over a part of an entry.
class Reader {
 public:
  Reader(std::string_view entry, std::string_view text) : entry_(entry), rest_(text) {}

  std::string_view entry() const { return entry_; }
  std::string_view rest() const { return rest_; }
  bool sees(std::string_view characters) const {
    return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
  }
  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) reject(entry_, fmt::format("lacks '{}' before '{}'", text, rest_));
  }
  // Letters, digits and any of `extra`.
  std::string_view word(std::string_view extra = {}) {
    const std::string_view start = rest_;
    while (sees(extra) || (!rest_.empty() && std::isalnum(rest_.front()) != 0))
      rest_.remove_prefix(1);
    return start.substr(0, start.size() - rest_.size());
  }
  unsigned number() {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) reject(entry_, fmt::format("lacks a number before '{}'", rest_));
    rest_ = {end, rest_.end()};
    return value;
  }

 private:
  std::string_view entry_;
  std::string_view rest_;
};

void readAlternatives(Reader& reader, Choice& choice);

void readWordOrGroup(Reader& reader, Choice& choice) {
  if (reader.accept("$")) {
    const auto* group = std::ranges::find(kGroups, reader.word(), &WordGroup::name);
    if (group == std::end(kGroups)) reject(reader.entry(), "names an unknown group");
    Reader words(reader.entry(), group->words);
    readAlternatives(words, choice);
    return;
  }
  reader.expect(".");
  const std::string_view word = reader.word("_:'");
  if (const auto type = findType(word)) {
    choice.types.push_back(*type);
  } else if (const auto modifier = findModifier(word)) {
    choice.modifiers = choice.modifiers | *modifier;
  } else {
    reject(reader.entry(), fmt::format("has the unknown word '.{}'", word));
  }
}

void readAlternatives(Reader& reader, Choice& choice) {
  do readWordOrGroup(reader, choice);
  while (reader.accept("|"));
}

Choice readChoice(Reader& reader) {
  Choice choice{.isOptional = reader.accept("{")};
  if (choice.isOptional || reader.accept("(")) {
    readAlternatives(reader, choice);
    reader.expect(choice.isOptional ? "}" : ")");
  } else {
    readWordOrGroup(reader, choice);
  }
  if (!choice.types.empty() && (choice.isOptional || !choice.modifiers.empty()))
    reject(reader.entry(), "has a type that can be left out");
  return choice;
}

void summarize(Form& form) {
  form.typeSets.fill(1);  // Type::None
  std::size_t typeCount = 0;
  for (const Choice& choice : form.choices) {
    if (!(form.allowed & choice.modifiers).empty()) reject(form.entry, "repeats a modifier");
    form.allowed = form.allowed | choice.modifiers;
    if (choice.types.empty()) continue;
    if (typeCount == form.typeSets.size()) reject(form.entry, "has too many types");
    std::uint64_t& set = form.typeSets[typeCount++] = 0;
    for (const Type type : choice.types) set |= std::uint64_t{1} << static_cast<unsigned>(type);
  }
}

void readTyping(Reader& reader, const Form& form, OperandRule& rule) {
  const std::string_view word = reader.word();
  if (word == "t2" || word == "t3") {
    rule.typing = word == "t2" ? Typing::Second : Typing::Third;
    if (form.typeSets[word == "t2" ? 1 : 2] == 1) reject(form.entry, "names a type that it lacks");
  } else if (word == "t1") {
    rule.typing = Typing::First;
  } else if (word == "wide") {
    rule.typing = Typing::Wide;
  } else {
    rule.typing = Typing::Fixed;
    rule.fixed = findType(word).value_or(Type::None);
    if (rule.fixed == Type::None && word != "address") reject(form.entry, "has an unknown type");
  }
}

// Reads one name with its marks, and adds its rules to the form.
OperandSyntax readValue(Reader& reader, Form& form) {
  const bool mayBeNegated = reader.accept("-");
  const std::string_view name = reader.word();
  if (name.empty()) reject(form.entry, "lacks an operand's name");
  OperandSyntax syntax{.isResult = name == "d" || name == "p" || name == "q",
                       .mayBeNegated = mayBeNegated};
  OperandRule rule;
  if (reader.accept("*v")) {
    syntax.count = form.allowed.vectorLength();
  } else if (reader.accept("*")) {
    syntax.shape = Shape::Vector;
    syntax.count = reader.number();
    if (syntax.count == 2) rule.typing = Typing::Half;
    if (syntax.count == 4) rule.typing = Typing::Quarter;
  } else if (reader.accept("~")) {
    syntax.videoLanes = reader.number();
  }
  if (syntax.count > 1) syntax.shape = Shape::Vector;
  rule.mustBeConstant = reader.accept("#");
  if (reader.accept("(")) {
    do rule.constants.push_back(reader.number());
    while (reader.accept("|"));
    reader.expect(")");
  }
  rule.needsBitsRegister = reader.accept("=") || syntax.videoLanes != 0;
  rule.mayBeWider = reader.accept("+");
  rule.mayBeSpecial = reader.accept("%");
  rule.mayBeSymbol = reader.accept("&");
  rule.mayBeDropped = reader.accept("_") || (syntax.isResult && syntax.count > 1);
  if (reader.accept(":")) readTyping(reader, form, rule);
  if (rule.typing == Typing::First && form.typeSets[0] == 1)
    reject(form.entry, "has an operand without a type");

  if (name == "policy" && !form.allowed.has(Mod::L2CacheHint)) return {.count = 0};
  std::vector<OperandRule>& rules = syntax.isResult ? form.results : form.sources;
  rules.insert(rules.end(), syntax.count, rule);
  return syntax;
}

// After `[h`.
OperandSyntax readImage(Reader& reader, Form& form) {
  OperandSyntax syntax{.shape = Shape::Image};
  form.sources.push_back({.typing = Typing::Fixed, .mayBeSymbol = true});
  while (reader.accept(", ")) syntax.count += readValue(reader, form).count;
  reader.expect("]");
  return syntax;
}

void readOperands(std::string_view text, Form& form) {
  Reader reader(form.entry, text);
  form.hasFreeOperands = reader.accept("...");
  while (!reader.rest().empty()) {
    if (!form.syntax.empty()) reader.expect(", ");
    if (reader.accept("[a]")) {
      form.syntax.push_back({.shape = Shape::Address, .count = 2});
      form.sources.push_back({.typing = Typing::Fixed, .mayBeSymbol = true});
      form.sources.push_back({.typing = Typing::Fixed, .fixed = Type::S64, .mustBeConstant = true});
      continue;
    }
    OperandSyntax syntax = reader.accept("[h") ? readImage(reader, form) : readValue(reader, form);
    if (reader.accept("|")) {
      syntax.shape = Shape::Pair;
      syntax.count += readValue(reader, form).count;
    }
    if (syntax.count != 0) form.syntax.push_back(syntax);
  }
}

// "a{, b}" is "a" and "a, b".
std::vector<std::string> spellOptionalOperands(std::string_view text) {
  const std::size_t open = text.find('{');
  const std::size_t close = text.find('}');
  if (close == std::string_view::npos) return {std::string(text)};
  std::vector<std::string> spellings;
  for (const std::string& rest : spellOptionalOperands(text.substr(close + 1)))
    for (const auto part : {std::string_view(), text.substr(open + 1, close - open - 1)})
      spellings.push_back(fmt::format("{}{}{}", text.substr(0, open), part, rest));
  return spellings;
}

// Makes a form of each way to settle the choice that offers these modifiers.
std::vector<Form> splitOn(const std::vector<Form>& forms, Modifiers modifiers) {
  std::vector<Form> split;
  for (const Form& form : forms) {
    const auto choice = std::ranges::find(form.choices, modifiers, &Choice::modifiers);
    if (choice == form.choices.end() || choice->isOptional)
      std::erase_if(split.emplace_back(form).choices,
                    [&](const Choice& other) { return other.modifiers == modifiers; });
    if (choice == form.choices.end()) continue;
    for (const Mod modifier : membersOf(modifiers))
      split.emplace_back(form).choices[choice - form.choices.begin()] = {.modifiers = modifier};
  }
  return split;
}

void dropOverlongVectors(Form& form) {
  for (const auto& [modifier, length] : {std::pair(Mod::V2, 2U), std::pair(Mod::V4, 4U)}) {
    if (std::ranges::count(form.choices, Modifiers(modifier), &Choice::modifiers) == 0) continue;
    const unsigned widest = kMaxVectorBits / length;
    for (Choice& choice : form.choices)
      std::erase_if(choice.types, [&](Type type) { return widthOf(type) > widest; });
  }
}

void readEntry(Opcode opcode, std::string_view entry, std::vector<Form>& forms) {
  Reader reader(entry, entry);
  Form family{.opcode = opcode, .entry = entry};
  if (reader.accept("own ")) family.dialect = Dialect::Own;
  if (reader.accept("verbatim ")) family.dialect = Dialect::Verbatim;
  if (reader.accept("sm_")) {
    family.architecture = reader.number();
    reader.expect(" ");
  }
  while (reader.sees(".({$") && reader.rest() != "...")
    family.choices.push_back(readChoice(reader));
  reader.accept(" ");

  for (Form& form : splitOn(splitOn({family}, {Mod::V2, Mod::V4}), Mod::L2CacheHint)) {
    if (form.dialect != Dialect::Verbatim) dropOverlongVectors(form);
    summarize(form);
    for (const std::string& operands : spellOptionalOperands(reader.rest()))
      readOperands(operands, forms.emplace_back(form));
  }
}

// Whether each modifier that one form requires can be one that the other allows.
bool canSatisfy(const Form& form, const Form& other) {
  return std::ranges::all_of(form.choices, [&](const Choice& choice) {
    return choice.isOptional || !choice.types.empty() ||
           !(choice.modifiers & other.allowed).empty();
  });
}

bool overlap(const Form& a, const Form& b) {
  for (std::size_t i = 0; i < a.typeSets.size(); ++i)
    if ((a.typeSets[i] & b.typeSets[i]) == 0) return false;
  return a.results.size() == b.results.size() && a.sources.size() == b.sources.size() &&
         canSatisfy(a, b) && canSatisfy(b, a);
}

}  // namespace

std::optional<Type> findType(std::string_view word) {
  static const auto& types = *new auto(bySpelling<Type>(kTypes, &TypeInfo::spelling));
  return lookUp(types, word);
}

std::optional<Mod> findModifier(std::string_view word) {
  static const auto& modifiers = *new auto(bySpelling<Mod>(kModifierSpellings, std::identity()));
  return lookUp(modifiers, word);
}

std::span<const WordGroup> wordGroups() { return kGroups; }

std::vector<Form> readForms(Opcode opcode, std::string_view entries) {
  std::vector<Form> forms;
  do {
    const std::string_view entry = entries.substr(0, entries.find(';'));
    readEntry(opcode, entry, forms);
    entries.remove_prefix(std::min(entries.find_first_not_of("; ", entry.size()), entries.size()));
  } while (!entries.empty());

  for (auto a = forms.begin(); a != forms.end(); ++a)
    for (auto b = forms.begin(); b != a; ++b)
      if (overlap(*a, *b)) reject(a->entry, fmt::format("overlaps '{}'", b->entry));
  return forms;
}

}  // namespace ocelot::ir
