#include "executive/profile/buffers.h"

#include <fmt/format.h>

#include "executive/context.h"
#include "ocelot/bits.h"

namespace ocelot::executive {

using instrumentation::kStripes;

Buffers::Buffers(Context& context, instrumentation::Measurement& measured,
                 std::vector<ToolView>& views, Launch& launch)
    : context_(context),
      measured_(measured),
      parameters_(launch.parameters.begin(), launch.parameters.end()) {
  const instrumentation::Plan& plan = *measured.plan;
  measured.slots.resize(plan.slots.size());
  if (plan.usesStripes)
    pass(stripes_ = allocate(kStripes * plan.stripeLength()));
  else
    launch.tallies = measured.slots;
  for (ToolView& view : views) {
    if (!view.loaded().probes || !view.loaded().probes->usesGlobalMem()) continue;
    pass(globalMems_.emplace_back(&view, allocate(view.globalMemSize() + 1)).second);
    pass(view.globalMemSize());
  }
  launch.parameters = parameters_;
}

Address Buffers::allocate(std::uint64_t elements) {
  const Allocation request{
      .bytes = elements * sizeof(std::uint64_t), .device = context_.ordinal(), .isVariable = true};
  try {
    const Address address = storage_.emplace_back(context_.memory(), request, 1).address();
    context_.device().fill(reinterpret_cast<void*>(address), 0, request.bytes);
    return address;
  } catch (const Refusal& refusal) {
    if (refusal.status() != Status::OutOfMemory) throw;
    throw Error(ErrorKind::OutOfResources,
                fmt::format("the device has no room for a tool's {} counters", elements));
  }
}

void Buffers::pass(std::uint64_t word) {
  parameters_.resize(alignUp(parameters_.size(), sizeof word));
  const auto bytes = std::as_bytes(std::span(&word, 1));
  parameters_.insert(parameters_.end(), bytes.begin(), bytes.end());
}

std::vector<std::uint64_t> Buffers::fetch(Address address, std::uint64_t elements) const {
  std::vector<std::uint64_t> words(elements);
  if (elements != 0)
    context_.device().copy(words.data(), reinterpret_cast<void*>(address),
                           elements * sizeof(std::uint64_t));
  return words;
}

void Buffers::read() {
  if (stripes_ != 0) {
    const std::size_t length = measured_.plan->stripeLength();
    const std::vector<std::uint64_t> stripes = fetch(stripes_, kStripes * length);
    for (std::size_t slot = 0; slot < measured_.slots.size(); ++slot)
      for (std::size_t stripe = 0; stripe < kStripes; ++stripe)
        measured_.slots[slot] += stripes[stripe * length + slot];
  }
  for (const auto& [view, address] : globalMems_)
    view->result.globalMem = fetch(address, view->globalMemSize());
}

}  // namespace ocelot::executive
