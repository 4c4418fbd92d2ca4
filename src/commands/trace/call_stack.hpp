#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/trace/process_record.hpp"
#include "util/environment.hpp"

namespace warpmend {

struct StackFrame {
  /// Or the library and the offset in it.
  std::string function;
  /// Where there is debug information and addr2line to read it.
  std::string file;
  int line = 0;

  std::string in_words() const;
};

using CallStack = std::vector<StackFrame>;

/// The program's frames, innermost first, without those of CUDA and of the stub for `kernel`.
CallStack call_stack(const ProcessRecord& process, std::uint32_t site, const std::string& kernel,
                     const Environment& environment);

/// From the text that Python's fault handler writes, without the frames in installed packages unless all are.
CallStack python_frames(std::string_view traceback);

}  // namespace warpmend
