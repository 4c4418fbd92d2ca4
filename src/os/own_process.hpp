#pragma once

#include "os/files.hpp"
#include "util/clock.hpp"
#include "util/text.hpp"

namespace warpmend {

Environment own_environment();
/// The file that this process was started from.
Path own_program();
/// The files that standard output and error lead to.
Paths own_output_files();
/// Becomes another program. Returns only when that cannot be started.
Error replace_process(Strings arguments, const Environment& environment);
/// Ends early on an interrupt.
void pause_for(Seconds time);

}  // namespace warpmend
