#include "compiler/nvcc_words.hpp"

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {

Strings split_nvcc_variable(std::string_view text) {
  static const Pattern word(R"((?:"[^"]*"?|[^\s"])+)");
  return mapped(word.find_all(text), [](const Match& match) { return std::string(match[0]); });
}

Strings split_nvcc_options_file(std::string_view text) {
  static const Pattern word(R"((?s)(?:"(?:\\.|[^"\\])*"?|\\.?|[^\s"\\])+)");
  static const Pattern quoting(R"((?s)\\(.)|")");
  return mapped(word.find_all(text), [](const Match& match) {
    const auto unescaped = quoting.replace(match[0], [](const Match& each) { return std::string(each[1]); });
    return quoting.replace(unescaped,
                           [](const Match& each) { return std::string(each[0] == "\"" ? "" : each[0]); });
  });
}

}  // namespace warpmend
