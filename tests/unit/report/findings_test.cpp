#include <gtest/gtest.h>

#include "report/annotations.hpp"
#include "report/findings_screen.hpp"
#include "report/markdown.hpp"
#include "report/redaction.hpp"

namespace warpmend {
namespace {

std::string without_secrets(const std::string& text) {
  return redacted({{.evidence = {{text}}}}, {"zuse"}).at(0).evidence.at(0).text;
}

TEST(Redaction, RemovesHomesNamesAndSecrets) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"/home/ada/src/a.cu(3): error", "~/src/a.cu(3): error"},
      {"-I/global/homes/a/ada/include -I/scratch/ada/x", "-I~/include -I/scratch/<name>/x"},
      {R"(C:\Users\Ada Lovelace\src\a.cu)", R"(~\src\a.cu)"},
      {"/Users/ada/a.cu /root/b.cu", "~/a.cu ~/b.cu"},
      {"ada@node17:~$ make on node17", "<user>@<host>:~$ make on <name>"},
      {"gpu-07:412:412 [0] NCCL WARN via 10.1.2.3", "<host> NCCL WARN via <address>"},
      {"Mar  3 08:21:00 atlas kernel: NVRM", "Mar  3 08:21:00 <host> kernel: NVRM"},
      {"git clone https://ada:pw@example.org/a", "git clone https://<credentials>@example.org/a"},
      {"HF_TOKEN=abcd1234 make", "HF_TOKEN=<token> make"},
      {"using ghp_" + std::string(36, 'a'), "using <token>"},
      {"Authorization: Bearer abcdefghijklmnop", "Authorization: Bearer <token>"},
      {"built by zuse", "built by <name>"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(without_secrets(text), expected);
}

TEST(Redaction, KeepsTheFindingWhateverLooksLikeAName) {
  EXPECT_EQ(without_secrets(std::string(900'000, 'a') + "@node17, zuse"), "<user>@<host>, <name>");
}

TEST(Redaction, KeepsWhatADiagnosisNeeds) {
  for (const auto* text : {"/usr/local/cuda-12.1/bin/nvcc", "warpmend toolchain install cuda@12.4+gcc@13",
                           "wait@GLIBCXX_3.4.30", "foo@libcudart.so.12", "libcurand-10.3.2.106"}) {
    EXPECT_EQ(without_secrets(text), text);
  }
}

TEST(Markdown, LogTextStaysText) {
  EXPECT_EQ(markdown_text("<b>*x*</b> [a](b) @ada"), R"(\<b\>\*x\*\</b\> \[a\](b) @&#8203;ada)");
  EXPECT_EQ(markdown_block("```\n\x1b"), "````\n```\n\\x1b\n````\n");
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
