// The runtime's types as messages, and back.
#pragma once

#include "executive/device.h"
#include "executive/remote/link.h"

namespace ocelot::remote {

void encode(const executive::KernelImage& image, wire::Image& message);
// Throws an Error for bad PTX.
executive::KernelImage decode(const wire::Image& message);

void encode(const executive::Launch& launch, wire::Launch& message);
// The parameters stay in the message. Throws an Error for a shape that no launch has.
executive::Launch decode(const wire::Launch& message);

void encode(const executive::Fault& fault, wire::Fault& message);
executive::Fault decode(const wire::Fault& message);

void encode(const Error& error, wire::Error& message);
Error decode(const wire::Error& message);

void encode(const executive::DeviceProperties& properties, wire::Reply::Properties& message);
executive::DeviceProperties decode(const wire::Reply::Properties& message);

void encode(executive::Address address, std::uint64_t bytes, wire::Range& message);

}  // namespace ocelot::remote
