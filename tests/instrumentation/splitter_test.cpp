#include "instrumentation/specification/splitter.h"

#include <gmock/gmock.h>

#include <random>

#include "instrumentation/selection.h"
#include "ocelot/diagnostics.h"

namespace ocelot::instrumentation {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string errorOf(std::string_view text) try {
  split(text, "tool.c", "");
  return "";
} catch (const Error& error) {
  return error.what();
}

TEST(Splitter, ReadsLabelsAndDeclarations) {
  const Specification read = split(
      "COUNTER(a, b);\n{ GLOBAL: long x = c ? d : e; RATIO(r, b, a, 32);\n"
      "ON_INSTRUCTION: MEM_READ: /* ON_KERNEL_EXIT: */ ATOMIC: { switch (x) { default: f(\"}\"); } "
      "}\n"
      "ON_KERNEL_EXIT: x++; y++; }",
      "tool.c", "");
  ASSERT_EQ(read.sections.size(), 3);
  EXPECT_THAT(read.commonFilters, ElementsAre(Filter::Global));
  EXPECT_THAT(read.sections[1].filters, ElementsAre(Filter::Read, Filter::Atomic));
  EXPECT_EQ(read.sections[2].placement, Placement::KernelExit);
  EXPECT_EQ(read.sections[2].line, 4);
  ASSERT_EQ(read.ratios.size(), 1);
  EXPECT_EQ(read.ratios[0].numerator, 1);
  EXPECT_EQ(read.ratios[0].scale, 32);
}

TEST(Splitter, LocatesErrors) {
  EXPECT_THAT(errorOf("{\n  ON_INSTRUCTON: {}\n}"), StartsWith("tool.c:2:3: there is no label"));
  EXPECT_THAT(errorOf("ON_INSTRUCTION: {}\r\nBRANCH: {}"),
              StartsWith("tool.c:2:1: 'BRANCH' needs"));
  EXPECT_THAT(errorOf("ON_KERNEL_ENTRY: ON_KERNEL_EXIT: {}"), HasSubstr("one placement"));
  EXPECT_EQ(errorOf("{ f(;\r}"), "tool.c:1:4: this '(' is closed by the '}' on line 2");
  EXPECT_EQ(errorOf("\n /* {"), "tool.c:2:2: this '/*' is never closed");
  EXPECT_EQ(errorOf("COUNTER(a, a);"), "tool.c:1:12: the name 'a' is taken");
  EXPECT_EQ(errorOf("COUNTER(a b);"), "tool.c:1:1: expected COUNTER(name, ...);");
  EXPECT_THAT(errorOf("COUNTER(a); RATIO(r, a, b);"), HasSubstr("declares 'b'"));
  EXPECT_THAT(errorOf("SHARED_MEM(5000);"), HasSubstr("from 1 to 4096"));
  EXPECT_THAT(errorOf(std::string(2 << 20, ' ')), HasSubstr("may have 1048576 bytes"));
}

TEST(Splitter, KeepsTheFileNameAString) {
  EXPECT_THAT(split("f();", "a\"\n#error\\.c", "").code, HasSubstr(R"("a\042\012#error\134.c")"));
}

TEST(Splitter, AnyTextGivesCodeOrALocatedError) {
  constexpr std::string_view kPieces[] = {
      "{",    "}", "{}",    "()", "(",  ")",       "[]",    ";",         ":",
      ",",    "=", "\"",    "'",  "\\", "/*",      "*/",    "//",        "\n",
      "\r",   "#", "long ", "x ", "7",  "COUNTER", "RATIO", "globalMem", "ON_INSTRUCTION:",
      "CALL:"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs should be alike.
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (unsigned left = random() % 12; left != 0; --left)
      text += kPieces[random() % std::size(kPieces)];
    if (const std::string error = errorOf(text); !error.empty()) {
      ASSERT_THAT(error, StartsWith("tool.c:")) << text;
    }
  }
}

TEST(Selection, TakesPatternsAndRanges) {
  const Selection some({"scan*<int", "_Z1fv"}, {"1", "4-5", "9-"});
  EXPECT_TRUE(some.has({"void scanTile<int, 4>()", "_Z1a"}));
  EXPECT_TRUE(some.has({"f()", "_Z1fv"}));
  EXPECT_FALSE(some.has({"void scanTile<float>()", "_Z1b"}));
  std::vector<int> chosen;
  for (int number = 0; number < 11; ++number)
    if (some.hasLaunch(number)) chosen.push_back(number);
  EXPECT_THAT(chosen, ElementsAre(1, 4, 5, 9, 10));
  for (const char* bad : {"-", "-3", "5-4", "1-2-3", "x", "2x"})
    EXPECT_THROW(Selection({}, {bad}), Error) << bad;
}

}  // namespace
}  // namespace ocelot::instrumentation
