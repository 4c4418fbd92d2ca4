#pragma once

#include <functional>
#include <optional>
#include <string>

#include "numerics/array_reader.hpp"
#include "numerics/text_reader.hpp"
#include "util/byte_source.hpp"

namespace warpmend {

enum class ResultFormat : std::uint8_t { text, npy, npz, raw, unknown_binary };

/// A file, or a member of an .npz file, whose format has been told from its name and first bytes.
struct ResultFile {
  std::string name;
  ResultFormat kind = ResultFormat::text;
  std::optional<ElementType> type;
  /// Unpacked, and for text in UTF-8.
  ByteSource source;

  // These throw Malformed.
  static ResultFile open(const Path& path, const CompareOptions& options);
  static ResultFile of_bytes(std::string title, Result<ByteSource> stored, const CompareOptions& options);
  ArrayReader as_array() const;
  TextReader as_text(std::string_view side, const CompareOptions& options) const;
};

}  // namespace warpmend
