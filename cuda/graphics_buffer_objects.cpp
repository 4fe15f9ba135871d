// The deprecated calls that know a buffer by its name in OpenGL, in terms of the current ones.
#include <mutex>

#include "cuda/graphics.h"
#include "executive/opengl/resource.h"

using namespace ocelot::cuda;

namespace {

// By device and name, which unrelated contexts may each have. A handle goes stale when it is
// unregistered or its device is reset.
struct BufferObjects {
  std::mutex mutex;
  std::multimap<std::pair<int, GLuint>, cudaGraphicsResource_t> resources;
};

BufferObjects& bufferObjects() {
  static BufferObjects instance;
  return instance;
}

struct Found {
  cudaGraphicsResource_t resource = nullptr;
  bool isReachable = false;
};

// That of the thread's context, or else any. The caller holds the mutex.
Found find(GLuint buffer) {
  auto& all = bufferObjects().resources;
  Found found;
  for (auto [entry, end] = all.equal_range({currentDevice(), buffer}); entry != end;) {
    try {
      found = {entry->second, runtime().graphics().get(entry->second)->isReachable()};
      if (found.isReachable) break;
      ++entry;
    } catch (const ocelot::executive::Refusal&) {
      entry = all.erase(entry);
    }
  }
  return found;
}

}  // namespace

cudaGraphicsResource_t ocelot::cuda::resourceOfBufferObject(GLuint buffer) {
  const std::lock_guard lock(bufferObjects().mutex);
  cudaGraphicsResource_t resource = find(buffer).resource;
  require(resource != nullptr, cudaErrorInvalidResourceHandle);
  return resource;
}

cudaError_t cudaGLSetGLDevice(int device) { return cudaSetDevice(device); }

// A name that is registered again keeps its resource.
cudaError_t cudaGLRegisterBufferObject(GLuint buffer) {
  return call([&] {
    const std::lock_guard lock(bufferObjects().mutex);
    if (find(buffer).isReachable) return;
    cudaGraphicsResource_t resource = nullptr;
    check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone));
    bufferObjects().resources.emplace(std::pair(currentDevice(), buffer), resource);
  });
}

cudaError_t cudaGLUnregisterBufferObject(GLuint buffer) {
  return call([&] { check(cudaGraphicsUnregisterResource(resourceOfBufferObject(buffer))); });
}

cudaError_t cudaGLSetBufferObjectMapFlags(GLuint buffer, unsigned flags) {
  return call(
      [&] { check(cudaGraphicsResourceSetMapFlags(resourceOfBufferObject(buffer), flags)); });
}

cudaError_t cudaGLMapBufferObjectAsync(void** pointer, GLuint buffer, cudaStream_t stream) {
  return call([&] {
    require(pointer != nullptr);
    cudaGraphicsResource_t resource = resourceOfBufferObject(buffer);
    check(cudaGraphicsMapResources(1, &resource, stream));
    check(cudaGraphicsResourceGetMappedPointer(pointer, nullptr, resource));
  });
}

cudaError_t cudaGLMapBufferObject(void** pointer, GLuint buffer) {
  return cudaGLMapBufferObjectAsync(pointer, buffer, nullptr);
}

cudaError_t cudaGLUnmapBufferObjectAsync(GLuint buffer, cudaStream_t stream) {
  return call([&] {
    cudaGraphicsResource_t resource = resourceOfBufferObject(buffer);
    check(cudaGraphicsUnmapResources(1, &resource, stream));
  });
}

// This form follows the work of every stream.
cudaError_t cudaGLUnmapBufferObject(GLuint buffer) {
  return call([&] {
    check(cudaDeviceSynchronize());
    check(cudaGLUnmapBufferObjectAsync(buffer, nullptr));
  });
}
