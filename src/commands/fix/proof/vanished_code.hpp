#pragma once

#include <functional>
#include <optional>
#include <string>

#include "commands/fix/search/candidate.hpp"

namespace warpmend {

/// A line of the project's that did not compile, and that the preprocessor now leaves out.
struct VanishedCode {
  /// "k.cu:3"
  std::string place;
  /// Its #if has another branch.
  bool has_alternative = false;
};

/// A compile that failed and the same one after a change, each with the workspace that it runs in.
struct CompilePair {
  const CompileCall& failed;
  const Workspace& failed_in;
  const CompileCall& mended;
  const Workspace& mended_in;
};

/// Preprocesses both. With `only_conditional`, not for a line of the main source that is in no #if. `prepare`
/// gives each command its limits.
std::optional<VanishedCode> find_vanished_code(const CompilePair& pair, const Project& project,
                                               bool only_conditional,
                                               const std::function<Command(Command)>& prepare);

/// Whether `preprocessed`, by its line markers, has any code from that line of a file of that name.
bool has_code_at(std::string_view preprocessed, const Path& file_name, std::size_t line);

}  // namespace warpmend
