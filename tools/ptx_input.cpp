#include "tools/ptx_input.h"

#include <fmt/format.h>

#include "ocelot/diagnostics.h"
#include "ocelot/files.h"
#include "tools/embedded_ptx.h"

namespace ocelot::tools {

void PtxInput::addOptionsTo(CLI::App& command) {
  command.add_option("file", path_, "PTX text, a binary that holds some, or - for standard input")
      ->type_name("FILE")
      ->required();
  command.add_option("--block", block_, "The shape of block to specialize for (default: 256)")
      ->type_name("X[,Y[,Z]]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1U, kMaxBlockThreads).description(""));
}

std::vector<PtxInput::Text> PtxInput::modules() const {
  // A pipe can be read only once.
  std::error_code ignored;
  std::optional<std::vector<EmbeddedModule>> embedded;
  if (std::filesystem::is_regular_file(path_, ignored)) embedded = readEmbeddedPtx(path_);
  if (!embedded) return {{name(), readFile(path_ == "-" ? "/dev/stdin" : path_)}};
  std::vector<Text> texts;
  for (EmbeddedModule& module : *embedded)
    texts.push_back(
        {fmt::format("{} (module {})", path_, texts.size() + 1), std::move(module.text)});
  return texts;
}

std::optional<Dim3> PtxInput::givenBlock() const {
  if (block_.empty()) return std::nullopt;
  const auto extent = [&](std::size_t axis) { return axis < block_.size() ? block_[axis] : 1; };
  const Dim3 block{extent(0), extent(1), extent(2)};
  if (block_.size() > 3 || block.volume() > kMaxBlockThreads)
    throw Error(
        ErrorKind::InvalidConfiguration,
        fmt::format("--block: a block has at most 3 extents and {} threads", kMaxBlockThreads));
  return block;
}

}  // namespace ocelot::tools
