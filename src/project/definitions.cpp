#include "project/definitions.hpp"

#include <algorithm>

#include "util/shell_quote.hpp"

namespace warpmend {

const ShellWord* Definitions::find(const std::string& name) const {
  const ShellWord* last = nullptr;
  for (const auto& step : line_.steps()) {
    if (!is_configure_step_(step)) continue;
    for (std::size_t i = 1; i < step.words.size(); ++i) {
      const auto written = (step.words[i - 1].value == "-D" ? "-D" : "") + step.words[i].value;
      if (written.starts_with("-D" + name + "=") || written.starts_with("-D" + name + ":"))
        last = &step.words[i];
    }
  }
  return last;
}

std::optional<std::string> Definitions::get(const std::string& name) const {
  const auto* word = find(name);
  return word ? std::optional(word->value.substr(word->value.find('=') + 1)) : std::nullopt;
}

bool Definitions::set(const std::string& name, const std::string& value) {
  if (const auto* word = find(name)) {
    line_.replace(*word, quote_setting(word->value.substr(0, word->value.find('=') + 1) + value));
    return true;
  }
  const auto step = std::ranges::find_if(line_.steps(), is_configure_step_);
  if (step == line_.steps().end()) return false;
  line_.add_arguments(step - line_.steps().begin(), {"-D" + name + "=" + value});
  return true;
}

bool Definitions::append(const std::string& name, const Strings& flags, const std::string& initial) {
  // A value with an expansion in it must stay as it was written.
  if (const auto* word = find(name); word && !word->literal) {
    line_.replace(*word, line_.text().substr(word->begin, word->end - word->begin) +
                             shell_quote(" " + join(flags, " ")));
    return true;
  }
  return set(name, std::string(trim(get(name).value_or(initial) + " " + join(flags, " "))));
}

}  // namespace warpmend
