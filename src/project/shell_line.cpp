#include "project/shell_line.hpp"

#include <algorithm>
#include <array>

#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

constexpr std::string_view word_enders = " \t\n;&|<>()";

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool is_assignment(std::string_view word) {
  static const Pattern assignment(R"(^[A-Za-z_]\w*=)");
  return assignment.found_in(word);
}

/// The end of the `...`, $(...), ${...} or lone $ that starts at `at`.
std::size_t end_of_expansion(std::string_view text, std::size_t at) {
  if (text[at] == '`') return std::min(text.find('`', at + 1), text.size() - 1) + 1;
  if (at + 1 == text.size() || !is_one_of(text[at + 1], "({")) return at + 1;
  int depth = 0;
  for (++at; at < text.size(); ++at) {
    if (is_one_of(text[at], "'\"")) at = std::min(text.find(text[at], at + 1), text.size() - 1);
    if (is_one_of(text[at], "({")) ++depth;
    if (is_one_of(text[at], ")}") && --depth == 0) return at + 1;
  }
  return text.size();
}

/// What `shell_quote` made into "$(printf %b '...')", if `text` starts with that, and how long it is.
std::optional<std::pair<std::string, std::size_t>> printed_text(std::string_view text) {
  static const Pattern form(R"re(^"\$\(printf %b '((?:[^']|'\\'')*)'\)")re");
  static const Pattern escape(R"(\\(?:0([0-3][0-7][0-7])|([\\trn])))");
  const auto match = text.starts_with("\"$(") ? form.find(text) : std::nullopt;
  if (!match) return std::nullopt;
  auto value = escape.replace(replace_all((*match)[1], R"('\'')", "'"), [](const Match& each) {
    const char byte = each[1].empty() ? std::string_view("\\\t\r\n")[std::string_view("\\trn").find(each[2])]
                                      : static_cast<char>(std::stoi(std::string(each[1]), nullptr, 8));
    return std::string(1, byte);
  });
  if (shell_quote(value) != (*match)[0]) return std::nullopt;
  return std::pair(std::move(value), (*match)[0].size());
}

ShellWord read_word(std::string_view text, std::size_t at) {
  ShellWord word{.begin = at};
  char quote = 0;
  while (at < text.size() && (quote != 0 || !is_one_of(text[at], word_enders))) {
    if (const auto printed = quote == 0 ? printed_text(text.substr(at)) : std::nullopt) {
      word.value += printed->first;
      at += printed->second;
      continue;
    }
    const char c = text[at++];
    if (quote == 0 ? is_one_of(c, "'\"") : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote != '\'' && c == '\\' && at < text.size() &&
               (quote == 0 || is_one_of(text[at], "$`\"\\\n"))) {
      if (text[at++] != '\n') word.value += text[at - 1];
    } else if (quote != '\'' && is_one_of(c, "$`")) {
      const auto end = end_of_expansion(text, at - 1);
      word.value += text.substr(at - 1, end - at + 1);
      word.literal = false;
      at = end;
    } else {
      word.literal = word.literal && (quote != 0 || !is_one_of(c, "*?[~{"));
      word.value += c;
    }
  }
  word.end = at;
  return word;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {
    while (at_ < text_.size()) read_token();
    end_step();
  }

  std::vector<ShellStep> steps;
  bool plain = true;

 private:
  void read_token() {
    const char c = text_[at_];
    if (is_one_of(c, " \t") || text_.substr(at_, 2) == "\\\n") {
      at_ += c == '\\' ? 2 : 1;
    } else if (c == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
      plain = false;
    } else if (is_one_of(c, "<>")) {
      at_ = std::min(text_.find_first_not_of("<>& ", at_), text_.size());
      plain = plain && c == '>';
      at_ = read_word(text_, at_).end;
    } else if (is_one_of(c, word_enders)) {
      const bool doubled = at_ + 1 < text_.size() && text_[at_ + 1] == c && is_one_of(c, "&|");
      plain = plain && (doubled || c == ';');
      at_ += doubled ? 2 : 1;
      end_step();
    } else {
      auto word = read_word(text_, at_);
      at_ = word.end;
      const bool names_a_stream = at_ < text_.size() && is_one_of(text_[at_], "<>") && parse_int(word.value);
      if (!names_a_stream) add_word(std::move(word));
    }
  }

  void add_word(ShellWord word) {
    constexpr auto wrappers =
        std::to_array<std::string_view>({"env", "time", "nice", "exec", "command", "export"});
    constexpr auto keywords = std::to_array<std::string_view>(
        {"if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "{", "}",
         "!", "[[", "source", "pushd", "set"});
    const bool starts = step_.words.empty();
    if ((starts && has(keywords, word.value)) ||
        (!word.literal && contains(word.value, "{") && !contains(word.value, "${")))
      plain = false;
    const bool before_program = is_assignment(text_.substr(word.begin, word.end - word.begin)) ||
                                has(wrappers, word.value) ||
                                has(std::array{"if", "then", "else", "do", "{"}, word.value);
    (starts && before_program ? step_.prefix : step_.words).push_back(std::move(word));
  }

  void end_step() {
    if (step_.words.empty() && step_.prefix.empty()) return;
    step_.folder = folder_;
    if (step_.program() == "cd" && step_.words.size() == 2)
      folder_ = absolute_from(folder_, step_.words[1].value);
    steps.push_back(std::exchange(step_, {}));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  ShellStep step_;
  Path folder_ = ".";
};

}  // namespace

std::string ShellStep::program() const {
  return words.empty() ? "" : Path(words.front().value).filename().string();
}

Strings ShellStep::arguments() const {
  auto values = mapped(words, &ShellWord::value);
  if (!values.empty()) values.erase(values.begin());
  return values;
}

std::optional<std::string> ShellStep::value_of(std::string_view option) const {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto& word = words[i].value;
    if (word == option) return i + 1 < words.size() ? words[i + 1].value : "";
    if (!word.starts_with(option)) continue;
    if (word[option.size()] == '=') return word.substr(option.size() + 1);
    if (option.size() == 2) return word.substr(2);
  }
  return std::nullopt;
}

ShellLine::ShellLine(std::string text) : text_(std::move(text)) {
  Parser parsed(text_);
  steps_ = std::move(parsed.steps);
  plain_ = parsed.plain;
}

void ShellLine::add_first_step(const Strings& words) {
  *this = ShellLine(join(mapped(words, quote_setting), " ") + " && " + text_);
}

void ShellLine::add_arguments(std::size_t step, const Strings& arguments) {
  const auto& words = steps_.at(step).words;
  if (words.empty() || arguments.empty()) return;
  const auto last = std::ranges::find(words.begin() + 1, words.end(), "--", &ShellWord::value) - 1;
  *this = ShellLine(text_.substr(0, last->end) + " " + join(mapped(arguments, quote_setting), " ") +
                    text_.substr(last->end));
}

void ShellLine::replace(const ShellWord& word, std::string_view shell_text) {
  const bool close_the_gap = shell_text.empty() && word.begin > 0 && text_[word.begin - 1] == ' ';
  *this = ShellLine(text_.substr(0, word.begin - (close_the_gap ? 1 : 0)).append(shell_text) +
                    text_.substr(word.end));
}

bool ShellLine::rewrite_words(const std::function<std::string(const std::string&)>& change) {
  std::string rewritten;
  std::size_t done = 0;
  for (const auto& step : steps_) {
    auto words = step.prefix;
    append(words, step.words);
    for (const auto& word : words) {
      const auto value = word.literal ? change(word.value) : word.value;
      if (value == word.value) continue;
      rewritten += text_.substr(done, word.begin - done) + quote_setting(value);
      done = word.end;
    }
  }
  if (done == 0) return false;
  *this = ShellLine(rewritten + text_.substr(done));
  return true;
}

std::string quote_setting(std::string_view word) {
  static const Pattern setting(R"(^[\w:-]+=)");
  const auto match = setting.find(word);
  if (!match) return shell_quote(word);
  const auto value = word.substr((*match)[0].size());
  return std::string((*match)[0]) + (value.empty() ? "" : shell_quote(value));
}

}  // namespace warpmend
