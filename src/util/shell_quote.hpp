#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace warpmend {

/// One POSIX shell word that means exactly `word`. It is printable and on one line, whatever `word` holds.
std::string shell_quote(std::string_view word);
/// A command line that runs exactly `arguments`.
std::string shell_join(const Strings& arguments);
/// `text` as an operand of `printf %b`, with backslashes and unprintable bytes escaped.
std::string printf_escaped(std::string_view text);

}  // namespace warpmend
