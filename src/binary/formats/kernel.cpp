#include "binary/formats/kernel.hpp"

#include <algorithm>
#include <array>

#include "binary/formats/cubin.hpp"
#include "binary/ptx/module.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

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

}  // namespace warpmend
