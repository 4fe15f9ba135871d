// What devices say about themselves. A CUdevice is an ordinal.
#include <fmt/format.h>

#include "cuda/driver/call.h"

using namespace ocelot::driver;

namespace {

cudaDeviceProp propertiesOf(CUdevice device) {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, device));
  return properties;
}

// Features that only this API has.
bool isDriverFeature(CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED:
      return runtime().context(device).device().sharesHostMemory();
    case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR: return true;
    default: return false;
  }
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return answer([&] {
    requireDevice(ordinal);
    dereference(device) = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return answer([&] {
    require(name != nullptr && size > 0);
    *fmt::format_to_n(name, size - 1, "{}", std::string_view(propertiesOf(device).name)).out = '\0';
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return answer([&] { dereference(uuid) = propertiesOf(device).uuid; });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return answer([&] { dereference(bytes) = propertiesOf(device).totalGlobalMem; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return answer([&] {
    relay(cudaDeviceGetAttribute, value, attribute, device);
    if (isDriverFeature(attribute, device)) *value = 1;
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return answer([&] {
    const cudaDeviceProp all = propertiesOf(device);
    dereference(major) = all.major;
    dereference(minor) = all.minor;
  });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return answer([&] {
    const cudaDeviceProp all = propertiesOf(device);
    dereference(properties) = {.maxThreadsPerBlock = all.maxThreadsPerBlock,
                               .sharedMemPerBlock = static_cast<int>(all.sharedMemPerBlock),
                               .totalConstantMemory = static_cast<int>(all.totalConstMem),
                               .SIMDWidth = all.warpSize,
                               .memPitch = static_cast<int>(all.memPitch),
                               .regsPerBlock = all.regsPerBlock,
                               .textureAlign = static_cast<int>(all.textureAlignment)};
    std::ranges::copy(all.maxThreadsDim, properties->maxThreadsDim);
    std::ranges::copy(all.maxGridSize, properties->maxGridSize);
    check(cudaDeviceGetAttribute(&properties->clockRate, cudaDevAttrClockRate, device));
  });
}

CUresult cuDeviceGetExecAffinitySupport(int* isSupported, CUexecAffinityType, CUdevice device) {
  return answer([&] {
    requireDevice(device);
    dereference(isSupported) = 0;
  });
}

OCELOT_SAME(cuDeviceGetUuid, cuDeviceGetUuid_v2)
OCELOT_SAME(cuDeviceGetCount, cudaGetDeviceCount)
OCELOT_SAME(cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId)
OCELOT_SAME(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId)
OCELOT_SAME(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer)
OCELOT_SAME(cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute)
OCELOT_SAME(cuDeviceGetHostAtomicCapabilities, cudaDeviceGetHostAtomicCapabilities)
OCELOT_SAME(cuDeviceGetP2PAtomicCapabilities, cudaDeviceGetP2PAtomicCapabilities)
