#include "project/change.hpp"

namespace warpmend {

std::string SetRunPath::path() const { return join({folders.begin(), folders.end()}, ":"); }

}  // namespace warpmend
