#include <gtest/gtest.h>

#include "render/annotations.hpp"
#include "render/findings_screen.hpp"
#include "render/markdown.hpp"
#include "render/markup.hpp"

namespace warpmend {
namespace {

TEST(Markdown, LogTextStaysText) {
  EXPECT_EQ(Markdown::escaped_text("<b>*x*</b> [a](b) @ada"), R"(\<b\>\*x\*\</b\> \[a\](b) @&#8203;ada)");
  EXPECT_EQ(Markdown::fenced("```\n\x1b"), "````\n```\n\\x1b\n````\n");
}

TEST(SharedDocuments, AreRedactedAsAWholeAndBeforeEscaping) {
  const std::string named = R"({"password":"a<b>_c&d1"})";
  const std::string bare = "sent a<b>_c&d1";
  EXPECT_EQ(Markdown().text(bare).markup(" ").code(named).published(),
            R"(sent \<token\> `{"password":"<token>"}`)");
  EXPECT_EQ(Markup::element("p", {{"title", bare}}, Markup::text(named)).published(),
            R"(<p title="sent &lt;token&gt;">{&quot;password&quot;:&quot;&lt;token&gt;&quot;}</p>)");
  EXPECT_EQ(findings_as_annotations({{.summary = bare, .evidence = {{named}}}}, "/work"),
            "::error title=warpmend%3A not-gpu-related::sent <token>%0A| {\"password\":\"<token>\"}\n");
}

TEST(Annotations, AttachToAFileOfTheWorkspaceOnly) {
  const auto annotation = [](const std::string& evidence) {
    return findings_as_annotations({{.summary = "100%\n::error::x", .evidence = {{evidence}}}}, "/work");
  };
  EXPECT_EQ(annotation("/work/src/a.cu(3): error"),
            "::error file=src/a.cu,line=3,title=warpmend%3A not-gpu-related::100%25\\x0a::error::x%0A| "
            "/work/src/a.cu(3): error\n");
  EXPECT_TRUE(annotation("/usr/include/a.h:3:1: error").starts_with("::error title="));
}

TEST(FindingsScreen, ShowsEvidenceThenAdvice) {
  Screen screen({});
  add_findings(screen, {{.cause = Cause::no_device,
                         .rule = "r",
                         .summary = "No GPU.",
                         .evidence = {{"none\x1b[2J", 4}},
                         .remedies = {{"Look.", "nvidia-smi"}}}});
  EXPECT_EQ(screen.text(),
            "Cause   No GPU.\n        4 | none\\x1b[2J\nTry     Look.\n          nvidia-smi\n"
            "        no-device, high confidence, rule r\n");
}

}  // namespace
}  // namespace warpmend
