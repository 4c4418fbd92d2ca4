#pragma once

#include <vector>

#include "capture/compile_call.hpp"
#include "os/process.hpp"

namespace warpmend {

struct CapturedBuild {
  Finished finished;
  /// In the order that they began.
  std::vector<CompileCall> calls;
};

struct CaptureOptions {
  /// Make and Ninja carry on past a failure, so that one run shows every independent fault.
  bool keep_going = false;
  /// With orders, each call is handed to `warpmend --wrap-compiler RECORD`, which runs in the compiler's
  /// place.
  std::string orders;
  /// Where the records go. By default they go to a new scratch folder, as do the build's temporary files.
  Path folder;
  /// Told every second how many calls have begun.
  std::function<void(std::size_t)> on_progress;
};

/// Runs `command` and records each compiler call below it.
Result<CapturedBuild> run_captured(Command command, const CaptureOptions& options = {});

/// What a wrapper is asked to do.
struct HandedCall {
  CompileCall call;
  std::string orders;
  /// A folder that lasts as long as the build.
  Path temporaries;
  /// Preloaded into nvcc, it starts the program that WARPMEND_PTXAS names in the place of ptxas.
  Path agent;
};

Result<HandedCall> read_handed_call(const Path& record);

}  // namespace warpmend
