#pragma once

#include <fmt/core.h>

#include <string>

namespace warpmend {

namespace detail {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

struct Formatter {
  template <typename... Args>
  std::string operator()(fmt::format_string<Args...> pattern, Args&&... arguments) const {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
  }
};

}  // namespace detail

/// fmt::format, with its machinery compiled once instead of in every file: seconds saved per file.
/// An object, because a function would be ambiguous with std::format wherever an argument is a std::string.
inline constexpr detail::Formatter format;

}  // namespace warpmend
