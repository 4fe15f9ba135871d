// The part of starting a program that concerns Lynx.
#pragma once

#include <CLI/App.hpp>

#include "ocelot/config/configuration.h"

namespace ocelot::tools {

class InstrumentOptions {
 public:
  explicit InstrumentOptions(CLI::App& command);

  // Through the environment, which beats the file and reaches the program's children too.
  // The choice of kernels and launches holds for a recording too.
  void apply(bool records) const;

 private:
  std::vector<std::string> tools_;
  std::vector<std::string> kernels_;
  std::vector<std::string> launches_;
  std::vector<std::string> reports_;
  std::string timeline_;
};

// Throws an Error for a bad tool before the program starts, empties the reports, and makes paths
// hold wherever the program goes.
void startInstrumentation(const Configuration& configuration);

}  // namespace ocelot::tools
