// The internal formats that CUDA can share.
#pragma once

#include "executive/array.h"
#include "executive/opengl/current_context.h"

namespace ocelot::opengl {

struct Format {
  executive::TexelFormat texel;
  // What makes OpenGL pass the texels as they are stored.
  GLenum channels;
  GLenum type;
};

// OpenGL chooses the size of a format like GL_RGBA. `ask` takes a parameter of a texture's level.
GLenum sizedFormatOf(GLenum internalFormat, const std::function<std::uint32_t(GLenum)>& ask);
// Refuses any other by name. An unsized format, which only a renderbuffer keeps, has 8 bits.
Format formatOf(GLenum internalFormat);

}  // namespace ocelot::opengl
