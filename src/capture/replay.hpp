#pragma once

#include <string>

#include "capture/compile_call.hpp"
#include "compiler/driver.hpp"
#include "os/process.hpp"

namespace warpmend {

/// The stage whose tool wrote a failed call's first error. cicc and cudafe++ word theirs alike, so this gives
/// `front_ends` for both.
Stage failing_stage(const CompileCall& call);

/// The source that a call with several was compiling when it failed; empty when that is not clear.
std::string failing_source(const CompileCall& call);

/// `call` cut short after `stage`, and to `source` if one is given, with all that it writes sent to
/// `scratch`.
Command replay_command(const CompileCall& call, Stage stage, const std::string& source, const Path& scratch);

}  // namespace warpmend
