#pragma once

#include <functional>
#include <string>

#include "commands/bisect/retry_policy.hpp"
#include "trial/repository.hpp"

namespace warpmend {

struct FirstBadCommit {
  std::string commit;
  /// The commits that passed, in the order tried.
  Strings good;
  /// Ancestors that could not be tested, any of which may be the first bad one instead.
  Strings untested;
};

/// Follows merges into their branches. `ask` is also told how many commits are still in question.
Result<FirstBadCommit> find_first_bad_commit(
    const Repository& repository, const std::string& good, const std::string& bad,
    const std::function<Reply(const std::string&, std::size_t)>& ask);

}  // namespace warpmend
