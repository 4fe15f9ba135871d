// RUN: nvcc -arch=compute_80 -code=compute_80 -Wno-deprecated-declarations "%s" -lEGL -lGL -o "%t"
// RUN: ocelot run "%t" 2>&1 | FileCheck "%s"
// RUN: ocelot run --device emulated "%t" 2>&1 | FileCheck "%s"
// RUN: ocelot check "%t" 2>&1 | FileCheck "%s"
// RUN: %{opencl} "%t" 2>&1 | FileCheck "%s"
// RUN: %{nvidia} "%t" 2>&1 | FileCheck "%s"
#include "Inputs/headless_gl.h"
// That comes first, to ask for OpenGL's prototypes.
#include <cuda_gl_interop.h>

#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "Inputs/check.h"

using Resource = cudaGraphicsResource_t;

__global__ void increment(int* values) { ++values[threadIdx.x]; }

__global__ void negate(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x * sizeof(int), y = threadIdx.y;
  surf2Dwrite(-surf2Dread<int>(surface, x, y), surface, x, y);
}

__global__ void fetch(int* result, cudaTextureObject_t texture, int layer, float level) {
  *result = tex2DLayeredLod<int>(texture, 0, 0, layer, level);
}

Resource ofBuffer(GLuint buffer, unsigned flags = 0) {
  Resource resource;
  OK(cudaGraphicsGLRegisterBuffer(&resource, buffer, flags));
  return resource;
}

Resource ofImage(GLuint image, GLenum target, unsigned flags = 0) {
  Resource resource;
  OK(cudaGraphicsGLRegisterImage(&resource, image, target,
                                 flags | cudaGraphicsRegisterFlagsSurfaceLoadStore));
  return resource;
}

void map(Resource resource) { OK(cudaGraphicsMapResources(1, &resource)); }
void unmap(Resource resource) { OK(cudaGraphicsUnmapResources(1, &resource)); }

int* incrementBuffer(Resource resource, cudaStream_t stream = nullptr) {
  int* values;
  size_t bytes;
  OK(cudaGraphicsMapResources(1, &resource, stream));
  OK(cudaGraphicsResourceGetMappedPointer(reinterpret_cast<void**>(&values), &bytes, resource));
  increment<<<1, bytes / sizeof(int), 0, stream>>>(values);
  OK(cudaGraphicsUnmapResources(1, &resource, stream));
  return values;
}

cudaArray_t arrayOf(Resource resource, int layer = 0, int level = 0) {
  cudaArray_t array;
  OK(cudaGraphicsSubResourceGetMappedArray(&array, resource, layer, level));
  return array;
}

void negateImage(Resource resource, int layer = 0, int level = 0) {
  map(resource);
  const cudaResourceDesc source{cudaResourceTypeArray, {arrayOf(resource, layer, level)}};
  cudaExtent extent;
  OK(cudaArrayGetInfo(nullptr, &extent, nullptr, source.res.array.array));
  EXPECT_EQ(extent.depth, 0);
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &source));
  negate<<<1, dim3(extent.width, extent.height)>>>(surface);
  unmap(resource);
  OK(cudaDestroySurfaceObject(surface));
}

GLint integer(GLenum name) {
  GLint value;
  glGetIntegerv(name, &value);
  return value;
}

void sharesBuffers() {
  const Resource resource = ofBuffer(newBuffer({1, 2, 3}));
  int* address = incrementBuffer(resource);
  EXPECT(boundBuffer() == Ints({2, 3, 4}));
  EXPECT(incrementBuffer(resource) == address);

  const Ints larger = {10, 20, 30, 40, 50};
  glBufferData(GL_ARRAY_BUFFER, 20, larger.data(), GL_STATIC_DRAW);
  incrementBuffer(resource);
  OK(cudaGraphicsResourceSetMapFlags(resource, cudaGraphicsMapFlagsReadOnly));
  incrementBuffer(resource);
  EXPECT(boundBuffer() == Ints({11, 21, 31, 41, 51}));
  OK(cudaGraphicsResourceSetMapFlags(resource, cudaGraphicsMapFlagsWriteDiscard));
  incrementBuffer(resource);  // It finds what the last kernel left.
  EXPECT(boundBuffer() == Ints({13, 23, 33, 43, 53}));

  // OpenGL can neither map nor update this storage.
  const GLuint sealed = newBuffer({});
  glBufferStorage(GL_ARRAY_BUFFER, 8, larger.data(), 0);
  incrementBuffer(ofBuffer(sealed));
  EXPECT(boundBuffer() == Ints({11, 21}));

  const GLuint old = newBuffer({7});
  OK(cudaGLRegisterBufferObject(old));
  OK(cudaGLMapBufferObject(reinterpret_cast<void**>(&address), old));
  increment<<<1, 1>>>(address);
  OK(cudaGLUnmapBufferObject(old));
  OK(cudaGLMapBufferObjectAsync(reinterpret_cast<void**>(&address), old, nullptr));
  increment<<<1, 1>>>(address);
  OK(cudaGLUnregisterBufferObject(old));  // While it is mapped.
  EXPECT(boundBuffer() == Ints({9}));
  FAILS(cudaGLUnregisterBufferObject(old), cudaErrorInvalidResourceHandle);
}

// Mapping does not wait for a stream that is held up, and unmapping does.
void keepsStreamOrder() {
  Resource resource = ofBuffer(newBuffer({1}));
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  static std::atomic<bool> isMapped;
  isMapped = false;
  const auto holdUp = [](void*) {
    do std::this_thread::sleep_for(std::chrono::milliseconds(5));
    while (!isMapped);
  };
  OK(cudaLaunchHostFunc(stream, holdUp, nullptr));
  void* address;
  OK(cudaGraphicsMapResources(1, &resource, stream));
  OK(cudaGraphicsResourceGetMappedPointer(&address, nullptr, resource));
  isMapped = true;
  OK(cudaMemsetAsync(address, 0, 4, stream));
  OK(cudaGraphicsUnmapResources(1, &resource, stream));
  EXPECT(boundBuffer() == Ints({0}));

  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  FAILS(cudaGraphicsMapResources(1, &resource, stream), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  OK(cudaStreamDestroy(stream));
}

void sharesFlatImages() {
  for (const GLenum target : {GL_TEXTURE_RECTANGLE, GL_TEXTURE_2D}) {
    const GLuint texture = newTexture(target);
    setTexels(target, 0, {1, 2, 3}, 3, 1);
    const Resource resource = ofImage(texture, target);
    negateImage(resource);
    EXPECT(texels(target, 0, 3) == Ints({-1, -2, -3}));
    setTexels(target, 0, {1, 2, 3, 4}, 2, 2);
    negateImage(resource);
    EXPECT(texels(target, 0, 4) == Ints({-1, -2, -3, -4}));
    if (target == GL_TEXTURE_RECTANGLE) continue;
    setTexels(target, 1, {5}, 1, 1);
    negateImage(resource, 0, 1);
    EXPECT(texels(target, 0, 4) == Ints({-1, -2, -3, -4}) && texels(target, 1, 1) == Ints({-5}));
  }

  GLuint renderbuffer, framebuffer;
  glGenRenderbuffers(1, &renderbuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_R32I, 1, 2);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
  Ints pixels = {6, 0, 0, 0};
  glClearBufferiv(GL_COLOR, 0, pixels.data());
  negateImage(ofImage(renderbuffer, GL_RENDERBUFFER));
  glReadPixels(0, 0, 1, 2, GL_RED_INTEGER, GL_INT, pixels.data());
  EXPECT(pixels == Ints({-6, -6, 0, 0}));
}

void sharesDeepImages() {
  const Ints eight = {1, 2, 3, 4, 5, 6, 7, 8};
  const GLuint volume = newTexture(GL_TEXTURE_3D);
  setTexels(GL_TEXTURE_3D, 0, eight, 2, 1, 4);
  setTexels(GL_TEXTURE_3D, 1, {9, 10}, 1, 1, 2);
  Resource resource = ofImage(volume, GL_TEXTURE_3D);
  map(resource);
  const cudaMemcpy3DParms box{
      arrayOf(resource, 0, 1), {}, {}, arrayOf(resource), {1, 0, 2}, {}, {1, 1, 2},
      cudaMemcpyDeviceToDevice};
  OK(cudaMemcpy3DAsync(&box));
  unmap(resource);
  EXPECT(texels(GL_TEXTURE_3D, 0, 8) == Ints({1, 2, 3, 4, 5, 9, 7, 10}));

  const GLuint cube = newTexture(GL_TEXTURE_CUBE_MAP);
  for (int face = 0; face < 6; ++face)
    setTexels(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, {face}, 1, 1);
  negateImage(ofImage(cube, GL_TEXTURE_CUBE_MAP), cudaGraphicsCubeFaceNegativeY);
  for (int face = 0; face < 6; ++face)
    EXPECT_EQ(texels(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, 1)[0], face == 3 ? -3 : face);

  const GLuint layers = newTexture(GL_TEXTURE_2D_ARRAY);
  setTexels(GL_TEXTURE_2D_ARRAY, 0, eight, 2, 2, 2);
  setTexels(GL_TEXTURE_2D_ARRAY, 1, {9, 10}, 1, 1, 2);
  resource = ofImage(layers, GL_TEXTURE_2D_ARRAY);
  negateImage(resource, 1, 0);
  negateImage(resource, 1, 1);
  EXPECT(texels(GL_TEXTURE_2D_ARRAY, 0, 8) == Ints({1, 2, 3, 4, -5, -6, -7, -8}));

  map(resource);
  cudaResourceDesc source{cudaResourceTypeMipmappedArray};
  OK(cudaGraphicsResourceGetMappedMipmappedArray(&source.res.mipmap.mipmap, resource));
  FAILS(cudaFreeMipmappedArray(source.res.mipmap.mipmap), cudaErrorInvalidValue);
  cudaTextureDesc sampling{};
  sampling.normalizedCoords = sampling.maxMipmapLevelClamp = 1;
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &source, &sampling, nullptr));
  Resource result = ofBuffer(newBuffer({0}), cudaGraphicsRegisterFlagsWriteDiscard);
  int* address;
  map(result);
  OK(cudaGraphicsResourceGetMappedPointer(reinterpret_cast<void**>(&address), nullptr, result));
  fetch<<<1, 1>>>(address, texture, 1, 1);
  cudaArray_t array;
  FAILS(cudaGraphicsSubResourceGetMappedArray(&array, resource, 2, 0), cudaErrorInvalidValue);
  FAILS(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 2), cudaErrorInvalidValue);
  // CHECK: error: using both the mipmapped array of an OpenGL texture and the array of one
  FAILS(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0), cudaErrorNotSupported);
  Resource both[] = {resource, result};
  OK(cudaGraphicsUnmapResources(2, both));
  EXPECT(boundBuffer() == Ints({-10}));
  OK(cudaDestroyTextureObject(texture));
}

// Texels keep their bits both ways, whatever the program has set, and its settings stay.
void passesFormats() {
  constexpr auto kUnsigned = cudaChannelFormatKindUnsigned, kSigned = cudaChannelFormatKindSigned,
                 kFloat = cudaChannelFormatKindFloat;
  const struct {
    GLenum internal, channels, type;
    int bits, count;
    cudaChannelFormatKind kind;
  } formats[] = {{GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, 8, 4, kUnsigned},
                 {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 8, 1, kUnsigned},
                 {GL_RG16, GL_RG, GL_UNSIGNED_SHORT, 16, 2, kUnsigned},
                 {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 16, 4, kFloat},
                 {GL_RGBA32F, GL_RGBA, GL_FLOAT, 32, 4, kFloat},
                 {GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, 8, 4, kUnsigned},
                 {GL_RG8I, GL_RG_INTEGER, GL_BYTE, 8, 2, kSigned},
                 {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 32, 1, kUnsigned},
                 {GL_LUMINANCE8, GL_LUMINANCE, GL_UNSIGNED_BYTE, 8, 1, kUnsigned},
                 {GL_ALPHA16I_EXT, GL_ALPHA_INTEGER, GL_SHORT, 16, 1, kSigned},
                 {GL_INTENSITY32F_ARB, GL_RED, GL_FLOAT, 32, 1, kFloat},
                 {GL_LUMINANCE16_ALPHA16, GL_LUMINANCE_ALPHA, GL_UNSIGNED_SHORT, 16, 2, kUnsigned},
                 {GL_LUMINANCE_ALPHA16UI_EXT, GL_LUMINANCE_ALPHA_INTEGER_EXT, GL_UNSIGNED_SHORT, 16,
                  2, kUnsigned}};
  const GLuint pixelBuffer = newBuffer({0});
  const std::pair<GLenum, int> settings[] = {{GL_PACK_ALIGNMENT, 8},
                                             {GL_UNPACK_ROW_LENGTH, 9},
                                             {GL_PACK_SWAP_BYTES, 1},
                                             {GL_UNPACK_SKIP_ROWS, 2}};
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  for (const auto& [internal, channels, type, bits, count, kind] : formats) {
    const int row = 3 * bits / 8 * count;
    std::vector<unsigned char> before(2 * row), after(2 * row), seen(2 * row);
    std::iota(before.begin(), before.end(), 0x81);
    std::iota(after.begin(), after.end(), 0x11);
    const GLuint texture = newTexture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, internal, 3, 2, 0, channels, type, before.data());

    glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
    for (const auto& [name, value] : settings) glPixelStorei(name, value);
    for (const GLenum target : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER})
      glBindBuffer(target, pixelBuffer);
    glPixelTransferf(GL_RED_SCALE, 0);
    glBindTexture(GL_TEXTURE_2D, 0);
    glLineWidth(-1);

    const Resource resource = ofImage(texture, GL_TEXTURE_2D);
    map(resource);
    cudaChannelFormatDesc format;
    OK(cudaGetChannelDesc(&format, arrayOf(resource)));
    EXPECT(format.f == kind && format.x == bits);
    OK(cudaMemcpy2DFromArray(seen.data(), row, arrayOf(resource), 0, 0, row, 2, cudaMemcpyDefault));
    EXPECT(seen == before);
    OK(cudaMemcpy2DToArray(arrayOf(resource), 0, 0, after.data(), row, row, 2, cudaMemcpyDefault));
    unmap(resource);
    OK(cudaGraphicsUnregisterResource(resource));

    EXPECT_EQ(glGetError(), GL_INVALID_VALUE);
    for (const auto& [name, value] : settings) EXPECT_EQ(integer(name), value);
    EXPECT_EQ(integer(GL_PIXEL_UNPACK_BUFFER_BINDING), pixelBuffer);
    EXPECT_EQ(integer(GL_TEXTURE_BINDING_2D) + integer(GL_RED_SCALE), 0);
    glPopClientAttrib();
    glPixelTransferf(GL_RED_SCALE, 1);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, channels, type, seen.data());
    EXPECT(seen == after);
  }
}

void refusesBadObjects() {
  Resource resource;
  const GLuint texture = newTexture(GL_TEXTURE_2D);
  const auto add = [&](GLuint image, GLenum target, unsigned flags = 0) {
    return cudaGraphicsGLRegisterImage(&resource, image, target, flags);
  };
  FAILS(add(texture, GL_TEXTURE_2D), cudaErrorInvalidValue);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, nullptr);
  // CHECK: error: an OpenGL image of internal format 0x8051 is not supported
  FAILS(add(texture, GL_TEXTURE_2D), cudaErrorNotSupported);
  setTexels(GL_TEXTURE_2D, 0, {1}, 1, 1);
  FAILS(add(texture, GL_TEXTURE_3D), cudaErrorInvalidValue);
  FAILS(add(texture, GL_TEXTURE_1D), cudaErrorInvalidValue);
  FAILS(add(texture, GL_TEXTURE_2D, 3), cudaErrorInvalidValue);
  FAILS(add(9999, GL_TEXTURE_2D), cudaErrorInvalidValue);
  FAILS(cudaGraphicsGLRegisterBuffer(&resource, 9999, 0), cudaErrorInvalidValue);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, 1, 1);
  // CHECK: error: sharing a multisampled OpenGL renderbuffer is not supported
  FAILS(add(integer(GL_RENDERBUFFER_BINDING), GL_RENDERBUFFER), cudaErrorNotSupported);

  Resource pair[] = {ofBuffer(newBuffer({1})), ofImage(texture, GL_TEXTURE_2D)};
  glDeleteTextures(1, &texture);
  FAILS(cudaGraphicsMapResources(2, pair), cudaErrorInvalidResourceHandle);
  FAILS(cudaGraphicsUnmapResources(1, pair), cudaErrorNotMapped);
  OK(cudaGraphicsUnregisterResource(pair[1]));
  FAILS(cudaGraphicsUnregisterResource(pair[1]), cudaErrorInvalidResourceHandle);
  glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
  // CHECK: error: sharing an OpenGL buffer while glMapBuffer has it mapped is not supported
  FAILS(cudaGraphicsMapResources(1, pair), cudaErrorNotSupported);
}

void refusesBadStates() {
  Resource resource = ofBuffer(newBuffer({1})), twice[] = {resource, resource};
  void* address;
  cudaArray_t array;
  FAILS(cudaGraphicsMapResources(2, twice), cudaErrorInvalidResourceHandle);
  FAILS(cudaGraphicsResourceGetMappedPointer(&address, nullptr, resource), cudaErrorNotMapped);
  map(resource);
  FAILS(cudaGraphicsMapResources(1, &resource), cudaErrorAlreadyMapped);
  FAILS(cudaGraphicsResourceSetMapFlags(resource, 0), cudaErrorAlreadyMapped);
  FAILS(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0), cudaErrorNotMappedAsArray);
  OK(cudaDeviceReset());
  FAILS(cudaGraphicsUnmapResources(1, &resource), cudaErrorInvalidResourceHandle);
}

// OpenGL chooses the size of these.
void keepsUnsizedTexels() {
  for (const GLenum format : {GL_RED, GL_RG, GL_RGBA}) {
    std::array<GLushort, 4> before = {0x1234, 1, 2, 3}, after = before;
    const GLuint texture = newTexture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, format, GL_UNSIGNED_SHORT, before.data());
    glGetTexImage(GL_TEXTURE_2D, 0, format, GL_UNSIGNED_SHORT, before.data());
    Resource resource;
    OK(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, 0));
    map(resource);
    OK(cudaGraphicsUnmapResources(1, &resource));
    glGetTexImage(GL_TEXTURE_2D, 0, format, GL_UNSIGNED_SHORT, after.data());
    EXPECT(before == after);
  }
}

void registersNamesOnce() {
  const GLuint buffer = newBuffer({1});
  void* address;
  OK(cudaGLRegisterBufferObject(buffer));
  OK(cudaGLMapBufferObject(&address, buffer));
  OK(cudaMemset(address, 0, sizeof(int)));
  OK(cudaGLRegisterBufferObject(buffer));
  OK(cudaGLUnmapBufferObject(buffer));
  OK(cudaGLUnregisterBufferObject(buffer));
  EXPECT(boundBuffer() == Ints({0}));
}

void followsContexts() {
  const EGLContext first = newContext(kCore);
  Resource resource = ofBuffer(newBuffer({1}));
  newContext(kCore, first);
  incrementBuffer(resource);
  glFinish();

  newContext(kEmbedded);
  incrementBuffer(ofBuffer(newBuffer({5})));  // It has the same name as the other.
  EXPECT_EQ(*static_cast<int*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, 4, GL_MAP_READ_BIT)), 6);
  FAILS(cudaGraphicsMapResources(1, &resource), cudaErrorInvalidGraphicsContext);
  // CHECK: error: sharing a texture or a renderbuffer of OpenGL ES is not supported
  FAILS(cudaGraphicsGLRegisterImage(&resource, 1, GL_TEXTURE_2D, 0), cudaErrorNotSupported);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);

  makeCurrent(first);
  EXPECT(boundBuffer() == Ints({2}));
  sharesFlatImages();
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
  makeCurrent(EGL_NO_CONTEXT);
  FAILS(cudaGraphicsMapResources(1, &resource), cudaErrorInvalidGraphicsContext);
  OK(cudaGraphicsUnregisterResource(resource));
}

int main() {
  unsigned count;
  int device = -1;
  Resource resource;
  FAILS(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll), cudaErrorInvalidGraphicsContext);
  FAILS(cudaGraphicsGLRegisterBuffer(&resource, 1, 0), cudaErrorInvalidGraphicsContext);
  newContext(kCompatibility);
  OK(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll));
  EXPECT(count == 1 && device == 0);

  for (const auto test :
       {sharesBuffers, keepsStreamOrder, sharesFlatImages, sharesDeepImages, passesFormats,
        keepsUnsizedTexels, registersNamesOnce, refusesBadObjects, refusesBadStates}) {
    test();
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
  }
  followsContexts();
  std::puts("PASS");  // CHECK: PASS
}
