#include "util/byte_source.hpp"

#include <array>
#include <cstdint>
#include <locale>
#include <utility>

namespace warpmend {
namespace {

constexpr std::size_t sample_size = 4096;

enum class Encoding : std::uint8_t { bytes, utf16_little, utf16_big };

Encoding encoding_of(std::string_view sample) {
  if (sample.starts_with("\xff\xfe")) return Encoding::utf16_little;
  if (sample.starts_with("\xfe\xff")) return Encoding::utf16_big;
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < sample.size(); ++i) zeros.at(i % 2) += sample[i] == '\0' ? 1 : 0;
  if (zeros[1] > sample.size() / 4 && zeros[0] <= zeros[1] / 16) return Encoding::utf16_little;
  if (zeros[0] > sample.size() / 4 && zeros[1] <= zeros[0] / 16) return Encoding::utf16_big;
  return Encoding::bytes;
}

class Utf16Decoder {
 public:
  explicit Utf16Decoder(Encoding encoding) : high_byte_(encoding == Encoding::utf16_little ? 1 : 0) {}

  /// Half a character waits for the next piece.
  Result<std::string_view> decode(std::string_view piece) {
    bytes_ += piece;
    units_.resize(bytes_.size() / 2);
    for (std::size_t i = 0; i < units_.size(); ++i) {
      const auto byte = [&](std::size_t which) {
        return static_cast<unsigned char>(bytes_[(2 * i) + which]);
      };
      units_[i] = static_cast<char16_t>(byte(high_byte_) << 8U | byte(1 - high_byte_));
    }
    text_.resize(3 * units_.size());
    std::mbstate_t state{};
    const char16_t* read = nullptr;
    char8_t* written = nullptr;
    const auto& converter =
        std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
    if (converter.out(state, units_.data(), units_.data() + units_.size(), read, text_.data(),
                      text_.data() + text_.size(), written) == std::codecvt_base::error)
      return fail("it starts as UTF-16, but is damaged further on");
    bytes_.erase(0, 2 * (read - units_.data()));
    return std::string_view(reinterpret_cast<const char*>(text_.data()), written - text_.data());
  }

 private:
  std::size_t high_byte_;
  std::string bytes_;
  std::u16string units_;
  std::u8string text_;
};

}  // namespace

Result<ByteSource> peek(ByteSource source, std::string& start) {
  std::string taken;
  bool ended = false;
  while (taken.size() < sample_size && !ended) {
    const auto bytes = source();
    if (!bytes) return fail(bytes.error());
    taken += *bytes;
    ended = bytes->empty();
  }
  start = taken.substr(0, sample_size);
  return [source = std::move(source), taken = std::move(taken), ended,
          given = false]() mutable -> Result<std::string_view> {
    if (!std::exchange(given, true)) return taken;
    return ended ? std::string_view() : source();
  };
}

bool is_utf16(std::string_view start) { return encoding_of(start) != Encoding::bytes; }

ByteSource as_utf8(std::string_view start, ByteSource source) {
  if (!is_utf16(start)) return source;
  return [source = std::move(source),
          decoder = Utf16Decoder(encoding_of(start))]() mutable -> Result<std::string_view> {
    while (true) {
      auto bytes = source();
      if (!bytes || bytes->empty()) return bytes;
      if (auto text = decoder.decode(*bytes); !text || !text->empty()) return text;
    }
  };
}

}  // namespace warpmend
