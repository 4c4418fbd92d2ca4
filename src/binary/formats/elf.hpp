#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "util/byte_reader.hpp"

namespace warpmend {

struct ElfSection {
  std::string_view name;
  std::uint32_t type = 0;
  std::uint64_t flags = 0;
  /// Also of a section that takes no room in the file.
  std::uint64_t size = 0;
  std::uint32_t link = 0;
  std::uint32_t info = 0;
  std::string_view bytes;
};

struct ElfSegment {
  std::uint32_t type = 0;
  std::uint64_t address = 0;
  std::string_view bytes;
};

struct ElfSymbol {
  std::string_view name;
  std::uint8_t type = 0;
  std::uint8_t other = 0;
  /// 0 when it is only referred to.
  std::uint16_t section = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// A 64-bit little-endian ELF file: a host's, or a cubin. Every member throws Malformed on bad input.
class Elf {
 public:
  explicit Elf(std::string_view bytes);

  std::uint8_t abi_version() const { return file_.u8(8); }
  std::uint16_t type() const { return file_.u16(16); }
  std::uint16_t machine() const { return file_.u16(18); }
  std::uint32_t version() const { return file_.u32(20); }
  std::uint32_t flags() const { return file_.u32(48); }

  /// "x86-64"
  std::string_view processor() const;
  std::vector<ElfSection> sections() const;
  std::vector<ElfSegment> segments() const;

 private:
  ByteReader file_;
};

/// The static symbol table, or in a stripped file the dynamic one, by index.
std::vector<ElfSymbol> symbols_in(const std::vector<ElfSection>& sections);

}  // namespace warpmend
