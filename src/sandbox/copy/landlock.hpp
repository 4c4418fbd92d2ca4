#pragma once

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace warpmend {

/// A Landlock ruleset under which only devices and what lies below `folders` can be written.
Result<Descriptor> writes_only_to(const Paths& folders);

}  // namespace warpmend
