#pragma once

#include <functional>
#include <vector>

#include "catalog/finding.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// With whatever `add_details` puts between its evidence and its remedies.
void add_finding(Screen& screen, const Finding& finding, const std::function<void()>& add_details = {});
/// Each finding with its evidence and remedies, and a blank line between one and the next.
void add_findings(Screen& screen, const std::vector<Finding>& findings);

}  // namespace warpmend
