#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "util/text.hpp"

namespace warpmend {

struct ShellWord {
  /// Its place in the line.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// With the quoting removed. Expansions stay as written.
  std::string value;
  /// It has no expansion, so `value` is what the program gets.
  bool literal = true;
};

/// One simple command of a line.
struct ShellStep {
  /// NAME=value words before the program, and wrappers such as `env` and `time`.
  std::vector<ShellWord> prefix;
  /// The program and its arguments, without redirections.
  std::vector<ShellWord> words;
  /// Where it runs, relative to where the line starts, as far as `cd` steps tell.
  Path folder;

  /// The program's file name; empty for a step of assignments alone.
  std::string program() const;
  Strings arguments() const;
  /// The value of an option written as "-B dir", "-Bdir" or "--build=dir".
  std::optional<std::string> value_of(std::string_view option) const;
};

/// A shell command line, understood just well enough to change single words and leave the rest as it was
/// typed.
class ShellLine {
 public:
  explicit ShellLine(std::string text = "");

  const std::string& text() const { return text_; }
  const std::vector<ShellStep>& steps() const { return steps_; }
  /// Only simple commands joined by &&, || and ;, as every shell reads alike.
  bool is_plain() const { return plain_; }

  /// Puts a command in front, so that the rest runs only if it succeeds.
  void add_first_step(const Strings& words);
  /// Adds arguments to a step, before a `--` if it has one.
  void add_arguments(std::size_t step, const Strings& arguments);
  /// Puts shell text, which may be empty, in a word's place.
  void replace(const ShellWord& word, std::string_view shell_text);
  /// Passes the value of every literal word through `change`. True when one changed.
  bool rewrite_words(const std::function<std::string(const std::string&)>& change);

 private:
  std::string text_;
  std::vector<ShellStep> steps_;
  bool plain_ = true;
};

/// Like shell_quote, but leaves the NAME= of NAME=value bare, as assignments need and as people write
/// options.
std::string quote_setting(std::string_view word);

}  // namespace warpmend
