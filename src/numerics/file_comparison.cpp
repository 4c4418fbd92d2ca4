#include "numerics/file_comparison.hpp"

#include <algorithm>

#include "numerics/array_comparison.hpp"
#include "numerics/array_text_comparison.hpp"
#include "numerics/spike_comparison.hpp"
#include "numerics/text_comparison.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

bool lines_up(const ComparedPart& part) { return part.shape.count == 0 && part.text.count == 0; }

ComparedPart judged(ComparedPart part) {
  const auto& numbers = part.numbers;
  if (numbers.unequal > 0) part.agreement = Agreement::within_tolerance;
  if (numbers.beyond > 0 || numbers.l2_fails || !lines_up(part)) part.agreement = Agreement::different;
  return part;
}

/// Reads what is ambiguous with the mark `tried`, and names the first such value in `ambiguity`.
ComparedPart compare_values(const ResultFile& reference, const ResultFile& candidate,
                            const CompareOptions& options, const NoiseLevel& noise, DecimalMark tried,
                            DecimalAmbiguity& ambiguity) {
  const auto open_text = [&](const ResultFile& file, std::string_view side) {
    auto reader = file.as_text(side, options);
    if (tried == DecimalMark::comma) reader.try_decimal_comma();
    return reader;
  };
  const bool reference_is_text = reference.kind == ResultFormat::text;
  const bool candidate_is_text = candidate.kind == ResultFormat::text;
  if (reference_is_text && candidate_is_text) {
    auto ours = open_text(reference, "reference");
    auto theirs = open_text(candidate, "candidate");
    Tally tally(options.tolerance, noise, options.type.value_or(ElementType{}));
    return judged(compare_texts(ours, theirs, options, tally, ambiguity));
  }
  if (reference_is_text || candidate_is_text) {
    auto text = reference_is_text ? open_text(reference, "reference") : open_text(candidate, "candidate");
    auto array = (reference_is_text ? candidate : reference).as_array();
    Tally tally(options.tolerance, noise, array.type());
    return judged(compare_array_with_text(array, text, options, tally, ambiguity));
  }
  auto ours = reference.as_array();
  auto theirs = candidate.as_array();
  Tally tally(options.tolerance, noise,
              std::ranges::min(ours.type(), theirs.type(), {}, &ElementType::fraction_bits));
  return judged(compare_arrays(ours, theirs, tally));
}

}  // namespace

ComparedPart compare_files(const ResultFile& reference, const ResultFile& candidate,
                           const CompareOptions& options, const NoiseLevel& noise, const Reopen& reopen) {
  if (options.spikes) return judged(compare_spikes(reference, candidate, options, noise));
  DecimalAmbiguity ambiguity;
  auto by_point = compare_values(reference, candidate, options, noise, DecimalMark::point, ambiguity);
  if (ambiguity.first.empty()) return by_point;

  const auto question = format(
      "{}, which depends on the decimal mark: pass --decimal comma or --decimal point", ambiguity.first);
  if (!reopen) throw Malformed(question);
  const auto [ours, theirs] = reopen();
  DecimalAmbiguity unused;
  auto by_comma = compare_values(ours, theirs, options, noise, DecimalMark::comma, unused);
  // Two files with commas in the same places line up as lists of whole numbers, whatever the commas mean.
  const bool proves_nothing = ambiguity.in_both && lines_up(by_point);
  if (lines_up(by_point) != lines_up(by_comma) && !proves_nothing) {
    auto& fitting = lines_up(by_point) ? by_point : by_comma;
    fitting.notes.push_back(format("{}. It was read with a decimal {}, since only then do the files line up.",
                                   ambiguity.first, lines_up(by_point) ? "point" : "comma"));
    return std::move(fitting);
  }
  if (by_point.agreement != by_comma.agreement) throw Malformed(question);
  if (by_point.agreement != Agreement::identical)
    by_point.notes.push_back(format("{}. It was read with a point; the verdict is the same.", question));
  return by_point;
}

}  // namespace warpmend
