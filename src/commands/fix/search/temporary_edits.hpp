#pragma once

#include "edit/patch.hpp"
#include "trial/workspace.hpp"

namespace warpmend {

/// Gives files in a workspace their edited content, for as long as this lives.
class TemporaryEdits {
 public:
  TemporaryEdits(const Workspace& workspace, const EditedFiles& edits);
  TemporaryEdits(const TemporaryEdits&) = delete;
  TemporaryEdits& operator=(const TemporaryEdits&) = delete;
  ~TemporaryEdits();

  bool were_made() const { return were_made_; }

 private:
  /// Nothing stands for a file that is not there.
  using Contents = std::map<Path, std::optional<std::string>>;

  bool write(const Contents& contents) const;

  const Workspace& workspace_;
  Contents old_;
  bool were_made_ = false;
};

}  // namespace warpmend
