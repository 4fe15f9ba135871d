// What a device says about itself. One table gives both the attributes and cudaDeviceProp; a
// feature that is not in it reads as 0. A real GPU has its own values for those that are.
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "cuda/call.h"
#include "cuda/image_limits.h"
#include "executive/architecture.h"

using namespace ocelot;
using namespace ocelot::cuda;
using namespace ocelot::executive;

namespace {

// X(field of cudaDeviceProp, attribute, value)
#define OCELOT_PROPERTIES(X)                                                                  \
  X(major, ComputeCapabilityMajor, kArchitecture / 10)                                        \
  X(minor, ComputeCapabilityMinor, kArchitecture % 10)                                        \
  X(multiProcessorCount, MultiProcessorCount, device.multiprocessors)                         \
  X(warpSize, WarpSize, kWarpSize)                                                            \
  X(maxThreadsPerBlock, MaxThreadsPerBlock, kMaxBlockThreads)                                 \
  X(maxThreadsDim[0], MaxBlockDimX, kMaxBlock.x)                                              \
  X(maxThreadsDim[1], MaxBlockDimY, kMaxBlock.y)                                              \
  X(maxThreadsDim[2], MaxBlockDimZ, kMaxBlock.z)                                              \
  X(maxGridSize[0], MaxGridDimX, kMaxGrid.x)                                                  \
  X(maxGridSize[1], MaxGridDimY, kMaxGrid.y)                                                  \
  X(maxGridSize[2], MaxGridDimZ, kMaxGrid.z)                                                  \
  X(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, kMultiprocessorThreads)         \
  X(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, kMultiprocessorBlocks)            \
  X(regsPerBlock, MaxRegistersPerBlock, kMultiprocessorRegisters)                             \
  X(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, kMultiprocessorRegisters)           \
  X(sharedMemPerBlock, MaxSharedMemoryPerBlock, kDefaultSharedBytes)                          \
  X(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, kMaxSharedBytes)                    \
  X(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, kMultiprocessorSharedBytes) \
  X(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, kReservedSharedBytes)            \
  X(totalConstMem, TotalConstantMemory, kConstantBankBytes)                                   \
  OCELOT_IMAGE_LIMITS(X)                                                                      \
  X(memPitch, MaxPitch, INT_MAX)                                                              \
  X(textureAlignment, TextureAlignment, kAllocationAlignment)                                 \
  X(texturePitchAlignment, TexturePitchAlignment, kTexturePitchAlignment)                     \
  X(l2CacheSize, L2CacheSize, std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L))                   \
  X(memoryBusWidth, GlobalMemoryBusWidth, kNominalBusWidth)                                   \
  X(persistingL2CacheMaxSize, MaxPersistingL2CacheSize, kNominalPersistingBytes)              \
  X(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize, kNominalWindowBytes)                \
  X(pciDomainID, PciDomainId, 0)                                                              \
  X(pciBusID, PciBusId, 0)                                                                    \
  X(ECCEnabled, EccEnabled, 0)                                                                \
  X(integrated, Integrated, 0)                                                                \
  X(pciDeviceID, PciDeviceId, ordinal)                                                        \
  X(asyncEngineCount, AsyncEngineCount, 2)                                                    \
  X(cooperativeLaunch, CooperativeLaunch, 1)                                                  \
  X(concurrentKernels, ConcurrentKernels, 1)                                                  \
  X(streamPrioritiesSupported, StreamPrioritiesSupported, 1)                                  \
  X(globalL1CacheSupported, GlobalL1CacheSupported, 1)                                        \
  X(localL1CacheSupported, LocalL1CacheSupported, 1)                                          \
  X(unifiedAddressing, UnifiedAddressing, 1)                                                  \
  X(canMapHostMemory, CanMapHostMemory, 1)                                                    \
  X(hostRegisterSupported, HostRegisterSupported, 1)                                          \
  X(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem, 1)                  \
  X(hostNativeAtomicSupported, HostNativeAtomicSupported, 1)                                  \
  X(managedMemory, ManagedMemory, 1)                                                          \
  X(concurrentManagedAccess, ConcurrentManagedAccess, 1)                                      \
  X(memoryPoolsSupported, MemoryPoolsSupported, 1)

// CUDA 13 has these only as attributes.
#define OCELOT_DROPPED_PROPERTIES(X)                               \
  X(clockRate, ClockRate, device.clockKilohertz)                   \
  X(memoryClockRate, MemoryClockRate, device.clockKilohertz)       \
  X(maxTexture1DLinear, MaxTexture1DLinearWidth, kMaxLinearTexels) \
  X(deviceOverlap, GpuOverlap, 1)                                  \
  X(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio, 2)

// Programs divide by the bandwidth that they work out from this, so it must not be 0.
constexpr int kNominalBusWidth = 128;
// Programs size their cache hints by these. The hints have no effect.
constexpr int kNominalPersistingBytes = 1 << 20;
constexpr int kNominalWindowBytes = 128 << 20;

int attributeOf(int ordinal, const DeviceProperties& device, cudaDeviceAttr attribute) {
#define OCELOT_ATTRIBUTE(field, name, value) \
  if (attribute == cudaDevAttr##name) return device.attributeOr(attribute, static_cast<int>(value));
  OCELOT_PROPERTIES(OCELOT_ATTRIBUTE)
  OCELOT_DROPPED_PROPERTIES(OCELOT_ATTRIBUTE)
#undef OCELOT_ATTRIBUTE
  require(attribute > 0 && attribute < cudaDevAttrMax);
  return 0;
}

cudaDeviceProp propertiesOf(int ordinal, const DeviceProperties& device) {
  cudaDeviceProp all{};
  device.name.copy(all.name, sizeof all.name - 1);
  std::string_view("ocelot").copy(all.uuid.bytes, sizeof all.uuid.bytes);
  all.uuid.bytes[sizeof all.uuid.bytes - 1] = static_cast<char>(ordinal);
  all.totalGlobalMem = device.memoryBytes;
#define OCELOT_FIELD(field, name, value) \
  all.field = attributeOf(ordinal, device, cudaDevAttr##name);
  OCELOT_PROPERTIES(OCELOT_FIELD)
#if CUDART_VERSION < 13000
  OCELOT_DROPPED_PROPERTIES(OCELOT_FIELD)
#endif
#undef OCELOT_FIELD
  return all;
}

const DeviceProperties& deviceAt(int ordinal) {
  return runtime().context(ordinal).device().properties();
}

}  // namespace

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&] {
    dereference(value) = attributeOf(device, deviceAt(device), attribute);
    // Programs that need one tend to stop here, without a word.
    if (attribute == cudaDevAttrCooperativeLaunch && *value == 0)
      executive::reportWarningOnce(fmt::format(
          "{} cannot run a cooperative launch. The llvm device can", deviceAt(device).name));
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] { dereference(properties) = propertiesOf(device, deviceAt(device)); });
}

#if CUDART_VERSION < 13000
// Reached only through dlsym. It has CUDA 11's structure, which is the start of 12's.
#undef cudaGetDeviceProperties
extern "C" cudaError_t cudaGetDeviceProperties(char* properties, int device) {
  return call([&] {
    const cudaDeviceProp all = propertiesOf(device, deviceAt(device));
    std::memcpy(&dereference(properties), &all, offsetof(cudaDeviceProp, hostRegisterSupported));
  });
}
#endif
