#pragma once

#include <string>
#include <utility>
#include <vector>

#include "numerics/comparison.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string comparison_screen(const Comparison& comparison, Style style);
std::string comparison_json(const Comparison& comparison);
std::string comparison_html(const Comparison& comparison);

// What the screen and the page share.

Tone tone_of(Agreement agreement);
/// "rtol 1e-06 and the noise of 3 runs"
std::string tolerance_in_words(const Comparison& comparison);
/// "2 lines and 1 column"; empty if everything was compared.
std::string set_aside_in_words(const Comparison& comparison);
/// The first `most` findings, and then a note that counts the others.
std::vector<Finding> first_findings(const Comparison& comparison, std::size_t most);
/// A part's figures, each with a label.
std::vector<std::pair<std::string, std::string>> facts_of(const ComparedPart& part);
/// The parts that are not identical, those that differ first.
std::vector<const ComparedPart*> unequal_parts(const Comparison& comparison);

}  // namespace warpmend
