#pragma once

#include <vector>

#include "commands/bisect/narrowing.hpp"
#include "util/text.hpp"

namespace warpmend {

/// One option in which two sets of flags differ. Either side may lack it.
struct FlagChange {
  Strings good;
  Strings bad;
};

/// The way from one set of flags to another, in steps that can be taken one by one. Options that set the same
/// thing, as -O0 and -O3 do, are one step.
class FlagChanges {
 public:
  FlagChanges(Strings good, Strings bad);

  std::size_t size() const { return changed_.size(); }
  const FlagChange& operator[](std::size_t number) const { return options_[changed_[number]]; }
  /// The good flags, after only these changes.
  Strings flags_with(const Subset& changes) const;

 private:
  Strings good_;
  Strings bad_;
  /// Also those that both sides have, in the bad side's order.
  std::vector<FlagChange> options_;
  Subset changed_;
};

}  // namespace warpmend
