#include "ocelot/ir/place.h"

#include <fmt/format.h>

#include <filesystem>

namespace ocelot::ir {

std::string placeOf(const Module& module, const Origin& origin) {
  const SourceLocation* source = origin.source.get();
  if (source == nullptr || !module.files.contains(source->file))
    return fmt::format("PTX line {}", origin.line);
  return fmt::format("{}:{}",
                     std::filesystem::path(module.files.at(source->file)).filename().native(),
                     source->line);
}

}  // namespace ocelot::ir
