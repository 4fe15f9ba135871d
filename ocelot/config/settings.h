// The tables behind configure.ocelot. Parsing, the environment and the manual all read them.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "ocelot/config/configuration.h"

namespace ocelot::config {

struct Setting {
  // The field's type decides which values the key takes, and its initializer is the default.
  using Field = std::variant<bool Configuration::*, std::optional<bool> Configuration::*,
                             int Configuration::*, std::uint32_t Configuration::*,
                             std::string Configuration::*, OptimizationLevel Configuration::*,
                             std::vector<std::string> Configuration::*, Words Configuration::*>;

  std::string_view key;  // "section.name"; empty where only the environment sets the field.
  const char* variable;  // In the environment, or null.
  Field field;
  std::string_view effect;
};

struct LevelName {
  std::string_view word;
  OptimizationLevel level;
};

struct DeviceName {
  std::string_view word;
  std::string_view switchKey;  // The original Ocelot's boolean key for the device, if it had one.
};

std::span<const Setting> settings();
// Sets the field's variable in the environment, for this process and its children.
void setVariable(Setting::Field field, const std::string& value);
// A level's own name comes before the original Ocelot's other words for it.
std::span<const LevelName> levelNames();
// In the order of ordinals that the switches give.
std::span<const DeviceName> deviceNames();
// Keys and whole sections of the original Ocelot that change nothing here.
std::span<const std::string_view> inertKeys();
// Keys that only label the file.
std::span<const std::string_view> labelKeys();

}  // namespace ocelot::config
