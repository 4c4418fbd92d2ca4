#include "util/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "os/process.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"
#include "util/version.hpp"

namespace warpmend {
namespace {

TEST(Text, PrintableDisarmsTerminalCodesAndKeepsRealCharacters) {
  EXPECT_EQ(printable("a\x1b[31mb\n"), R"(a\x1b[31mb\x0a)");
  EXPECT_EQ(printable("größe 错误"), "größe 错误");
  EXPECT_EQ(printable("\xc2\x9b\xff"), R"(\xc2\x9b\xff)");
}

TEST(Text, ListsReadAsEnglish) {
  EXPECT_EQ(list_in_words({"a"}), "a");
  EXPECT_EQ(list_in_words({"a", "b", "c"}), "a, b and c");
  EXPECT_EQ(list_in_words({"a", "b", "c", "d"}, 2), "a, b and 2 more");
  EXPECT_EQ(duration_in_words(200), "3 min 20 s");
}

TEST(Text, ShorteningKeepsCharactersWhole) { EXPECT_EQ(shortened("aäää", 5), "a..."); }

TEST(ShellQuote, ARealShellReadsAnyWordBack) {
  EXPECT_TRUE(rc::check([](std::string word) {
    std::erase(word, '\0');
    const auto line = shell_join({"printf", "%s", word});
    RC_ASSERT(output_of({"/bin/sh", "-c", line}, {}) == word);
    RC_ASSERT(word.ends_with('\n') || printable(line) == line);
  }));
}

TEST(ShellQuote, SubstitutionsStayText) { EXPECT_EQ(shell_quote("it's $(rm x)"), R"('it'\''s $(rm x)')"); }

TEST(ShellQuote, ACharacterSplitByAReturnIsEscaped) {
  EXPECT_EQ(printf_escaped("\xe5\xb0\r\x84"), R"(\0345\0260\r\0204)");
  EXPECT_EQ(printf_escaped("\xe5\xb0\x84\r"), "\xe5\xb0\x84\\r");
}

TEST(Version, ComparesByNumberAndKeepsItsSpelling) {
  EXPECT_LT(*Version::parse("12.9"), *Version::parse("12.10"));
  EXPECT_EQ(*Version::parse("13"), (Version{13, 0}));
  EXPECT_EQ(Version::parse("580.65.06")->text(), "580.65.06");
  EXPECT_TRUE((Version{12, 4, 131}).starts_with({12, 4}));
  for (const auto* bad : {"", "12.", "1..2", "v1", "-1", "99999999999"})
    EXPECT_FALSE(Version::parse(bad)) << bad;
}

TEST(Pattern, ReplacesEveryMatchAndRefusesMistakes) {
  const Pattern number("[0-9]+");
  EXPECT_EQ(number.replace("a1\xff 22", [](const Match& m) { return "<" + std::string(m[0]) + ">"; }),
            "a<1>\xff <22>");
  EXPECT_FALSE(Pattern::compile("(unclosed"));
}

}  // namespace
}  // namespace warpmend
