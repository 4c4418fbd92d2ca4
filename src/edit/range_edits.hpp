#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpmend {

/// Replaces the bytes from `begin` up to `end`. Its text has "\n" for a new line, whatever the file has.
struct RangeEdit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

/// Edits of one text, all by the places that it has before any of them.
class RangeEdits {
 public:
  /// `text` must outlive this.
  explicit RangeEdits(std::string_view text) : text_(text) {}

  /// Adds all, or none if one overlaps an earlier edit. Insertions at one place keep their order.
  bool add(std::span<const RangeEdit> edits);
  bool add(const RangeEdit& edit) { return add(std::span(&edit, 1)); }
  /// Inserts before whatever else is inserted there.
  void insert_first(std::size_t offset, std::string text) {
    edits_.insert(edits_.begin(), {offset, offset, std::move(text)});
  }
  bool replaces(std::size_t offset) const;
  bool empty() const { return edits_.empty(); }
  std::string applied() const;

  /// Removes a range, and its lines if nothing else stands on them.
  RangeEdit removal(std::size_t begin, std::size_t end) const;
  /// The start of the line that holds `offset`, and of the next.
  std::size_t line_start(std::size_t offset) const;
  std::size_t next_line(std::size_t offset) const;
  /// Whether only white space comes before `offset` on its line.
  bool starts_line(std::size_t offset) const;

 private:
  std::string_view text_;
  std::vector<RangeEdit> edits_;
};

}  // namespace warpmend
