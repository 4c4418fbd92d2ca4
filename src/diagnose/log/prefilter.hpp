#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "diagnose/rules/rule_book.hpp"

struct hs_database;
struct hs_scratch;

namespace warpmend {

/// A place where a pattern may match.
struct Candidate {
  /// The offset of a byte that the match would hold.
  std::uint32_t at = 0;
  std::uint32_t trigger = 0;
};

/// Finds, at the speed of a search for literals, the few places in a text that are worth RE2's time.
class Prefilter {
 public:
  /// Working memory for one thread.
  using Scratch = std::shared_ptr<hs_scratch>;

  static Result<Prefilter> create(const RuleBook& book);

  Scratch make_scratch() const;
  /// In order of place, leaving out the triggers whose entry in `wanted` is 0.
  void find(std::string_view text, const std::vector<char>& wanted, const Scratch& scratch,
            std::vector<Candidate>& found) const;

 private:
  void find_added(std::string_view text, const std::vector<char>& wanted,
                  std::vector<Candidate>& found) const;

  std::shared_ptr<hs_database> database_;
  /// The patterns of added rules as one, since they have no place in the database.
  std::optional<Pattern> added_;
  std::size_t first_added_ = 0;
};

}  // namespace warpmend
