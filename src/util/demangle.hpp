#pragma once

#include <string>

namespace warpmend {

/// "void fill<float>(float*, int)". A name that is not C++, or is absurdly long, comes back as it is.
std::string demangled(const std::string& symbol);
/// "fill<float>"
std::string demangled_name(const std::string& symbol);

}  // namespace warpmend
