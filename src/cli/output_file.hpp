#pragma once

#include "os/files.hpp"

namespace warpmend {

/// Refuses, before the work starts, a file for a report that cannot be written or is one of `inputs`. An
/// empty name asks for no report.
Result<> check_output_file(const Path& file, const Paths& inputs);
/// Writes through a link instead of replacing it.
Result<> write_output_file(const Path& file, std::string_view content);

}  // namespace warpmend
