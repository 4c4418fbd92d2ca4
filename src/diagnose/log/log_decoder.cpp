#include "diagnose/log/log_decoder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "util/decompress.hpp"

namespace warpmend {
namespace {

using namespace std::string_view_literals;

Result<> check_is_text(std::string_view sample) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\177ELF", "it is a program or library, not a log; `warpmend inspect` reads those"},
      {"PK\x03\x04", "it is a ZIP archive; pipe the log from it with `unzip -p`"},
      {"\3757zXZ\0"sv, "it is compressed with xz; pipe it through `xz -dc`"},
      {"\x1f\x8b", "it is compressed twice; unpack it once"},
      {"\x28\xb5\x2f\xfd", "it is compressed twice; unpack it once"},
      {"BZh9", "it is compressed with bzip2; pipe it through `bzip2 -dc`"},
      {"\x89PNG", "it is a picture; save the log as text"},
      {"\xff\xd8\xff", "it is a picture; save the log as text"},
      {"%PDF-", "it is a PDF file; save the log as text"},
  });
  for (const auto& [magic, problem] : kinds) {
    if (sample.starts_with(magic)) return fail(std::string(problem));
  }
  if (is_utf16(sample)) return {};
  // A log that was truncated while open starts with zeros, so those prove nothing.
  const auto controls =
      std::ranges::count_if(sample, [](char c) { return c > 0 && (c < '\a' || (c > '\r' && c < 27)); });
  if (static_cast<std::size_t>(controls) * 50 > sample.size()) return fail("it is binary data, not a log");
  return {};
}

}  // namespace

Result<> decode_log(const ByteSource& source, const TextSink& sink) {
  std::string stored_start;
  std::string start;
  const auto plain = peek(source, stored_start).and_then([&](ByteSource stored) {
    return peek(decompressed(stored_start, std::move(stored)), start);
  });
  if (!plain) return fail(plain.error());
  if (auto checked = check_is_text(start); !checked) return checked;

  const auto decoded = as_utf8(start, *plain);
  bool blank = true;
  while (true) {
    const auto text = decoded();
    if (!text) return fail(text.error());
    if (text->empty()) break;
    blank = blank && text->find_first_not_of(" \t\r\n\0\xef\xbb\xbf"sv) == std::string_view::npos;
    sink(*text);
  }
  if (blank) return fail("it is empty. Compilers write errors to standard error, so capture it too: 2>&1");
  return {};
}

}  // namespace warpmend
