#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/validate/validation.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string validation_screen(const Validation& validation, Style style);
std::string validation_json(const Validation& validation);
std::string validation_junit(const Validation& validation);
std::string validation_html(const Validation& validation);

/// What `validation_json` wrote, less what `conclude` works out again.
Result<Validation> parse_saved_validation(std::string_view text);
Result<Validation> read_saved_validation(const Path& path);

// What the forms share.

/// For a cell of the table: "pass", "FAIL (new)", "built", or "-" for no result or another model's test.
std::string cell_text(const TestResult* result);
/// "31 passed, 4 failed and 1 crashed"
std::string totals_in_words(const Validation& validation, std::string_view toolchain);
/// "CUDA 12.4.131 with GCC 12.2.0, for sm_90, on NVIDIA H200 with driver 580.65.06"
std::string toolchain_in_words(const ValidatedToolchain& toolchain);
/// "debug: fail in 1 of 2 runs: ..."
std::string trial_in_words(const VariantTrial& trial);
/// The comparison across toolchains and the changes from the baseline, each with a label.
std::vector<std::pair<std::string, std::string>> facts_of(const Validation& validation);
/// The tests that apply to at least one of the toolchains.
std::vector<const TestResult*> table_rows(const Validation& validation);

}  // namespace warpmend
