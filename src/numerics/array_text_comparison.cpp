#include "numerics/array_text_comparison.hpp"

#include <algorithm>
#include <utility>

#include "numerics/array_comparison.hpp"
#include "numerics/titles.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// Gives a text's numbers, and accounts in `part` for all else that it holds.
class NumbersOfText {
 public:
  NumbersOfText(TextReader& text, const CompareOptions& options, ComparedPart& part,
                DecimalAmbiguity& ambiguity)
      : text_(text),
        part_(part),
        unpaired_(options, part),
        ambiguity_(ambiguity),
        labels_{"word", format("beside the numbers of the {}, since an array has no words", text.side())} {
    for (const auto& line : text.head()) {
      if (!is_empty_row(line.text, text.layout().separator) ||
          !is_spacer(text.head(), line, text.layout().separator))
        continue;
      unpaired_.add(text.side(), line.number, line.text, true);
      text.skip_line(line);
    }
  }

  std::size_t read(std::span<Number> numbers) {
    std::size_t count = 0;
    while (count < numbers.size()) {
      const auto* token = text_.next();
      if (!token) break;
      if (text_.line() != line_) enter_line();
      if (!is_values_) continue;
      if (token->empty_before > 0) add_mismatch("an empty field");
      if (token->is_number) {
        numbers[count++] = token->number;
        ++row_length_;
      } else {
        labels_.add(token->text, line_);
      }
    }
    return count;
  }

  /// After the last number.
  void finish(const std::optional<ArrayShape>& shape) {
    end_row();
    if (labels_.count > 0) part_.set_aside.push_back(labels_);
    append(part_.set_aside, text_.lines_set_aside());
    // One column or one line is a list of all values, whatever their shape.
    const bool is_matrix = text_.layout().separator != 0 && rows_ > 1 && longest_row_ > 1;
    if (!shape || shape->size() != 2 || !is_matrix) return;
    const auto length = longest_row_ == shape->back() ? shortest_row_ : longest_row_;
    if (length != shape->back()) {
      part_.shape.add(
          format("the array has the shape {}, but the text has rows of {}", shape_in_words(*shape), length));
    }
  }

 private:
  void add_mismatch(std::string_view what) {
    part_.text.add(format("line {} of the {}: {} against an array of numbers", line_, text_.side(), what));
  }

  void end_row() {
    if (row_length_ == 0) return;
    ++rows_;
    shortest_row_ = std::min(shortest_row_, row_length_);
    longest_row_ = std::max(longest_row_, std::exchange(row_length_, 0));
  }

  void enter_line() {
    end_row();
    line_ = text_.line();
    is_values_ = true;
    if (text_.is_plain()) return;
    const auto text = text_.line_text();
    const auto& tokens = text_.line_tokens();
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(tokens, &ValueToken::is_number));
    const bool in_head = !text_.head().empty() && line_ <= text_.head().back().number;
    is_values_ = !is_comment_line(text) && numbers > 0 && (!in_head || numbers == tokens.size());
    if (!is_values_) {
      unpaired_.add(text_.side(), line_, text, !text_.in_cells() && text.size() < mebibyte && is_title(text));
      return;
    }
    if (ambiguity_.first.empty()) ambiguity_.first = text_.ambiguity();
    if (numbers < tokens.size() && tells_outcome(text))
      add_mismatch(format("\"{}\"", shortened(trim(text), 80)));
  }

  TextReader& text_;
  ComparedPart& part_;
  UnpairedLines unpaired_;
  DecimalAmbiguity& ambiguity_;
  SetAside labels_;
  std::uint64_t line_ = 0;
  bool is_values_ = false;
  std::uint64_t rows_ = 0;
  std::uint64_t row_length_ = 0;
  std::uint64_t shortest_row_ = UINT64_MAX;
  std::uint64_t longest_row_ = 0;
};

}  // namespace

ComparedPart compare_array_with_text(ArrayReader& array, TextReader& text, const CompareOptions& options,
                                     Tally& tally, DecimalAmbiguity& ambiguity) {
  ComparedPart part;
  if (!array.holds_numbers()) {
    part.shape.add(format("only the {} is text", text.side()));
    return part;
  }
  NumbersOfText numbers(text, options, part, ambiguity);
  array.read_by_rows();
  const BatchSource from_text = [&](std::span<Number> batch) { return numbers.read(batch); };
  const auto from_array = batches_of(array);
  const bool text_is_reference = text.side() == "reference";
  tally_pairs(text_is_reference ? from_text : from_array, text_is_reference ? from_array : from_text, array,
              tally, part);
  numbers.finish(array.shape());
  return part;
}

}  // namespace warpmend
