#pragma once

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace warpmend {

/// Why something could not be done, as a sentence for the user that names the cause.
struct Error {
  std::string message;
  /// The request was sound, but this machine cannot serve it.
  bool is_beyond_this_machine = false;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(std::string message) { return tl::unexpected(Error{std::move(message)}); }
inline tl::unexpected<Error> fail(Error error) { return tl::unexpected(std::move(error)); }

}  // namespace warpmend
