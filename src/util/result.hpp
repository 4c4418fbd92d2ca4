#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace warpmend {

enum class ErrorKind : std::uint8_t {
  /// The user's options or files are at fault.
  bad_input,
  /// The request is sound, but this machine lacks what it needs.
  unsupported,
  /// The system refused a process, a pipe or scratch space.
  system,
};

/// Why something could not be done, as a sentence for the user that names the cause.
struct Error {
  std::string message;
  ErrorKind kind = ErrorKind::bad_input;

  /// The same error, said as "`context`: message".
  Error within(const std::string& context) const { return {context + ": " + message, kind}; }
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(std::string message) { return tl::unexpected(Error{std::move(message)}); }
inline tl::unexpected<Error> fail(ErrorKind kind, std::string message) {
  return tl::unexpected(Error{std::move(message), kind});
}
inline tl::unexpected<Error> fail(Error error) { return tl::unexpected(std::move(error)); }

}  // namespace warpmend
