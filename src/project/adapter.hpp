#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/change.hpp"
#include "project/project.hpp"
#include "project/switches.hpp"
#include "util/pattern.hpp"

namespace warpmend {

/// One way to make a change. False when it does not apply to this recipe, which is then to be thrown away.
using Route = std::function<bool(Recipe&)>;
/// Best first. Build files can defeat any of them, so only a build tells which one works.
using Routes = std::vector<Route>;

/// Says changes in a build system's own terms. This base class knows what works for any script: the words of
/// the line, the environment and patches. A build system's adapter puts its own ways in front of those.
class Adapter {
 public:
  /// `project` must outlive the result.
  static std::unique_ptr<Adapter> for_project(const Project& project);

  explicit Adapter(const Project& project);
  virtual ~Adapter() = default;

  Routes routes(const Change& change) const;
  const std::vector<Switch>& switches() const { return switches_; }
  /// Whether any build file has a match.
  bool mentions(const Pattern& pattern) const;
  /// The first group of each match in the build files, once.
  Strings find_all(const Pattern& pattern) const;

  /// Adds what a line that relies on a configured folder lacks to build a fresh checkout.
  virtual void add_configure_step(Recipe& /*recipe*/) const {}
  virtual std::string switch_value(const Recipe& recipe, const Switch& which) const;
  /// What to do about the results of earlier builds, before running there a line with `added` in it. May be
  /// empty.
  virtual std::string stale_state_advice(std::string_view added, bool compiled_before) const;

 protected:
  virtual Routes routes_for(const TargetEdit& change) const;
  virtual Routes routes_for(const UseToolkit& change) const;
  virtual Routes routes_for(const UseHostCompiler& change) const;
  virtual Routes routes_for(const AddIncludes& change) const;
  virtual Routes routes_for(const SetStandard& change) const;
  virtual Routes routes_for(const AddCudaFlags& change) const;
  virtual Routes routes_for(const ReplaceFlag& change) const;
  virtual Routes routes_for(const LinkDeviceCode& change) const;
  virtual Routes routes_for(const UseLibrary& change) const;
  virtual Routes routes_for(const SetRunPath& change) const;
  virtual Routes routes_for(const LimitJobs& change) const;
  virtual Routes routes_for(const SetSwitch& change) const;
  virtual Routes routes_for(const AddHostFlags& change) const;
  Routes routes_for(const RenamePackage& change) const;
  static Routes routes_for(const SetVariable& change);
  static Routes routes_for(const EditSources& change);
  static Routes routes_for(const AddPipOption& change);

  const Project& project() const { return project_; }
  Routes adding_cuda_flags(const Strings& flags) const;
  /// On the line's own calls of the CUDA compiler where it has nothing else; otherwise through a variable
  /// such as NVCC_APPEND_FLAGS. False when that cannot carry them.
  bool add_cuda_flags(Recipe& recipe, const Strings& flags) const;
  /// Old releases of nvcc do not read theirs, and none takes a path with a space.
  bool variable_carries(const Recipe& recipe, const Strings& flags) const;
  /// Patches the build files near the failure, or all of them. True when one changed.
  bool patch_near(Recipe& recipe, const TextChange& change) const;
  bool patch_all(Recipe& recipe, const TextChange& change) const;
  /// The user's own settings, then the near files, then all files.
  Routes rewriting_routes(const TextChange& in_settings, const TextChange& in_files) const;
  /// Rewrites the line, and the environment variables that hold flags, architectures or paths.
  bool rewrite_settings(Recipe& recipe, const TextChange& change) const;
  /// Points PATH, CUDA_HOME and its kin, and the line's own paths at the toolkit.
  void select_toolkit(Recipe& recipe, const UseToolkit& change) const;

 private:
  const Project& project_;
  std::vector<Switch> switches_;
  Strings build_texts_;
};

/// Rewrites one NAME=value word, or the flags in any other text.
std::string retarget_setting(const std::string& text, const TargetEdit& change);
/// Makes the library's folders known to every compiler and linker, through the environment.
void expose_library(Recipe& recipe, const LibraryPlace& place);

Route setting_variable(const std::string& name, const std::string& value);
/// `first`, then `second`.
Routes operator+(Routes first, const Routes& second);

}  // namespace warpmend
