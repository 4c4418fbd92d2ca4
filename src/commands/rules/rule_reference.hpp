#pragma once

#include <string>
#include <vector>

#include "diagnose/rules/rule.hpp"
#include "render/screen.hpp"

namespace warpmend {

using Rules = std::vector<const Rule*>;

/// One line for each rule.
std::string rule_list_on_screen(const Rules& rules, Style style);
/// Each rule in full.
std::string rules_on_screen(const Rules& rules, Style style);
/// The reference page, with a section for each cause.
std::string rules_in_markdown(const Rules& rules);
/// `findings` are the examples that failed.
std::string rules_in_json(const Rules& rules, const std::vector<Finding>& findings);

}  // namespace warpmend
