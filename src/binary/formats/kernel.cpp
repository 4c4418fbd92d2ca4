#include "binary/formats/kernel.hpp"

#include <algorithm>
#include <array>

#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"
#include "binary/formats/cubin.hpp"
#include "binary/ptx/module.hpp"

// Keeps libiberty from declaring a basename of its own.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace warpmend {
namespace {

ImageContent ptx_content(std::string_view text) {
  ImageContent content;
  for (const auto& function : read_ptx_module(text).functions) {
    content.has_functions = true;
    if (function.is_kernel) content.kernels.push_back({std::string(function.name)});
  }
  return content;
}

/// With relocatable code, nvcc makes a file's own names unique as __nv_static_LENGTH_ID_NAME.
std::string without_file_prefix(const std::string& symbol) {
  static const Pattern prefix("^__nv_static_([0-9]{1,4})_");
  const auto match = symbol.starts_with("__nv") ? prefix.find(symbol) : std::nullopt;
  const auto size = match ? (*match)[0].size() + *parse_int((*match)[1]) + 1 : 0;
  return size < symbol.size() ? symbol.substr(size) : symbol;
}

/// The standard library's demangler refuses CUTLASS's long names, and cannot be stopped on a short one that
/// expands exponentially. This one allocates nothing, so it can be left from its callback.
std::string demangle(const std::string& full_symbol, int options) {
  auto symbol = without_file_prefix(full_symbol);
  constexpr std::size_t longest_symbol = 8192;
  constexpr std::size_t longest_result = 131072;
  if (symbol.size() > longest_symbol) return symbol;
  const auto collect = [](const char* piece, std::size_t size, void* result) {
    if (static_cast<std::string*>(result)->append(piece, size).size() > longest_result) {
      throw Malformed("too long");
    }
  };
  std::string name;
  const auto done = parse_guarded([&] {
    return cplus_demangle_v3_callback(symbol.c_str(), options | DMGL_NO_RECURSE_LIMIT, collect, &name) != 0;
  });
  return done.value_or(false) ? name : symbol;
}

}  // namespace

Result<ImageContent> content_of(const Image& image) {
  const bool is_ptx = image.kind == ImageKind::ptx;
  std::string buffer;
  return image.unpack(buffer)
      .and_then([&](std::string_view bytes) {
        return parse_guarded([&] { return is_ptx ? ptx_content(bytes) : cubin_content(bytes); });
      })
      .map_error([&](const Error& error) {
        return Error{format("its {} cannot be read: {}",
                            is_ptx ? image.arch.compute() + " PTX" : image.arch.sm() + " cubin",
                            error.message)};
      });
}

std::uint32_t largest_block(const KernelResources& resources, Arch arch) {
  // As in the toolkit's cuda_occupancy.h: warps get registers in lots of 256, from each of 4 partitions.
  constexpr std::uint64_t warp = 32;
  const std::uint64_t registers_per_block = has(std::array{32, 53, 62}, arch.number) ? 32768 : 65536;
  const auto per_warp = round_up(std::max<std::uint64_t>(resources.registers, 1) * warp, 256);
  const auto threads = std::min<std::uint64_t>(registers_per_block / per_warp / 4 * 4 * warp, 1024);
  return std::min(static_cast<std::uint32_t>(threads),
                  resources.thread_limit == 0 ? 1024 : resources.thread_limit);
}

std::string demangled(const std::string& symbol) { return demangle(symbol, DMGL_PARAMS | DMGL_ANSI); }

std::string demangled_name(const std::string& symbol) { return demangle(symbol, DMGL_ANSI); }

}  // namespace warpmend
