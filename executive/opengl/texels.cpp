#include "executive/opengl/texels.h"

#include <algorithm>
#include <string>

#include "executive/opengl/formats.h"

namespace ocelot::opengl {
namespace {

using executive::ArrayShape;

constexpr Target kFlat = {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D};
constexpr Target kTargets[] = {kFlat,
                               {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE},
                               {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
                               {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
                               {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
                               {GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING}};

[[noreturn]] void refuse(const std::string& image) {
  throw Error(ErrorKind::Unsupported, "sharing " + image + " is not supported");
}

bool hasDepth(GLenum target) { return target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY; }

}  // namespace

Texels::Texels(CurrentContext& gl, unsigned target, unsigned name)
    : gl_(gl), target_(target), name_(name) {
  const Target* place = std::ranges::find(kTargets, target, &Target::name);
  executive::require(place != std::end(kTargets));
  if (gl.isEmbedded()) refuse("a texture or a renderbuffer of OpenGL ES");
  if (gl.isCompatible() && gl.integer(GL_LIST_INDEX) != 0)
    refuse("an image while a display list is being compiled");
  if (target == GL_RENDERBUFFER) {
    if (gl.glIsRenderbuffer(name) == GL_TRUE && gl.bind(gl.glBindRenderbuffer, *place, name))
      layout_ = describeRenderbuffer();
  } else if (gl.glIsTexture(name) == GL_TRUE && gl.bind(gl.glBindTexture, *place, name)) {
    layout_ = describeTexture();
  }
  if (layout_.isEmpty()) return;
  formatOf(layout_.internalFormat);
  gl.passRawTexels();
}

executive::TexelFormat Texels::format() const { return formatOf(layout_.internalFormat).texel; }

ArrayShape Texels::shape() const {
  return {.width = layout_.width,
          .height = layout_.height,
          .depth = layout_.depth,
          .isLayered = target_ == GL_TEXTURE_2D_ARRAY,
          .isCubemap = target_ == GL_TEXTURE_CUBE_MAP};
}

Layout Texels::describeRenderbuffer() const {
  const auto get = [&](GLenum name) -> std::uint32_t {
    GLint value = 0;
    gl_.glGetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
    return value;
  };
  if (get(GL_RENDERBUFFER_SAMPLES) != 0) refuse("a multisampled OpenGL renderbuffer");
  if (!gl_.has(43, "GL_ARB_copy_image"))
    refuse("a renderbuffer without OpenGL 4.3 or GL_ARB_copy_image");
  return {get(GL_RENDERBUFFER_INTERNAL_FORMAT), get(GL_RENDERBUFFER_WIDTH),
          get(GL_RENDERBUFFER_HEIGHT)};
}

// Its levels are those that continue the first.
Layout Texels::describeTexture() const {
  Layout layout = describeLevel(0);
  if (layout.isEmpty()) {
    GLint base = 0;
    gl_.glGetTexParameteriv(target_, GL_TEXTURE_BASE_LEVEL, &base);
    if (base != 0) refuse("an OpenGL texture without a level 0");
  }
  if (layout.isEmpty() || target_ == GL_TEXTURE_RECTANGLE) return layout;
  for (Layout next = layout;; ++layout.levels) {
    const Layout last = next;
    next.width = std::max(next.width / 2, 1U);
    next.height = std::max(next.height / 2, 1U);
    if (target_ == GL_TEXTURE_3D) next.depth = std::max(next.depth / 2, 1U);
    if (next == last || describeLevel(layout.levels) != next) return layout;
  }
}

Layout Texels::describeLevel(unsigned level) const {
  Layout layout = describeImage(0, level);
  if (layout.isEmpty() || (hasDepth(target_) && layout.depth == 0)) return {};
  for (unsigned face = 1; face < faces(); ++face)
    if (describeImage(face, level) != layout) return {};
  if (target_ == GL_TEXTURE_CUBE_MAP) layout.depth = faces();
  return layout;
}

Layout Texels::describeImage(unsigned face, unsigned level) const {
  const auto get = [&](GLenum name) -> std::uint32_t {
    GLint value = 0;
    gl_.glGetTexLevelParameteriv(targetOf(face), level, name, &value);
    return value;
  };
  if (gl_.isCompatible() && get(GL_TEXTURE_BORDER) != 0) refuse("an OpenGL texture with a border");
  if (get(GL_TEXTURE_WIDTH) == 0) return {};
  return {sizedFormatOf(get(GL_TEXTURE_INTERNAL_FORMAT), get), get(GL_TEXTURE_WIDTH),
          get(GL_TEXTURE_HEIGHT), hasDepth(target_) ? get(GL_TEXTURE_DEPTH) : 0};
}

unsigned Texels::faces() const {
  return target_ == GL_TEXTURE_CUBE_MAP ? executive::kCubeFaces : 1;
}

// What OpenGL's calls on images take. A renderbuffer passes through a texture.
unsigned Texels::targetOf(unsigned face) const {
  if (target_ == GL_TEXTURE_CUBE_MAP) return GL_TEXTURE_CUBE_MAP_POSITIVE_X + face;
  return target_ == GL_RENDERBUFFER ? kFlat.name : target_;
}

unsigned Texels::bindStagingTexture() {
  const Format format = formatOf(layout_.internalFormat);
  const GLuint texture = gl_.temporary(gl_.glGenTextures, gl_.glDeleteTextures);
  gl_.bind(gl_.glBindTexture, kFlat, texture);
  // A copy needs a texture that is complete.
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    gl_.glTexParameteri(kFlat.name, filter, GL_NEAREST);
  gl_.glTexImage2D(kFlat.name, 0, layout_.internalFormat, layout_.width, layout_.height, 0,
                   format.channels, format.type, nullptr);
  return texture;
}

void Texels::read(unsigned level, const ArrayShape& shape, std::byte* to) {
  const auto [texel, channels, type] = formatOf(layout_.internalFormat);
  if (target_ == GL_RENDERBUFFER)
    gl_.glCopyImageSubData(name_, target_, 0, 0, 0, 0, bindStagingTexture(), kFlat.name, 0, 0, 0, 0,
                           shape.width, shape.height, 1);
  for (unsigned face = 0; face < faces(); ++face, to += shape.width * shape.height * texel.bytes())
    gl_.glGetTexImage(targetOf(face), level, channels, type, to);
}

void Texels::write(unsigned level, const ArrayShape& shape, const std::byte* from) {
  const auto [texel, channels, type] = formatOf(layout_.internalFormat);
  if (hasDepth(target_))
    return gl_.glTexSubImage3D(target_, level, 0, 0, 0, shape.width, shape.height, shape.depth,
                               channels, type, from);
  const GLuint staging = target_ == GL_RENDERBUFFER ? bindStagingTexture() : 0;
  for (unsigned face = 0; face < faces();
       ++face, from += shape.width * shape.height * texel.bytes())
    gl_.glTexSubImage2D(targetOf(face), level, 0, 0, shape.width, shape.height, channels, type,
                        from);
  if (staging != 0)
    gl_.glCopyImageSubData(staging, kFlat.name, 0, 0, 0, 0, name_, target_, 0, 0, 0, 0, shape.width,
                           shape.height, 1);
}

}  // namespace ocelot::opengl
