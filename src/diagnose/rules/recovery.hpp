#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/rules/claim.hpp"

namespace warpmend {

/// Tells which errors a log leaves behind. A success counts only for what it is about: passing tests may have
/// run an old binary, and one target's build says nothing of another's.
class Recovery {
 public:
  explicit Recovery(const Situation& situation);

  /// The error was a probe's, or the work that it stopped succeeded later.
  bool clears(const Claim& claim) const;
  /// The line is part of work that failed and later succeeded.
  bool was_retried(std::size_t line) const;
  /// An error of no known kind that success follows. Tests provoke such messages, and scripts ignore them.
  bool may_be_harmless(const Claim& claim) const;
  /// The line of the log's last milestone, if that is a success and no failure is left.
  std::optional<std::size_t> final_success() const;

 private:
  /// Lines whose errors were mended.
  struct Span {
    std::size_t first = 0;
    std::size_t last = 0;
    std::string step;
    std::size_t first_failure = 0;
  };

  void find_packages();
  void find_retries();
  bool is_probe(const Claim& claim) const;
  /// The first success after the line, unless a failure comes first.
  const Milestone* success_after(std::size_t line) const;

  bool caller_saw_failure_;
  /// Without the failures inside a package that was built in the end.
  std::vector<Milestone> milestones_;
  /// For each milestone, the first from there on that tells how something ended.
  std::vector<std::size_t> next_result_;
  std::vector<Span> mended_;
  bool has_open_failure_ = false;
};

}  // namespace warpmend
