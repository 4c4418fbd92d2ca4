#pragma once

#include <string>

#include "util/text.hpp"

namespace warpmend {

/// A hash of `parts`, in hexadecimal.
std::string digest_of(const Strings& parts);

}  // namespace warpmend
