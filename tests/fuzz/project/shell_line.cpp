#include "project/definitions.hpp"
#include "project/project.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(shell_line) {
  Recipe recipe({"sh", "-c", std::string(input)}, "/p", {});
  auto& line = recipe.line();
  for (const auto& step : line.steps()) {
    for (const auto& word : step.words) require(word.begin < word.end && word.end <= line.text().size());
  }
  Definitions(line, is_cmake_configure).append("A", {"b"}, "");
  line.rewrite_words([](const std::string& word) { return word + "'"; });
  recipe.prepend_folder("PATH", "/x");
  require(!recipe.command().empty());
}

}  // namespace warpmend
