// The tables of settings as Markdown.
#include <fmt/format.h>

#include <algorithm>

#include "ocelot/config/settings.h"

namespace ocelot {
namespace {

std::string spell(const auto& value) { return fmt::to_string(value); }

std::string spell(const std::optional<bool>& choice) { return choice ? spell(*choice) : "auto"; }

std::string spell(const std::vector<std::string>& words) {
  return fmt::format("[ {} ]", fmt::join(words, ", "));
}

std::string spell(const Words& words) {
  return words.empty() ? "" : spell(static_cast<const std::vector<std::string>&>(words));
}

std::string spell(OptimizationLevel level) {
  return std::string(
      std::ranges::find(config::levelNames(), level, &config::LevelName::level)->word);
}

std::string code(std::string_view text) { return text.empty() ? "" : fmt::format("`{}`", text); }

}  // namespace

std::string describeConfiguration() {
  const Configuration defaults;
  std::string text = "| Key | Environment | Default | Effect |\n|---|---|---|---|\n";
  for (const config::Setting& setting : config::settings()) {
    const std::string value =
        std::visit([&](auto field) { return spell(defaults.*field); }, setting.field);
    text += fmt::format("| {} | {} | {} | {} |\n", code(setting.key),
                        code(setting.variable != nullptr ? setting.variable : ""), code(value),
                        setting.effect);
  }

  text += "\n| From the original Ocelot | Meaning here |\n|---|---|\n";
  for (const auto& [word, level] : config::levelNames())
    if (word != spell(level))
      text += fmt::format("| `optimizationLevel: {}` | `{}` |\n", word, spell(level));
  for (const auto& [word, key] : config::deviceNames())
    if (!key.empty())
      text += fmt::format("| `{}` | Adds or removes `{}`, unless `devices` is set |\n", key, word);
  text += fmt::format("| `{}` | Free text |\n", fmt::join(config::labelKeys(), "`, `"));
  text += fmt::format("| `{}` | No effect; one warning each |\n",
                      fmt::join(config::inertKeys(), "`, `"));
  return text;
}

}  // namespace ocelot
