#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numerics/text_layout.hpp"

namespace warpmend {

/// Whether it says that something failed, passed or is missing: "Killed", "converged", "NA".
bool tells_outcome(std::string_view text);
/// A title, header, comment or ruler that holds no result: no number but a date or version, and no outcome.
bool is_title(std::string_view line);
/// What may stand between a header and the values: a row of units, or a ruler.
bool is_part_of_header(std::string_view line, char separator);
/// Whether an empty row among the lines above the values belongs to a title, and so is no row of values.
bool is_spacer(std::span<const SampledLine> head, const SampledLine& empty_row, char separator);

using SampledLines = std::vector<const SampledLine*>;

/// Takes the lines that both have, however they are separated, out of both.
void remove_common_lines(SampledLines& ours, SampledLines& theirs);

/// Accounts for each line that only one file has, as set aside or as a difference.
class UnpairedLines {
 public:
  /// `part` must outlive it.
  UnpairedLines(const CompareOptions& options, ComparedPart& part)
      : allows_titles_(options.allows_titles), part_(part) {}

  void add(std::string_view side, std::uint64_t number, std::string_view text, bool is_harmless);

 private:
  bool allows_titles_;
  ComparedPart& part_;
};

}  // namespace warpmend
