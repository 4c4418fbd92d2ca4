#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "binary/formats/fatbin.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace warpmend {

template <typename Number>
void put(std::string& bytes, std::size_t offset, Number value) {
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

inline std::string ptx_with(const Strings& kernels, int arch = 80) {
  auto text = format(".version 8.4\n.target sm_{}\n", arch);
  for (const auto& kernel : kernels) text += format(".entry {}() {{ ret; }}\n", kernel);
  return text;
}

/// One entry of a container, laid out as nvcc does.
struct FatbinEntry {
  std::uint16_t kind = 1;
  std::uint32_t arch = 80;
  std::uint64_t flags = 0;
  std::string payload;
  std::uint64_t unpacked_size = 0;

  std::string bytes() const {
    std::string header(64, '\0');
    put(header, 0x00, kind);
    put<std::uint32_t>(header, 0x04, 64);
    put<std::uint64_t>(header, 0x08, payload.size());
    put(header, 0x10, static_cast<std::uint32_t>(unpacked_size == 0 ? 0 : payload.size()));
    put<std::uint16_t>(header, 0x18, 4);
    put<std::uint16_t>(header, 0x1a, 8);
    put(header, 0x1c, arch);
    put(header, 0x28, flags);
    put(header, 0x38, unpacked_size);
    return header + payload;
  }
};

inline std::string container_of(const std::vector<FatbinEntry>& entries) {
  std::string bytes(fatbin_signature);
  bytes.resize(16);
  for (const auto& entry : entries) bytes += entry.bytes();
  put<std::uint16_t>(bytes, 4, 1);
  put<std::uint16_t>(bytes, 6, 16);
  put<std::uint64_t>(bytes, 8, bytes.size() - 16);
  return bytes;
}

}  // namespace warpmend
