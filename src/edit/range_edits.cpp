#include "edit/range_edits.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace warpmend {

bool RangeEdits::add(std::span<const RangeEdit> edits) {
  for (const auto& edit : edits) {
    const auto overlaps = [&](const RangeEdit& old) { return edit.begin < old.end && old.begin < edit.end; };
    if (std::ranges::any_of(edits_, overlaps)) return false;
  }
  edits_.insert(edits_.end(), edits.begin(), edits.end());
  return true;
}

bool RangeEdits::replaces(std::size_t offset) const {
  return std::ranges::any_of(
      edits_, [&](const RangeEdit& edit) { return edit.begin <= offset && offset < edit.end; });
}

std::string RangeEdits::applied() const {
  auto sorted = edits_;
  std::ranges::stable_sort(sorted, {}, [](const RangeEdit& edit) { return std::pair(edit.begin, edit.end); });
  const bool has_returns = text_.substr(0, next_line(0)).ends_with("\r\n");
  std::string result;
  std::size_t done = 0;
  for (const auto& [begin, end, text] : sorted) {
    if (begin > done) result += text_.substr(done, begin - done);
    result += has_returns ? replace_all(replace_all(text, "\r\n", "\n"), "\n", "\r\n") : text;
    done = std::max(done, end);
  }
  return result.append(text_.substr(done));
}

std::size_t RangeEdits::line_start(std::size_t offset) const {
  return text_.substr(0, offset).rfind('\n') + 1;
}

std::size_t RangeEdits::next_line(std::size_t offset) const {
  const auto newline = text_.find('\n', offset);
  return newline == std::string_view::npos ? text_.size() : newline + 1;
}

bool RangeEdits::starts_line(std::size_t offset) const {
  return trim(text_.substr(line_start(offset), offset - line_start(offset))).empty();
}

RangeEdit RangeEdits::removal(std::size_t begin, std::size_t end) const {
  if (!starts_line(begin) || !trim(text_.substr(end, next_line(end) - end)).empty())
    return {begin, std::min(text_.find_first_not_of(" \t", end), text_.size())};
  RangeEdit lines{line_start(begin), next_line(end)};
  const auto is_blank_line = [&](std::size_t start) {
    return trim(text_.substr(start, next_line(start) - start)).empty();
  };
  // Of the empty lines on both sides, one stays.
  if (lines.begin > 0 && is_blank_line(line_start(lines.begin - 1)) && is_blank_line(lines.end))
    lines.end = next_line(lines.end);
  return lines;
}

}  // namespace warpmend
