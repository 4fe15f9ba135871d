// Sharing OpenGL's buffers and images. executive/opengl/ does the copying.
#include "cuda/graphics.h"

#include <algorithm>
#include <mutex>

#include "executive/opengl/buffer.h"
#include "executive/opengl/image.h"

using namespace ocelot;
using namespace ocelot::cuda;

namespace {

using executive::Array;
using opengl::Resource;

// A resource that no other thread can use meanwhile.
class Held {
 public:
  explicit Held(cudaGraphicsResource_t handle)
      : resource_(runtime().graphics().get(handle)), lock_(resource_->mutex) {}

  Resource* operator->() const { return resource_.get(); }

  template <class Kind>
  Kind& mappedAs(cudaError_t otherwise) const {
    require(resource_->isMapped(), cudaErrorNotMapped);
    auto* wanted = dynamic_cast<Kind*>(resource_.get());
    if (wanted == nullptr) throw Failure(otherwise);
    return *wanted;
  }

 private:
  std::shared_ptr<Resource> resource_;
  std::unique_lock<std::mutex> lock_;
};

// For mapping or unmapping, which does nothing unless all are ready for it.
std::vector<Held> holdAll(int count, const cudaGraphicsResource_t* handles, bool areMapped) {
  require(count > 0 && handles != nullptr);
  std::vector<cudaGraphicsResource_t> sorted(handles, handles + count);
  std::ranges::sort(sorted);  // All threads lock in one order.
  require(std::ranges::adjacent_find(sorted) == sorted.end(), cudaErrorInvalidResourceHandle);
  std::vector<Held> all(sorted.begin(), sorted.end());
  for (const Held& resource : all) {
    healthyContext(resource->device());
    require(resource->isMapped() == areMapped,
            areMapped ? cudaErrorNotMapped : cudaErrorAlreadyMapped);
    require(resource->isReachable(), cudaErrorInvalidGraphicsContext);
  }
  return all;
}

// The flags of registering and of mapping agree on these.
Resource::Access accessOf(unsigned flags) {
  using enum Resource::Access;
  require(flags <= cudaGraphicsMapFlagsWriteDiscard);
  if (flags == cudaGraphicsMapFlagsNone) return ReadWrite;
  return flags == cudaGraphicsMapFlagsReadOnly ? ReadOnly : WriteDiscard;
}

template <class Kind, class... Arguments>
void add(cudaGraphicsResource_t* handle, unsigned accessFlags, Arguments&&... arguments) {
  require(handle != nullptr);
  const Resource::Access access = accessOf(accessFlags);
  Context& context = currentContext();
  require(opengl::hasCurrentContext(), cudaErrorInvalidGraphicsContext);
  const auto resource = std::make_shared<Kind>(context, std::forward<Arguments>(arguments)...);
  resource->access = access;
  *handle = static_cast<cudaGraphicsResource_t>(runtime().graphics().add(resource));
}

opengl::Image::ArrayMaker arrayMaker(unsigned registerFlags) {
  return [=](Context& context, executive::TexelFormat format, executive::ArrayShape shape,
             Array::Role role, unsigned levels) {
    shape.allowsGather =
        (registerFlags & cudaGraphicsRegisterFlagsTextureGather) != 0 && shape.depth == 0;
    const bool isSurface = (registerFlags & cudaGraphicsRegisterFlagsSurfaceLoadStore) != 0;
    return Array(context, format, shape, role, levels,
                 (shape.isLayered ? cudaArrayLayered : 0) |
                     (shape.isCubemap ? cudaArrayCubemap : 0) |
                     (shape.allowsGather ? cudaArrayTextureGather : 0) |
                     (isSurface ? cudaArraySurfaceLoadStore : 0));
  };
}

}  // namespace

// Every device can share with every context.
cudaError_t cudaGLGetDevices(unsigned* count, int* devices, unsigned room, cudaGLDeviceList list) {
  return call([&] {
    require(list >= cudaGLDeviceListAll && list <= cudaGLDeviceListNextFrame);
    require(opengl::hasCurrentContext(), cudaErrorInvalidGraphicsContext);
    dereference(count) = runtime().deviceCount();
    for (int next = 0; int& device : spanOf(devices, std::min(room, *count))) device = next++;
  });
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, GLuint buffer,
                                         unsigned flags) {
  return call([&] { add<opengl::Buffer>(resource, flags, buffer); });
}

cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, GLuint image,
                                        GLenum target, unsigned flags) {
  return call([&] {
    constexpr unsigned kUses =
        cudaGraphicsRegisterFlagsSurfaceLoadStore | cudaGraphicsRegisterFlagsTextureGather;
    add<opengl::Image>(resource, flags & ~kUses, runtime().arrays(), arrayMaker(flags), target,
                       image);
  });
}

// What was written to a resource that is still mapped is kept, if OpenGL can be reached.
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t handle) {
  return call([&] {
    const Held resource(handle);
    captures().checkUnsafeCall();
    runtime().scheduler().waitForAll();  // Any device can reach its memory.
    runtime().graphics().remove(handle);
    healthyContext(resource->device());
    if (resource->isMapped() && resource->isReachable()) resource->unmap();
  });
}

cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t handle, unsigned flags) {
  return call([&] {
    const Held resource(handle);
    require(!resource->isMapped(), cudaErrorAlreadyMapped);
    resource->access = accessOf(flags);
  });
}

// The contents are in place on return, so the stream has nothing to wait for.
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* handles,
                                     cudaStream_t stream) {
  return call([&] {
    captures().checkUseOf(*queueOf(stream).stream);
    const std::vector<Held> all = holdAll(count, handles, /*areMapped=*/false);
    try {
      for (const Held& resource : all) resource->map();
    } catch (const std::exception&) {
      for (const Held& resource : all) resource->abandon();
      throw;
    }
  });
}

// Only this thread can call OpenGL, so it waits for the stream.
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* handles,
                                       cudaStream_t stream) {
  return call([&] {
    const std::vector<Held> all = holdAll(count, handles, /*areMapped=*/true);
    check(cudaStreamSynchronize(stream));
    // One that cannot be written back, being redefined, must not hold up the others.
    std::exception_ptr failure;
    for (const Held& resource : all) {
      try {
        resource->unmap();
      } catch (const Error&) {
        resource->abandon();
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  });
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void** pointer, size_t* bytes,
                                                 cudaGraphicsResource_t handle) {
  return call([&] {
    const Held resource(handle);
    const auto& buffer = resource.mappedAs<opengl::Buffer>(cudaErrorNotMappedAsPointer);
    if (pointer != nullptr) *pointer = pointerTo(buffer.address());
    if (bytes != nullptr) *bytes = buffer.bytes();
  });
}

cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t* array, cudaGraphicsResource_t handle,
                                                  unsigned layer, unsigned level) {
  return call([&] {
    require(array != nullptr);
    *array = static_cast<cudaArray_t>(
        Held(handle).mappedAs<opengl::Image>(cudaErrorNotMappedAsArray).array(layer, level));
  });
}

cudaError_t cudaGraphicsResourceGetMappedMipmappedArray(cudaMipmappedArray_t* array,
                                                        cudaGraphicsResource_t handle) {
  return call([&] {
    require(array != nullptr);
    *array = static_cast<cudaMipmappedArray_t>(
        Held(handle).mappedAs<opengl::Image>(cudaErrorNotMappedAsArray).mipmappedArray());
  });
}
