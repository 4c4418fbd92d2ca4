#pragma once

#include <string>

#include "trial/workspace.hpp"

namespace warpmend {

/// The user's git repository, which is only ever read.
class Repository {
 public:
  Repository(Path top, Environment environment);
  /// The one that `folder` lies in.
  static Result<Repository> around(const Path& folder, const Environment& environment);

  const Path& top() const { return top_; }
  /// What git prints. The error has git's own words.
  Result<std::string> ask(const Strings& arguments) const { return git(nullptr, arguments); }
  /// The full name of a commit.
  Result<std::string> resolve(const std::string& revision) const;
  /// "1a2b3c4 Unroll the loop"
  std::string title(const std::string& commit) const;
  /// What the commit changed, as a patch.
  Result<std::string> changes_of(const std::string& commit) const;
  /// Checks the commit out in the workspace. Untracked files stay.
  Result<> check_out(const std::string& commit, const Workspace& workspace) const;

 private:
  /// Where `workspace` is null, on the real repository.
  Result<std::string> git(const Workspace* workspace, const Strings& arguments) const;

  Path top_;
  Environment environment_;
};

}  // namespace warpmend
