#include "compiler/compiler_line.hpp"

#include <array>
#include <optional>

#include "compiler/driver.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// Reads the option at `words[at]` and moves `at` to its last word.
CompilerOption read_option(const Strings& words, std::size_t& at, unsigned dialect) {
  const auto& word = words[at];
  if (word.size() < 2 || word[0] != '-') return {"", word, {word}};
  const auto equals = word.find('=');
  if (const auto* known = find_option(std::string_view(word).substr(0, equals), dialect)) {
    const std::string name(known->name);
    if (equals == std::string::npos) {
      if ((known->traits & trait::value) == 0 || at + 1 == words.size())
        return {name, "", {word}, known->traits};
      ++at;
      return {name, words[at], {word, words[at]}, known->traits};
    }
    if ((known->traits & (trait::value | trait::joined_value)) != 0)
      return {name, word.substr(equals + 1), {word}, known->traits};
  }
  const bool is_joined = dialect == trait::nvcc ? contains("ILlDU", word.substr(1, 1)) ||
                                                      (word[1] == 't' && parse_int(word.substr(2)))
                                                : contains("ILlDUox", word.substr(1, 1));
  if (is_joined)
    return {word.substr(0, 2), word.substr(2), {word}, find_option(word.substr(0, 2), dialect)->traits};
  return {word, "", {word}};
}

}  // namespace

CompilerLine::CompilerLine(const Strings& words, CompilerKind kind) : kind_(kind) { add(words); }

const CompilerDriver& CompilerLine::driver() const { return CompilerDriver::of(kind_); }

CompilerLine CompilerLine::with_words(const Strings& words) const { return {words, kind_}; }

void CompilerLine::add(const Strings& words) {
  for (std::size_t at = 0; at < words.size(); ++at)
    options_.push_back(std::make_shared<const CompilerOption>(read_option(words, at, driver().dialect())));
}

std::vector<CompilerOption> CompilerLine::options() const {
  return mapped(options_, [](const auto& option) { return *option; });
}

void CompilerLine::share_options(OptionPool& pool) {
  for (auto& option : options_) option = pool.try_emplace(option->words, option).first->second;
}

Strings CompilerLine::words() const {
  Strings all;
  for (const auto& option : options_) append(all, option->words);
  return all;
}

bool CompilerLine::has_any(Names names) const {
  return std::ranges::any_of(options_, [&](const auto& option) { return has(names, option->name); });
}

Strings CompilerLine::values(std::string_view name) const {
  Strings found;
  for (const auto& option : options_) {
    if (option->name == name) found.push_back(option->value);
  }
  return found;
}

std::string CompilerLine::last(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? "" : all.back();
}

bool is_source_file_name(std::string_view name) {
  constexpr auto endings = std::to_array<std::string_view>(
      {".cu", ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".ptx", ".f90", ".F90", ".cuf"});
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

Strings CompilerLine::sources() const {
  const bool every_input_counts = has_any({"-x"}) && !links();
  Strings found;
  for (const auto& option : options_) {
    if (option->name.empty() && (every_input_counts || is_source_file_name(option->value)))
      found.push_back(option->value);
  }
  return found;
}

bool CompilerLine::links() const {
  return std::ranges::none_of(options_,
                              [](const auto& option) { return (option->traits & trait::stops_early) != 0; });
}

void CompilerLine::remove(Names names) {
  std::erase_if(options_, [&](const auto& option) { return has(names, option->name); });
}

void CompilerLine::remove_with(unsigned traits) {
  std::erase_if(options_, [&](const auto& option) { return (option->traits & traits) != 0; });
}

void CompilerLine::keep_source(std::string_view kept) {
  std::erase_if(options_, [&](const auto& option) { return option->name.empty() && option->value != kept; });
}

Strings split_arguments(std::string_view text) {
  Strings words;
  std::optional<std::string> word;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
      continue;
    }
    if (!word) word.emplace();
    if (c == '\\' && quote != '\'' && at + 1 < text.size()) {
      *word += text[++at];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      *word += c;
    }
  }
  if (word) words.push_back(*word);
  return words;
}

}  // namespace warpmend
