#include "numerics/text_comparison.hpp"

#include <algorithm>
#include <cfloat>

#include "numerics/number_text.hpp"
#include "numerics/table_heads.hpp"
#include "numerics/titles.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// One file's place in the walk.
class Cursor {
 public:
  explicit Cursor(TextReader& reader) : reader_(reader), token_(reader.next()) {}

  const TextReader& reader() const { return reader_; }
  std::string_view side() const { return reader_.side(); }
  bool at_end() const { return token_ == nullptr; }
  bool at_comment() const { return !at_end() && is_comment_line(reader_.line_text()); }
  std::uint64_t line() const { return line_; }
  void enter_line() { line_ = reader_.line(); }
  /// Null at the end of the line that was entered.
  const ValueToken* token() const { return reader_.line() == line_ ? token_ : nullptr; }
  void advance() { token_ = reader_.next(); }
  /// Returns how many tokens that were.
  std::size_t skip_rest_of_line() {
    std::size_t count = 0;
    for (; token(); advance()) ++count;
    return count;
  }

 private:
  TextReader& reader_;
  const ValueToken* token_;
  std::uint64_t line_ = 0;
};

/// Among words, the 05 of 1.234,05 is a fraction, and must not pass for 5.
bool is_grouped_fraction(const ValueToken& token, const TextReader& reader) {
  static const Pattern grouped(R"(\d\.\d{3},0\d)");
  const auto line = reader.line_text();
  const auto at = static_cast<std::size_t>(token.text.data() - line.data());
  return token.text.starts_with('0') && at >= 6 && grouped.matches_whole(line.substr(at - 6, 8)) &&
         !std::ranges::all_of(reader.line_tokens(), &ValueToken::is_number);
}

class TextWalk {
 public:
  TextWalk(TextReader& reference, TextReader& candidate, const CompareOptions& options, Tally& tally,
           DecimalAmbiguity& ambiguity)
      : names_(align_heads(reference, candidate, options, part_)),
        first_row_(reference.head().empty() ? 0 : reference.head().back().number + 1),
        ours_(reference),
        theirs_(candidate),
        unpaired_(options, part_),
        tally_(tally),
        ambiguity_(ambiguity) {}

  ComparedPart run() {
    while (!ours_.at_end() && !theirs_.at_end()) {
      ours_.enter_line();
      theirs_.enter_line();
      if (const bool is_comment = ours_.at_comment(); is_comment != theirs_.at_comment()) {
        take_out_comment(is_comment ? ours_ : theirs_);
      } else {
        compare_line();
      }
    }
    count_further_lines(ours_);
    count_further_lines(theirs_);
    for (const auto* cursor : {&ours_, &theirs_}) append(part_.set_aside, cursor->reader().lines_set_aside());
    part_.numbers = tally_.finish([&](const ValuePlace& place) { return where(place.line, place.column); });
    return std::move(part_);
  }

 private:
  std::string where(std::uint64_t line, std::uint32_t column) const {
    const bool is_named = line >= first_row_ && column < names_.size() && !names_[column].empty();
    return format("line {}, column {}", line,
                  is_named ? shortened(names_[column], 40) : format("{}", column + 1));
  }

  void add_text_mismatch(const ValueToken* ours, const ValueToken* theirs) {
    const auto shown = [](const ValueToken* token) -> std::string {
      if (!token) return "nothing";
      if (token->text.empty()) return "a row of empty fields";
      return format("\"{}\"{}", shortened(token->text, 60),
                    token->empty_before == 0 ? "" : " after " + counted(token->empty_before, "empty field"));
    };
    part_.text.add(part_.text.wants_example()
                       ? format("{}: {} against {}", where(ours_.line(), (ours ? ours : theirs)->column),
                                shown(ours), shown(theirs))
                       : "");
  }

  void take_out_comment(Cursor& cursor) {
    const auto& reader = cursor.reader();
    const auto text = reader.line_text();
    // A line of megabytes comes in pieces, and only the first is at hand.
    unpaired_.add(cursor.side(), cursor.line(), text, text.size() < mebibyte && is_title(text));
    cursor.skip_rest_of_line();
  }

  /// Looks for what the tokens of two lines do not show. Equal lines agree however they are read.
  void check_reading() {
    const auto& ours = ours_.reader();
    const auto& theirs = theirs_.reader();
    const bool are_equal = ours.line_text() == theirs.line_text();
    if (are_equal && ours.layout().reads_like(theirs.layout())) return;
    if (!ambiguity_.in_both) {
      const auto in_ours = ours.ambiguity();
      const auto in_theirs = theirs.ambiguity();
      if (ambiguity_.first.empty()) ambiguity_.first = in_theirs.empty() ? in_ours : in_theirs;
      ambiguity_.in_both = !in_ours.empty() && !in_theirs.empty();
    }
    // In binary data, a byte that looks like a blank or a comma is a value.
    if (!are_equal && ours.line_text().find('\0') != std::string_view::npos)
      part_.text.add(format("line {}: it holds binary data, and its bytes differ", ours_.line()));
  }

  void compare_numbers(const ValueToken& ours, const ValueToken& theirs) {
    auto candidate = theirs.number;
    if (ours.number.value == candidate.value && ours.number.residue == candidate.residue &&
        ours.text != theirs.text) {
      if (std::max(ours.text.size(), theirs.text.size()) > DBL_DIG || candidate.value == 0)
        candidate.residue += gap_beyond_double(ours.text, theirs.text, candidate.value);
      if (is_grouped_fraction(ours, ours_.reader()) != is_grouped_fraction(theirs, theirs_.reader()))
        add_text_mismatch(&ours, &theirs);
    }
    tally_.add(ours.number, candidate, ours_.line(), ours.column);
  }

  /// The other file has nothing in that cell.
  void take_out_token(Cursor& cursor) {
    const bool is_ours = &cursor == &ours_;
    add_text_mismatch(is_ours ? cursor.token() : nullptr, is_ours ? nullptr : cursor.token());
    cursor.advance();
  }

  void compare_line() {
    const bool by_cell = ours_.reader().in_cells() && theirs_.reader().in_cells();
    if (!ours_.reader().is_plain() || !theirs_.reader().is_plain()) check_reading();
    while (true) {
      const auto* ours = ours_.token();
      const auto* theirs = theirs_.token();
      if (!ours || !theirs) break;
      if (by_cell && ours->column != theirs->column) {
        take_out_token(ours->column < theirs->column ? ours_ : theirs_);
        continue;
      }
      if (!by_cell && ours->empty_before != theirs->empty_before) {
        add_text_mismatch(ours, theirs);
      } else if (ours->is_number && theirs->is_number) {
        compare_numbers(*ours, *theirs);
      } else {
        if (!ours->text.empty()) ++part_.other_items;
        if (ours->text != theirs->text) add_text_mismatch(ours, theirs);
      }
      ours_.advance();
      theirs_.advance();
    }
    if (ours_.token()) count_further_tokens(ours_);
    if (theirs_.token()) count_further_tokens(theirs_);
  }

  void count_further_tokens(Cursor& longer) {
    const auto first = shortened(longer.token()->text, 60);
    const auto count = longer.skip_rest_of_line();
    part_.shape.add(format("line {} of the {} has {}, from \"{}\"", longer.line(), longer.side(),
                           counted(count, "more item"), first));
  }

  void count_further_lines(Cursor& longer) {
    std::size_t count = 0;
    std::string first;
    while (!longer.at_end()) {
      longer.enter_line();
      if (longer.at_comment()) {
        take_out_comment(longer);
      } else if (count++ == 0) {
        first = format("{}: \"{}\"", longer.line(), shortened(trim(longer.reader().line_text()), 60));
      }
      longer.skip_rest_of_line();
    }
    if (count > 0)
      part_.shape.add(
          format("the {} has {}, from line {}", longer.side(), counted(count, "more line"), first));
  }

  ComparedPart part_;
  Strings names_;
  std::uint64_t first_row_;
  Cursor ours_;
  Cursor theirs_;
  UnpairedLines unpaired_;
  Tally& tally_;
  DecimalAmbiguity& ambiguity_;
};

}  // namespace

ComparedPart compare_texts(TextReader& reference, TextReader& candidate, const CompareOptions& options,
                           Tally& tally, DecimalAmbiguity& ambiguity) {
  return TextWalk(reference, candidate, options, tally, ambiguity).run();
}

}  // namespace warpmend
