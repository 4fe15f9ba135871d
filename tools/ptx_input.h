// What the subcommands that work on PTX have in common.
#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/dim3.h"

namespace ocelot::tools {

class PtxInput {
 public:
  void addOptionsTo(CLI::App& command);

  struct Text {
    std::string name;
    std::string text;
  };
  // The file itself, or each module of a binary.
  std::vector<Text> modules() const;
  std::string name() const { return path_ == "-" ? "<stdin>" : path_; }
  // Throws an Error for a block that no launch can have.
  Dim3 block() const { return givenBlock().value_or(Dim3{256}); }
  std::optional<Dim3> givenBlock() const;

 private:
  std::string path_;
  std::vector<std::uint32_t> block_;
};

}  // namespace ocelot::tools
