#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/formats/fatbin.hpp"
#include "binary/formats/linkage.hpp"
#include "util/result.hpp"

namespace warpmend {

enum class FileFormat : std::uint8_t {
  unknown,
  elf,
  pe,
  coff,
  static_archive,
  thin_archive,
  fatbin,
  cubin,
  ptx,
  zip,
};

/// How much of a file's start `format_of` wants.
inline constexpr std::size_t telling_start = 8192;

FileFormat format_of(std::string_view start);

/// A file that may hold device code. It views the bytes that it was read from.
struct BinaryFile {
  FileFormat format = FileFormat::unknown;
  /// "program", "shared library", "object", "cubin".
  std::string_view kind;
  /// "x86-64"; empty for bare device code.
  std::string_view processor;
  bool for_windows = false;
  std::vector<Container> containers;
  Linkage linkage;
};

/// Reads any format but the two that only list other files: ZIPs and thin archives.
Result<BinaryFile> read_binary(std::string_view bytes);

}  // namespace warpmend
