#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/byte_source.hpp"

namespace warpmend {

struct TextLine {
  std::string_view text;
  /// From 1.
  std::uint64_t number = 0;
  /// The line goes on in the next one, which has the same number.
  bool is_cut = false;
};

/// Splits text at LF, CRLF or CR. A line of over 4 MiB comes in pieces, cut between its values.
class LineReader {
 public:
  explicit LineReader(ByteSource source) : source_(std::move(source)) {}

  /// Valid until the next call. Throws Malformed when the source fails.
  std::optional<TextLine> next() {
    const auto end = std::string_view(buffer_).find('\n', start_);
    return end == std::string_view::npos ? next_after_reading() : take(end, 1);
  }

 private:
  std::optional<TextLine> next_after_reading();
  void append(std::string_view bytes);
  TextLine take(std::size_t end, std::size_t line_ends) {
    const TextLine line{{buffer_.data() + start_, end - start_}, number_, line_ends == 0};
    start_ = end + line_ends;
    number_ += line_ends;
    return line;
  }

  ByteSource source_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 1;
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace warpmend
