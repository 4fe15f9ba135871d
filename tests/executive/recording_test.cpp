#include "executive/record/recording.h"

#include <gmock/gmock.h>

#include <random>

namespace ocelot::record {
namespace {

using ::testing::HasSubstr;

Recording sample() {
  return {.device = "llvm",
          .objects = {{"caf\xc3\xa9.ptx", "text\n"}},
          .placement = {{{"table", {4096, 8}}}, {4096, 8}},
          .kernel = "kernel",
          .shape = {{1, 2, 3}, {4, 5, 6}, 7, true},
          .parameters = std::string("\0\n\xff", 3),
          .memory = {{4096, executive::MemoryKind::Heap, "12345678", "abcdefgh"}, {8192, {}, "9"}}};
}

std::string errorOf(std::string_view bytes) try {
  return encode(decode(bytes, "file")) == encode(sample()) ? "" : "it has changed";
} catch (const Error& error) {
  return error.what();
}

TEST(Recording, ReadsBackWhatItWrote) {
  EXPECT_EQ(errorOf(encode(sample())), "");
  EXPECT_EQ(decode(encode(sample()), "file").memory[0].after, "abcdefgh");
}

TEST(Recording, NamesALaterVersion) {
  EXPECT_THAT(errorOf("ocelot launch 2\n"), HasSubstr("version 2"));
  EXPECT_THAT(errorOf(""), HasSubstr("no recorded launch"));
}

TEST(Recording, NoDamageGoesUnnoticed) {
  const std::string sound = encode(sample());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike.
  for (std::size_t at = 0; at < sound.size(); ++at) {
    EXPECT_THAT(errorOf(sound.substr(0, at)), testing::StartsWith("file: "));
    std::string damaged = sound;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << random() % 8);
    EXPECT_NE(errorOf(damaged), "it has changed") << at;
  }
}

}  // namespace
}  // namespace ocelot::record
