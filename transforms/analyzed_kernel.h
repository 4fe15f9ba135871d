#pragma once

#include "analysis/barrier_phases.h"
#include "ocelot/ir/module.h"

namespace ocelot::transforms {

// A copy of a kernel in the form that the analyses of barriers take, with their results. Its
// instructions keep their origins.
struct AnalyzedKernel {
  // The kernel is the module's first function. Throws an Error for what cannot be legalized.
  explicit AnalyzedKernel(ir::Module image);
  AnalyzedKernel(const AnalyzedKernel&) = delete;

  const ir::Module module;
  const ir::Function& kernel = module.functions[0];
  const analysis::AcyclicFlow flow{kernel};
  // As in a program without races, a load from one address gives all threads one value.
  const analysis::Divergence divergence{kernel, &flow, {.trustLoads = true}};
  const analysis::BarrierPhases phases{kernel, flow, divergence};
};

}  // namespace ocelot::transforms
