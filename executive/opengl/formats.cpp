#include "executive/opengl/formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace ocelot::opengl {
namespace {

using enum executive::TexelFormat::Kind;

struct Channel {
  executive::TexelFormat::Kind kind;
  std::uint32_t bits;
  GLenum type;
  bool isInteger = false;
};

// An array holds OpenGL's normalized channels as integers, which a texture may read either way.
constexpr Channel kChannels[] = {{Unsigned, 8, GL_UNSIGNED_BYTE},
                                 {Unsigned, 16, GL_UNSIGNED_SHORT},
                                 {Float, 16, GL_HALF_FLOAT},
                                 {Float, 32, GL_FLOAT},
                                 {Unsigned, 8, GL_UNSIGNED_BYTE, true},
                                 {Unsigned, 16, GL_UNSIGNED_SHORT, true},
                                 {Unsigned, 32, GL_UNSIGNED_INT, true},
                                 {Signed, 8, GL_BYTE, true},
                                 {Signed, 16, GL_SHORT, true},
                                 {Signed, 32, GL_INT, true}};

struct Family {
  std::uint32_t count;
  GLenum channels;
  GLenum integerChannels;
  GLenum sizeQuery;
  GLenum typeQuery;
  GLenum unsized;
  GLenum members[std::size(kChannels)];  // One for each of kChannels.
};

#define OCELOT_FLOATS_AND_INTEGERS(base, floats, integers)                           \
  GL_##base##16F##floats, GL_##base##32F##floats, GL_##base##8UI##integers,          \
      GL_##base##16UI##integers, GL_##base##32UI##integers, GL_##base##8I##integers, \
      GL_##base##16I##integers, GL_##base##32I##integers
#define OCELOT_SIZES(base, floats, integers) \
  GL_##base##8, GL_##base##16, OCELOT_FLOATS_AND_INTEGERS(base, floats, integers)

#define OCELOT_QUERIES(channel) GL_TEXTURE_##channel##_SIZE, GL_TEXTURE_##channel##_TYPE

// Luminance and intensity pass as red.
constexpr Family kFamilies[] = {
    {1, GL_RED, GL_RED_INTEGER, OCELOT_QUERIES(RED), GL_RED, {OCELOT_SIZES(R, , )}},
    {2, GL_RG, GL_RG_INTEGER, OCELOT_QUERIES(RED), GL_RG, {OCELOT_SIZES(RG, , )}},
    {4, GL_RGBA, GL_RGBA_INTEGER, OCELOT_QUERIES(RED), GL_RGBA, {OCELOT_SIZES(RGBA, , )}},
    {1,
     GL_RED,
     GL_RED_INTEGER,
     OCELOT_QUERIES(LUMINANCE),
     GL_LUMINANCE,
     {OCELOT_SIZES(LUMINANCE, _ARB, _EXT)}},
    {1,
     GL_RED,
     GL_RED_INTEGER,
     OCELOT_QUERIES(INTENSITY),
     GL_INTENSITY,
     {OCELOT_SIZES(INTENSITY, _ARB, _EXT)}},
    {1,
     GL_ALPHA,
     GL_ALPHA_INTEGER,
     OCELOT_QUERIES(ALPHA),
     GL_ALPHA,
     {OCELOT_SIZES(ALPHA, _ARB, _EXT)}},
    {2,
     GL_LUMINANCE_ALPHA,
     GL_LUMINANCE_ALPHA_INTEGER_EXT,
     OCELOT_QUERIES(ALPHA),
     GL_LUMINANCE_ALPHA,
     {GL_LUMINANCE8_ALPHA8, GL_LUMINANCE16_ALPHA16,
      OCELOT_FLOATS_AND_INTEGERS(LUMINANCE_ALPHA, _ARB, _EXT)}}};

#undef OCELOT_QUERIES
#undef OCELOT_SIZES
#undef OCELOT_FLOATS_AND_INTEGERS

}  // namespace

GLenum sizedFormatOf(GLenum internalFormat, const std::function<std::uint32_t(GLenum)>& ask) {
  const Family* family = std::ranges::find(kFamilies, internalFormat, &Family::unsized);
  if (family == std::end(kFamilies)) return internalFormat;
  const std::uint32_t bits = ask(family->sizeQuery);
  const GLenum type = ask(family->typeQuery);
  for (std::size_t i = 0; i < std::size(kChannels); ++i)
    if (const Channel& channel = kChannels[i];
        !channel.isInteger && channel.bits == bits &&
        type == (channel.kind == Float ? GL_FLOAT : GL_UNSIGNED_NORMALIZED))
      return family->members[i];
  throw Error(ErrorKind::Unsupported,
              fmt::format("an OpenGL image with channels of {} bits is not supported. Give it a "
                          "sized format, such as GL_RGBA8",
                          bits));
}

Format formatOf(GLenum internalFormat) {
  for (const Family& family : kFamilies) {
    for (std::size_t i = 0; i < std::size(kChannels); ++i) {
      if (family.members[i] != internalFormat && family.unsized != internalFormat) continue;
      const auto& [kind, bits, type, isInteger] = kChannels[i];
      return {
          {kind, bits, family.count}, isInteger ? family.integerChannels : family.channels, type};
    }
  }
  throw Error(ErrorKind::Unsupported,
              fmt::format("an OpenGL image of internal format {:#06x} is not supported. Ocelot's "
                          "docs/opengl.md lists the formats, such as GL_RGBA8",
                          internalFormat));
}

}  // namespace ocelot::opengl
