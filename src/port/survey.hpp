#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "util/path.hpp"

namespace warpmend {

/// One of the project's files, with what the preprocessor made of it in all the compiles that read it.
struct SurveyedFile {
  std::string text;
  std::set<std::size_t> shown_lines;
  std::set<std::size_t> shown_on_device;
  /// Each name that it spells, and whether a header from outside the project, or any macro, has that name.
  std::map<std::string, bool, std::less<>> is_declared;
  /// The macros whose value is a number: the greatest of each.
  std::map<std::string, int, std::less<>> macros;
};

struct CompilerError {
  Path file;
  std::size_t line = 0;
  /// As GCC counts; 0 if it is not given.
  std::size_t column = 0;
  /// With the lines that follow it, up to the next.
  std::string text;
};

/// What a build compiles, and what its compilers said.
class Survey {
 public:
  /// Gives a file's text if it is the project's own.
  using Reader = std::function<std::optional<std::string>(const Path&)>;

  /// A compile's output under -E -dD -dI.
  struct Unit {
    std::string_view preprocessed;
    Path folder;
    bool is_for_device = false;
  };

  /// Only the `macros` are kept.
  Survey(Reader read, std::set<std::string, std::less<>> macros)
      : read_(std::move(read)), macros_(std::move(macros)) {}

  /// True if one of the project's files in it tells the host's side from the device's.
  bool add_unit(const Unit& unit);
  /// The output of a compiler that ran in `folder`.
  void add_messages(std::string_view messages, const Path& folder);
  /// The files in it stand in for headers that are not found.
  void set_stub_folder(Path folder) { stub_folder_ = std::move(folder); }

  const std::map<Path, SurveyedFile>& files() const { return files_; }
  const std::vector<CompilerError>& errors() const { return errors_; }
  const std::string& messages() const { return messages_; }
  bool is_missing(std::string_view header) const { return missing_headers_.contains(header); }
  /// Whether a compiler said that the name is not declared.
  bool is_undefined(std::string_view name) const { return undefined_.contains(name); }

 private:
  /// Null for a file that is not the project's.
  SurveyedFile* file_at(const Path& path);

  Reader read_;
  std::set<std::string, std::less<>> macros_;
  Path stub_folder_;
  std::map<Path, SurveyedFile> files_;
  std::map<std::string, SurveyedFile*> by_spelling_;
  std::set<std::string, std::less<>> missing_headers_;
  std::set<std::string, std::less<>> undefined_;
  std::vector<CompilerError> errors_;
  std::string messages_;
};

}  // namespace warpmend
