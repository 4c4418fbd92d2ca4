#include "project/change.hpp"

namespace warpmend {

std::string SetRunPath::path() const { return join({folders.begin(), folders.end()}, ":"); }

bool AddHostFlags::is_for(const CompileCall& call) const {
  const auto sources = call.line.sources();
  return !sources.empty() &&
         is_for_c == (sources.front().ends_with(".c") && !contains(call.program.filename().native(), "++"));
}

}  // namespace warpmend
