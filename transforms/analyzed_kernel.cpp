#include "transforms/analyzed_kernel.h"

#include "transforms/multicore_pipeline.h"
#include "transforms/ssa.h"

namespace ocelot::transforms {
namespace {

ir::Module lowered(ir::Module image) {
  lowerToCore(image, {}, {});
  toClosedSsa(image.functions[0]);
  return image;
}

}  // namespace

AnalyzedKernel::AnalyzedKernel(ir::Module image) : module(lowered(std::move(image))) {}

}  // namespace ocelot::transforms
