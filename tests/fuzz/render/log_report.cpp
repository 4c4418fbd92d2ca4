#include "render/annotations.hpp"
#include "render/markdown.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(log_report) {
  const std::string text(input);
  const std::vector<Finding> findings{{.summary = text, .evidence = {{text}}, .remedies = {{text, text}}}};
  require(lines_of(findings_as_annotations(findings, "/work")).size() == 1);
  const auto page = Markdown().findings(findings).published();
  for (const auto line : lines_of(page)) require(printable(line) == line);
}

}  // namespace warpmend
