// The library's kernels. Each function plans the sink's producer, and stores it through the sink.
#pragma once

#include "pvtol/plan/plan.h"

namespace pvtol::detail {

struct BuiltInKernel {
  Op op;
  const char* name;
  void (*plan)(Plan&, const Sink&);
};

const BuiltInKernel& builtInKernel(Op op);
// Puts a Proxy node in the place of each part that one of the program's kernels matches.
Term withUserKernels(const Term& term);

// For a sink without a producer.
void planElementwise(Plan& plan, const Sink& sink);

void planReduce(Plan& plan, const Sink& sink);
void planScan(Plan& plan, const Sink& sink);
void planSearch(Plan& plan, const Sink& sink);
void planFft(Plan& plan, const Sink& sink);
void planConvolve(Plan& plan, const Sink& sink);
void planProduct(Plan& plan, const Sink& sink);

// `values` is null for keys alone.
void planSort(Plan& plan, const Array& sortedKeys, const Array& sortedValues, Term keys,
              Term values);

// For a producer that is better computed as another term.
inline void planAs(Plan& plan, const Sink& sink, Term replacement) {
  plan.substitute(sink.producer, std::move(replacement));
  plan.store(sink);
}

}  // namespace pvtol::detail
