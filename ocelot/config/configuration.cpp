#include "ocelot/config/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <map>
#include <optional>

#include "ocelot/config/settings.h"
#include "ocelot/config/syntax.h"
#include "ocelot/files.h"

namespace ocelot {
namespace {

using config::Setting;
using config::Value;

constexpr const char* kFileName = "configure.ocelot";
constexpr const char* kPathVariable = "OCELOT_CONFIG";
// The path of a file whose warnings a parent process has given.
constexpr const char* kReportedVariable = "OCELOT_CONFIG_REPORTED";

constexpr Setting::Field kDevicesField = &Configuration::devices;

[[noreturn]] void reject(const Value& value, std::string_view expectation) {
  std::string found = fmt::format("'{}'", value.text);
  if (value.kind == Value::Kind::String) found = fmt::format("the string \"{}\"", value.text);
  if (value.kind == Value::Kind::List) found = value.items.empty() ? "an empty list" : "a list";
  if (value.kind == Value::Kind::Object) found = "a section";
  throw Error(ErrorKind::InvalidConfiguration, value.position,
              fmt::format("expected {}, found {}", expectation, found));
}

bool isText(const Value& value) {
  return value.kind == Value::Kind::Word || value.kind == Value::Kind::String;
}

template <class Name>
const Name& choose(const Value& value, std::span<const Name> names, std::string_view what) {
  std::vector<std::string_view> words;
  for (const Name& name : names) {
    if (isText(value) && name.word == value.text) return name;
    words.push_back(name.word);
  }
  reject(value, fmt::format("{} ({})", what, fmt::join(words, ", ")));
}

void read(const Value& value, bool& field) {
  const bool isTrue = value.text == "true" || value.text == "True";
  const bool isFalse = value.text == "false" || value.text == "False";
  if (value.kind != Value::Kind::Word || isTrue == isFalse) reject(value, "true or false");
  field = isTrue;
}

void read(const Value& value, std::optional<bool>& field) {
  field.reset();
  if (value.kind != Value::Kind::Word || value.text != "auto") read(value, field.emplace());
}

// A fraction is dropped, as the original Ocelot did.
template <std::integral Integer>
void read(const Value& value, Integer& field) {
  using Limits = std::numeric_limits<Integer>;
  const char* end = value.text.data() + value.text.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(value.text.data(), end, number);
  if (value.kind != Value::Kind::Number || error != std::errc() || stop != end ||
      !std::isfinite(number))
    reject(value, "a decimal number");
  if (number < Limits::min() || number > Limits::max())
    reject(value, fmt::format("a number from {} to {}", Limits::min(), Limits::max()));
  field = static_cast<Integer>(number);
}

void read(const Value& value, std::string& field) {
  if (!isText(value)) reject(value, "a word or a string");
  field = value.text;
}

void read(const Value& value, OptimizationLevel& field) {
  field = choose(value, config::levelNames(), "an optimization level").level;
}

void read(const Value& value, std::vector<std::string>& devices) {
  if (value.kind != Value::Kind::List || value.items.empty())
    reject(value, "a list of devices, such as [ llvm ]");
  devices.clear();
  for (const Value& item : value.items) {
    Value family = item;
    family.text = splitDeviceName(item.text).family;
    choose(family, config::deviceNames(), "a device");
    devices.push_back(item.text);
  }
}

void read(const Value& value, Words& words) {
  words.clear();
  for (const Value& item : value.kind == Value::Kind::List ? value.items : std::vector{value}) {
    if (!isText(item) && item.kind != Value::Kind::Number) reject(item, "a word or a string");
    if (!item.text.empty()) words.push_back(item.text);
  }
}

void assign(const Setting& setting, const Value& value, Configuration& configuration) {
  std::visit([&](auto field) { read(value, configuration.*field); }, setting.field);
}

bool lists(std::span<const std::string_view> keys, std::string_view key) {
  return std::ranges::find(keys, key) != keys.end();
}

// Applies the members of a file to the defaults.
class Interpreter {
 public:
  explicit Interpreter(std::vector<std::string>& warnings) : warnings_(warnings) {}

  Configuration interpret(const Value& root) {
    for (const Value& member : root.items) apply(member.key, member);
    applySwitches();
    return configuration_;
  }

 private:
  static bool isSection(const std::string& key) {
    return std::ranges::any_of(config::settings(), [&](const Setting& setting) {
      return setting.key.starts_with(key + '.');
    });
  }

  template <class Row>
  static const Row* rowFor(std::span<const Row> rows, std::string_view Row::* column,
                           std::string_view key) {
    const auto row = std::ranges::find(rows, key, column);
    return key.empty() || row == rows.end() ? nullptr : &*row;
  }

  void warn(const Value& member, const std::string& message) {
    warnings_.push_back(locate(member.keyPosition, message));
  }

  void apply(const std::string& key, const Value& member) {
    if (const Setting* setting = rowFor(config::settings(), &Setting::key, key)) {
      assign(*setting, member, configuration_);
      devicesAreListed_ |= setting->field == kDevicesField;
    } else if (rowFor(config::deviceNames(), &config::DeviceName::switchKey, key) != nullptr) {
      switches_[key] = &member;
    } else if (isSection(key)) {
      if (member.kind != Value::Kind::Object) reject(member, "a section in braces");
      for (const Value& inner : member.items) apply(key + '.' + inner.key, inner);
    } else if (lists(config::inertKeys(), key)) {
      warn(member, fmt::format("'{}' has no effect", key));
    } else if (!lists(config::labelKeys(), key)) {
      warn(member, fmt::format("unknown key '{}' is ignored", key));
    }
  }

  void applySwitches() {
    if (devicesAreListed_) {
      for (const auto& [key, member] : switches_)
        warn(*member, fmt::format("'{}' has no effect, because 'devices' is set", key));
      return;
    }
    std::vector<std::string> devices;
    for (const auto& [word, key] : config::deviceNames()) {
      bool enabled = std::ranges::count(configuration_.devices, word) != 0;
      if (const auto found = switches_.find(key); found != switches_.end())
        read(*found->second, enabled);
      if (enabled) devices.emplace_back(word);
    }
    if (devices.empty())
      throw Error(ErrorKind::InvalidConfiguration, switches_.begin()->second->keyPosition,
                  "no device is left enabled; name one, as in 'devices: [ llvm ]'");
    configuration_.devices = devices;
  }

  std::vector<std::string>& warnings_;
  Configuration configuration_;
  std::map<std::string, const Value*, std::less<>> switches_;
  bool devicesAreListed_ = false;
};

std::string_view environment(const char* variable) {
  const char* text = variable != nullptr ? std::getenv(variable) : nullptr;
  return text != nullptr ? text : "";
}

// In the environment a list has commas and no brackets.
Value environmentValue(const Setting& setting, std::string_view text, const std::string& source) {
  Value value{.position = {source}, .text = std::string(text)};
  if (std::holds_alternative<std::uint32_t Configuration::*>(setting.field))
    value.kind = Value::Kind::Number;
  if (setting.field != kDevicesField &&
      !std::holds_alternative<Words Configuration::*>(setting.field))
    return value;
  const char separator = text.ends_with('\n') ? '\n' : ',';
  value.kind = Value::Kind::List;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    value.items.push_back(
        {.position = value.position, .text = std::string(text.substr(start, end - start))});
  }
  return value;
}

std::optional<std::filesystem::path> findFile() {
  if (const std::string_view path = environment(kPathVariable); !path.empty()) return path;
  std::error_code ignored;
  if (std::filesystem::exists(kFileName, ignored)) return kFileName;
  return std::nullopt;
}

}  // namespace

DeviceChoice splitDeviceName(std::string_view name) {
  const std::string_view family = name.substr(0, name.find(':'));
  if (family == name || !isFamily(family)) return {name};
  std::size_t number = 0;
  const auto [stop, error] = std::from_chars(&name[family.size()] + 1, name.end(), number);
  if (error != std::errc() || stop != name.end()) return {name};
  return {family, number};
}

Configuration parseConfiguration(std::string_view text, const std::string& file,
                                 std::vector<std::string>& warnings) {
  return Interpreter(warnings).interpret(config::parseDocument(text, file, warnings));
}

Configuration loadConfiguration() {
  Configuration configuration;
  if (const auto path = findFile()) {
    std::vector<std::string> warnings;
    configuration = parseConfiguration(readFile(*path), *path, warnings);
    if (path->native() != environment(kReportedVariable))
      std::ranges::for_each(warnings, reportWarning);
  }
  for (const Setting& setting : config::settings())
    if (const std::string_view text = environment(setting.variable); !text.empty())
      assign(setting, environmentValue(setting, text, setting.variable), configuration);
  return configuration;
}

void overrideDevices(const std::string& names, const std::string& flag) {
  const Setting& setting = *std::ranges::find(config::settings(), kDevicesField, &Setting::field);
  Configuration checked;
  assign(setting, environmentValue(setting, names, flag), checked);
  setenv(setting.variable, names.c_str(), 1);
}

void overrideWords(Words Configuration::* field, const std::vector<std::string>& words) {
  config::setVariable(field, fmt::format("{}\n", fmt::join(words, "\n")));
}

void bequeathConfiguration() {
  if (const auto path = findFile())
    for (const char* variable : {kPathVariable, kReportedVariable})
      setenv(variable, std::filesystem::absolute(*path).c_str(), 1);
}

}  // namespace ocelot
