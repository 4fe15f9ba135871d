// Reserving addresses, making memory, and mapping the one to the other.
#include "executive/virtual_memory.h"

#include <fcntl.h>

#include "cuda/driver/call.h"
#include "cuda/memory.h"

using namespace ocelot::driver;
using ocelot::executive::PhysicalMemory;
using ocelot::executive::VirtualMemory;

namespace {

VirtualMemory& virtualMemory() {
  static VirtualMemory instance(runtime().memory());
  return instance;
}

// The program's references, of which a handle may stand for several. It is the object's address.
class References {
 public:
  CUmemGenericAllocationHandle add(std::shared_ptr<PhysicalMemory> pages) {
    const Address handle = addressOf(pages.get());
    const std::lock_guard lock(mutex_);
    all_.emplace(handle, std::move(pages));
    return handle;
  }

  std::shared_ptr<PhysicalMemory> get(Address handle, bool releases = false) {
    const std::lock_guard lock(mutex_);
    const auto found = all_.find(handle);
    require(found != all_.end());
    return releases ? all_.extract(found).mapped() : found->second;
  }

 private:
  std::mutex mutex_;
  std::multimap<Address, std::shared_ptr<PhysicalMemory>> all_;
};

References& references() {
  static References instance;
  return instance;
}

int userAt(const CUmemLocation& location) {
  const Advice::Location place = locationOf(as<cudaMemLocation>(location));
  return place.type == cudaMemLocationTypeDevice ? place.id : VirtualMemory::kHost;
}

// The first device accounts for the host's memory.
Context& homeOf(const CUmemAllocationProp& properties) {
  require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED);
  Context& context = healthyContext(std::max(userAt(properties.location), 0));
  if (!context.device().sharesHostMemory())
    refuse("virtual memory on the '" + context.deviceName() + "' device");
  return context;
}

CUmemAllocationProp propertiesOf(const PhysicalMemory& pages) {
  return std::any_cast<CUmemAllocationProp>(pages.properties());
}

void requireDescriptor(CUmemAllocationHandleType type) {
  if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    refuse("a shareable handle that is not a file descriptor");
}

constexpr std::array kAccessFlags = {CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READ,
                                     CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags kind) {
  return answer([&] {
    require(properties != nullptr && kind <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    dereference(bytes) = VirtualMemory::kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags) {
  return answer([&] {
    require(address != nullptr && flags == 0);
    *address = virtualMemory().reserve(bytes, alignment, wanted);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return answer([&] { virtualMemory().release(address, bytes); });
}

// Compression is a hint, which only a GPU's caches could act on.
CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                     const CUmemAllocationProp* wanted, unsigned long long flags) {
  return answer([&] {
    require(handle != nullptr && flags == 0);
    const CUmemAllocationProp& properties = dereference(wanted);
    if (properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE)
      requireDescriptor(properties.requestedHandleTypes);
    *handle =
        references().add(std::make_shared<PhysicalMemory>(homeOf(properties), bytes, properties));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return answer([&] { references().get(handle, true); });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return answer([&] {
    require(handle != nullptr);
    *handle = references().add(virtualMemory().mappingAt(addressOf(address)).pages);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  return answer([&] { dereference(properties) = propertiesOf(*references().get(handle)); });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  return answer([&] {
    require(flags == 0);
    virtualMemory().map(address, bytes, references().get(handle), offset);
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return answer([&] {
    runtime().scheduler().waitForAll();  // A queued copy would fault in the host's code.
    virtualMemory().unmap(address, bytes);
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* list,
                        size_t count) {
  return answer([&] {
    require(count != 0);
    for (const auto& [location, flags] : spanOf(list, count)) {
      const auto* known = std::ranges::find(kAccessFlags, flags);
      require(known != kAccessFlags.end());
      virtualMemory().setAccess(address, bytes, userAt(location),
                                static_cast<VirtualMemory::Access>(known - kAccessFlags.begin()));
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                        CUdeviceptr address) {
  return answer([&] {
    const auto access = virtualMemory().mappingAt(address).access[userAt(dereference(location))];
    dereference(flags) = kAccessFlags.at(static_cast<std::size_t>(access));
  });
}

CUresult cuMemExportToShareableHandle(void* out, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return answer([&] {
    const std::shared_ptr<PhysicalMemory> pages = references().get(handle);
    require(out != nullptr && flags == 0 &&
            (propertiesOf(*pages).requestedHandleTypes & type) != 0);
    requireDescriptor(type);
    const int descriptor = fcntl(pages->descriptor(), F_DUPFD_CLOEXEC, 0);
    require(descriptor >= 0, CUDA_ERROR_OPERATING_SYSTEM);
    *static_cast<int*>(out) = descriptor;
  });
}

// The descriptor does not tell whose the memory was, so the first device gets it.
CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* descriptor,
                                        CUmemAllocationHandleType type) {
  return answer([&] {
    require(handle != nullptr);
    requireDescriptor(type);
    const CUmemAllocationProp properties{
        CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE}};
    *handle = references().add(std::make_shared<PhysicalMemory>(
        homeOf(properties).ordinal(), static_cast<int>(addressOf(descriptor)), properties));
  });
}
