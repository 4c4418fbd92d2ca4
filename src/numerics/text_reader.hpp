#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "numerics/line_reader.hpp"
#include "numerics/text_layout.hpp"
#include "numerics/tokens.hpp"

namespace warpmend {

/// Values that can be read with either decimal mark.
struct DecimalAmbiguity {
  /// `a.txt, line 3 has "1,5"`; empty if there is none.
  std::string first;
  /// Some line has one in both files.
  bool in_both = false;
};

/// The words and numbers of a text file, one at a time. Throws Malformed, with the file's name.
class TextReader {
 public:
  /// `side` is "reference" or "candidate". It and `options` must outlive the reader.
  TextReader(std::string name, std::string_view side, ByteSource source, const CompareOptions& options);

  const std::string& name() const { return name_; }
  std::string_view side() const { return side_; }
  const TextLayout& layout() const { return layout_; }
  /// The lines above the values.
  std::span<const SampledLine> head() const { return std::span(sample_).first(layout_.head); }
  std::string_view first_row() const {
    return layout_.head < sample_.size() ? sample_[layout_.head].text : std::string_view();
  }
  /// The lines that it has not passed on so far.
  const std::vector<SetAside>& lines_set_aside() const { return set_aside_; }

  // Before the first token:
  /// Reads what is ambiguous with decimal commas. This may change the layout.
  void try_decimal_comma();
  void skip_line(const SampledLine& line) { skipped_.insert(line.number); }
  /// In the lines below `header`, moves column i to `places[i]`, or leaves it out if that is `no_column`.
  /// Further columns follow from `width` on.
  void use_header(const SampledLine& header, std::vector<std::uint32_t> places, std::uint32_t width);

  /// Valid until the next call; null at the end. A row of empty fields gives one word without text.
  const ValueToken* next() { return at_ < tokens_.size() || next_line() ? &tokens_[at_++] : nullptr; }
  /// Goes on to the next line that has a token; false at the end.
  bool next_line();
  // Of the current line:
  std::uint64_t line() const { return line_.number; }
  std::string_view line_text() const { return line_.text; }
  const ValueTokens& line_tokens() const { return tokens_; }
  /// Whether the tokens' columns are cells.
  bool in_cells() const { return is_row_ && layout_.keeps_columns(); }
  /// Whether it holds only numbers that can be read in one way.
  bool is_plain() const { return is_plain_; }
  /// `a.txt, line 3 has "1,5"` if a value of it depends on the decimal mark that is tried; otherwise empty.
  std::string ambiguity() const;

 private:
  std::optional<TextLine> next_wanted_line();
  void split_row();
  void arrange_columns();
  std::string_view decimal_comma_across_cells() const;

  std::string name_;
  std::string_view side_;
  LineReader lines_;
  const std::vector<Pattern>& ignore_;
  DecimalChoice decimal_;
  std::uint64_t ignored_line_ = 0;
  std::vector<SetAside> set_aside_;
  std::vector<SampledLine> sample_;
  /// The one that the file names in a line "sep=;", or else all that are known.
  std::string separators_ = ";\t|, ";
  std::size_t replayed_ = 0;
  TextLayout layout_;
  std::set<std::uint64_t> skipped_;
  std::uint64_t header_line_ = UINT64_MAX;
  std::vector<std::uint32_t> places_;
  std::uint32_t arranged_width_ = 0;
  TextLine line_;
  bool is_row_ = false;
  bool is_plain_ = false;
  ValueTokens tokens_;
  std::size_t at_ = 0;
};

}  // namespace warpmend
