#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diagnose/rules/values.hpp"
#include "util/result.hpp"

namespace warpmend {

// A wording is text with `{variable}` or `{variable:filter}` in it. A part in square brackets that holds a
// variable is optional: of `[on CUDA {cuda}|here]`, the first alternative whose variables are known is used.

/// The value of `variable` or `variable:filter`.
std::string filtered_value(std::string_view name, const Lookup& lookup);
Result<> check_wording(std::string_view wording);
/// Nothing when a variable outside brackets is unknown.
std::optional<std::string> fill_in(std::string_view wording, const Lookup& lookup);
/// For the reference: without what is optional, and with each remaining variable's name in capitals.
std::string in_general(std::string_view wording);
/// As `fill_in`, with each value quoted as one shell word. cmd.exe has no safe quoting, so with `for_windows`
/// a value that would need it counts as unknown.
std::optional<std::string> fill_in_command(std::string_view wording, const Lookup& lookup, bool for_windows);

}  // namespace warpmend
