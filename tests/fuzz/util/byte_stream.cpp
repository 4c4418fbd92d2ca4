#include "os/files.hpp"
#include "support/fuzz.hpp"
#include "util/decompress.hpp"

namespace warpmend {
namespace {

/// The first mebibyte of what the input holds, when it arrives in pieces of that size.
Result<std::string> decoded(std::string_view input, std::size_t piece_size) {
  const ByteSource pieces = [&]() -> Result<std::string_view> {
    const auto piece = input.substr(0, piece_size);
    input.remove_prefix(piece.size());
    return piece;
  };
  std::string start;
  auto source = peek(pieces, start);
  if (source) source = peek(decompressed(start, *source), start);
  if (!source) return fail(source.error());
  const auto text = as_utf8(start, *source);
  std::string all;
  while (all.size() < mebibyte) {
    const auto piece = text();
    if (!piece) return fail(piece.error());
    if (piece->empty()) break;
    all += *piece;
  }
  return all.substr(0, mebibyte);
}

}  // namespace

FUZZ_TARGET(byte_stream) {
  const auto at_once = decoded(input, mebibyte);
  const auto in_pieces = decoded(input, 7);
  require(!at_once || !in_pieces || *at_once == *in_pieces);
}

}  // namespace warpmend
