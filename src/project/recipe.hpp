#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "edit/patch.hpp"
#include "project/shell_line.hpp"

namespace warpmend {

using TextChange = std::function<std::string(const std::string&)>;

/// A way to build the project: edits to its files, environment variables and a command line.
class Recipe {
 public:
  /// The user's command, as the arguments after `--`. The script of `sh -c` becomes the line itself.
  Recipe(const Strings& command, Path folder, Environment environment);

  const Path& folder() const { return folder_; }
  ShellLine& line() { return line_; }
  const ShellLine& line() const { return line_; }
  const EditedFiles& edits() const { return edits_; }

  /// What the build would see, counting assignments in the line itself.
  std::string variable(const std::string& name) const;
  /// The user's environment with the recipe's changes to it.
  Environment environment() const;
  void set_variable(const std::string& name, const std::string& value);
  /// Adds to a space-separated variable, keeping what the user has in it.
  void append_flags(const std::string& name, const Strings& flags);
  /// Puts a folder first in a colon-separated variable.
  void prepend_folder(const std::string& name, const Path& folder);

  /// A file's content, with the edits so far.
  Result<std::string> content(const Path& file) const;
  /// True when `change` altered the content.
  bool edit(const Path& file, const TextChange& change);
  /// False, with nothing changed, unless each file has the content that its edit starts from.
  bool add_edits(const EditedFiles& edits);
  /// All edits, as a unified diff.
  std::string patch() const { return unified_diff(edits_, patch_base(edits_, folder_)); }

  /// One POSIX shell line for all of it.
  std::string command() const;
  /// The same, with the patch read from a file.
  std::string command_with(const Path& patch_file) const;
  /// The same for files that are edited already.
  std::string command_after_edits() const;

 private:
  struct Setting {
    std::string name;
    std::string value;
    /// Where the value from the user's environment goes: ' ' before `value`, ':' after it, 0 nowhere.
    char joins_with = 0;
  };

  void change_variable(Setting setting);
  std::string command_after(const std::string& patching) const;
  std::string assignment(const Setting& setting) const;

  Path folder_;
  Environment environment_;
  /// The shell and its options, when the line needs that one.
  Strings shell_;
  ShellLine line_;
  std::vector<Setting> settings_;
  EditedFiles edits_;
};

}  // namespace warpmend
