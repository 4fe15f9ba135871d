// How devices reach each other and the host. Those that share its memory can do everything.
#include <fmt/format.h>

#include <cstdio>

#include "cuda/call.h"

using namespace ocelot::cuda;

namespace {

void requirePair(int device, int peer) {
  requireDevice(device);
  requireDevice(peer);
  require(device != peer, cudaErrorInvalidDevice);
}

bool arePeers(int device, int peer) {
  const auto isOnHost = [](int ordinal) {
    return runtime().context(ordinal).device().sharesHostMemory();
  };
  return device != peer && isOnHost(device) && isOnHost(peer);
}

}  // namespace

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer) {
  return call([&] {
    requireDevice(device);
    requireDevice(peer);
    dereference(canAccess) = arePeers(device, peer) ? 1 : 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call([&] {
    requirePair(currentDevice(), peer);
    require(flags == 0);
    require(arePeers(currentDevice(), peer), cudaErrorPeerAccessUnsupported);
    runtime().peers().enable(currentDevice(), peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call([&] {
    requireDevice(peer);
    runtime().peers().disable(currentDevice(), peer);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  return call([&] {
    requirePair(device, peer);
    switch (attribute) {
      case cudaDevP2PAttrAccessSupported:
      case cudaDevP2PAttrNativeAtomicSupported:
      case cudaDevP2PAttrCudaArrayAccessSupported:
        dereference(value) = arePeers(device, peer) ? 1 : 0;
        return;
#if CUDART_VERSION >= 13000
      case cudaDevP2PAttrOnlyPartialNativeAtomicSupported:
#endif
      case cudaDevP2PAttrPerformanceRank: dereference(value) = 0; return;
    }
    throw Failure(cudaErrorInvalidValue);
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned* capabilities,
                                                const cudaAtomicOperation* operations,
                                                unsigned count, int device) {
  return call([&] {
    requireDevice(device);
    require(operations != nullptr && count != 0);
    for (unsigned& capability : spanOf(capabilities, count))
      capability = cudaAtomicCapabilitySigned | cudaAtomicCapabilityUnsigned |
                   cudaAtomicCapabilityReduction | cudaAtomicCapabilityScalar32 |
                   cudaAtomicCapabilityScalar64;
  });
}

cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned* capabilities,
                                               const cudaAtomicOperation* operations,
                                               unsigned count, int device, int peer) {
  return call([&] {
    requirePair(device, peer);
    check(cudaDeviceGetHostAtomicCapabilities(capabilities, operations, count, device));
  });
}
#endif

// As in the properties: domain 0, bus 0, and the ordinal.
cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return call([&] {
    requireDevice(device);
    require(text != nullptr && size > 0);
    *fmt::format_to_n(text, size - 1, "0000:00:{:02X}.0", device).out = '\0';
  });
}

// The domain and the function are optional.
cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return call([&] {
    require(text != nullptr);
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned slot = 0;
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the widths rule out overflow.
    require(std::sscanf(text, "%8x:%2x:%2x", &domain, &bus, &slot) == 3 ||
            (domain = 0, std::sscanf(text, "%2x:%2x.", &bus, &slot) == 2));
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    require(domain == 0 && bus == 0, cudaErrorInvalidDevice);
    requireDevice(static_cast<int>(slot));
    dereference(device) = static_cast<int>(slot);
  });
}
