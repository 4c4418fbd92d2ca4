#pragma once

#include <string>

#include "commands/doctor/checkup.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// Redacted, as users send it to others.
std::string checkup_json(const Checkup& checkup);
std::string checkup_screen(const Checkup& checkup, Style style);
/// Without home folders, user and host names, fit to be pasted into an issue.
std::string checkup_markdown(const Checkup& checkup);

}  // namespace warpmend
