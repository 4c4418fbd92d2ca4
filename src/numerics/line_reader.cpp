#include "numerics/line_reader.hpp"

#include <utility>

#include "os/files.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::size_t longest_piece = 4 * mebibyte;

}  // namespace

void LineReader::append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (std::exchange(after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
    const auto end = bytes.find('\r');
    buffer_ += bytes.substr(0, end);
    if (end == std::string_view::npos) return;
    buffer_ += '\n';
    after_return_ = true;
    bytes.remove_prefix(end + 1);
  }
}

std::optional<TextLine> LineReader::next_after_reading() {
  buffer_.erase(0, std::exchange(start_, 0));
  while (!ended_) {
    if (buffer_.size() > longest_piece) {
      auto cut = buffer_.find_last_of(" \t;");
      if (cut == std::string::npos) cut = buffer_.rfind(',');
      if (cut == std::string::npos) throw Malformed(format("line {} has a word of over 4 MiB", number_));
      return take(cut + 1, 0);
    }
    const auto bytes = source_();
    if (!bytes) throw Malformed(bytes.error().message);
    ended_ = bytes->empty();
    const auto searched = buffer_.size();
    append(*bytes);
    if (ended_ && !buffer_.empty()) buffer_ += '\n';
    if (const auto end = buffer_.find('\n', searched); end != std::string::npos) return take(end, 1);
  }
  return std::nullopt;
}

}  // namespace warpmend
