#pragma once

#include <string>
#include <vector>

#include "catalog/finding.hpp"
#include "os/files.hpp"

namespace warpmend {

/// One redacted GitHub Actions workflow command for each finding. Where its first evidence is a compiler's
/// message about a file of `workspace`, it is attached to that line.
std::string findings_as_annotations(const std::vector<Finding>& findings, const Path& workspace);

}  // namespace warpmend
