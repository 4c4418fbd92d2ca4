#include "util/byte_source.hpp"

#include <array>
#include <cstdint>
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

/// A static program cannot load iconv's converters.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(Encoding encoding) : high_byte_(encoding == Encoding::utf16_little ? 1 : 0) {}

  std::string_view decode(std::string_view bytes) {
    input_ += bytes;
    output_.resize(input_.size() / 2 * 3);
    char* out = output_.data();
    const auto put = [&](unsigned byte) { *out++ = static_cast<char>(byte); };
    const std::string_view input = input_;
    const auto byte_at = [&](std::size_t at) -> unsigned { return static_cast<unsigned char>(input[at]); };
    for (std::size_t i = 0; i + 1 < input.size(); i += 2) {
      const unsigned unit = byte_at(i + high_byte_) << 8U | byte_at(i + 1 - high_byte_);
      if (unit < 0x80) {
        put(unit);
        continue;
      }
      if (unit >= 0xD800 && unit < 0xDC00) {
        // A surrogate pair becomes four bytes, two at each half, which share two bits.
        pair_bits_ = (unit & 0x3FFU) + 0x40U;
        put(0xF0U | pair_bits_ >> 8U);
        put(0x80U | (pair_bits_ >> 2U & 0x3FU));
        continue;
      }
      if (unit >= 0xDC00 && unit <= 0xDFFF) {
        put(0x80U | (pair_bits_ & 3U) << 4U | (unit >> 6U & 0xFU));
        put(0x80U | (unit & 0x3FU));
        continue;
      }
      if (unit >= 0x800) put(0xE0U | unit >> 12U);
      put(unit >= 0x800 ? 0x80U | (unit >> 6U & 0x3FU) : 0xC0U | unit >> 6U);
      put(0x80U | (unit & 0x3FU));
    }
    input_.erase(0, input_.size() / 2 * 2);
    return {output_.data(), out};
  }

 private:
  std::size_t high_byte_;
  unsigned pair_bits_ = 0;
  std::string input_;
  std::string output_;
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
      if (const auto text = decoder.decode(*bytes); !text.empty()) return text;
    }
  };
}

}  // namespace warpmend
