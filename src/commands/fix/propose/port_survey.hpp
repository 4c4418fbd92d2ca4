#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/rules/api_table.hpp"
#include "project/project.hpp"
#include "util/version.hpp"

namespace warpmend {

struct PortItem {
  std::string name;
  std::string replacement;
  /// Its first use, as file:line. May be unknown.
  std::string place;
};

/// The removed APIs that a source file uses. A compiler stops at the first stage that fails, so its errors
/// show only a part of what a port has to change.
std::vector<PortItem> removed_apis_in(std::string_view source, const std::string& file_name,
                                      const ApiTable& apis, const Version& cuda);

/// The same for the sources and headers that the build was seen to work among, each API once.
std::vector<PortItem> survey_port(const Project& project, const ApiTable& apis, const Version& cuda);

}  // namespace warpmend
