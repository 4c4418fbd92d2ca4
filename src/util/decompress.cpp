#include "util/decompress.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <memory>
#include <new>

#include "util/format.hpp"
#include "util/path.hpp"

namespace warpmend {
namespace {

constexpr std::size_t output_size = std::size_t{128} << 10U;
/// Logs shrink tenfold to fiftyfold; a bomb, a thousandfold or more.
constexpr std::uint64_t most_expansion = 200;
constexpr std::uint64_t expansion_allowance = 1024 * mebibyte;

// Each unpacker takes bytes from the front of `input` and says how many it put in `output`.

class GzipUnpacker {
 public:
  static constexpr std::string_view command = "gzip -dc";

  GzipUnpacker() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  GzipUnpacker(const GzipUnpacker&) = delete;
  GzipUnpacker& operator=(const GzipUnpacker&) = delete;
  ~GzipUnpacker() { inflateEnd(&stream_); }

  Result<std::size_t> unpack(std::string_view& input, std::string& output) {
    const auto offered = input.substr(0, output_size);
    stream_.next_in = reinterpret_cast<const Bytef*>(offered.data());
    stream_.avail_in = static_cast<uInt>(offered.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END) {
      return fail(format("its gzip data is damaged ({})", stream_.msg ? stream_.msg : "no reason given"));
    }
    input.remove_prefix(offered.size() - stream_.avail_in);
    const auto size = output.size() - stream_.avail_out;
    // Another member may follow, as `cat a.gz b.gz` makes.
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return size;
  }

  bool is_at_an_end() const { return stream_.total_in == 0; }

 private:
  z_stream stream_{};
};

class ZstdUnpacker {
 public:
  static constexpr std::string_view command = "zstd -dc";

  ZstdUnpacker() {
    if (!context_) throw std::bad_alloc();
  }

  Result<std::size_t> unpack(std::string_view& input, std::string& output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const auto status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      return fail("its zstd window is over the limit of 128 MiB; pipe it through `zstd -d --long=31 -c`");
    }
    if (ZSTD_isError(status) != 0)
      return fail(format("its zstd data is damaged ({})", ZSTD_getErrorName(status)));
    input.remove_prefix(from.pos);
    if (from.pos + to.pos > 0) is_at_an_end_ = status == 0;
    return to.pos;
  }

  bool is_at_an_end() const { return is_at_an_end_; }

 private:
  bool is_at_an_end_ = true;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

template <typename Unpacker>
ByteSource unpacked(ByteSource source, IfCutShort if_cut_short) {
  return [if_cut_short, source = std::move(source), unpacker = std::make_shared<Unpacker>(),
          input = std::string_view(), output = std::string(output_size, '\0'),
          allowance = expansion_allowance]() mutable -> Result<std::string_view> {
    while (true) {
      const auto size = unpacker->unpack(input, output);
      if (!size) return fail(size.error());
      if (*size > allowance) {
        return fail(
            format("it unpacks to over {} times its size plus 1 GiB; if it is meant to, pipe it through `{}`",
                   most_expansion, Unpacker::command));
      }
      allowance -= *size;
      if (*size > 0) return std::string_view(output.data(), *size);
      if (!input.empty()) continue;
      auto more = source();
      if (more && more->empty() && if_cut_short == IfCutShort::refuse && !unpacker->is_at_an_end())
        return fail("it is cut short: the end of its packed data is missing");
      if (!more || more->empty()) return more;
      input = *more;
      allowance += most_expansion * input.size();
    }
  };
}

}  // namespace

ByteSource decompressed(std::string_view start, ByteSource source, IfCutShort if_cut_short) {
  if (start.starts_with("\x1f\x8b")) return unpacked<GzipUnpacker>(std::move(source), if_cut_short);
  if (start.starts_with("\x28\xb5\x2f\xfd")) return unpacked<ZstdUnpacker>(std::move(source), if_cut_short);
  return source;
}

}  // namespace warpmend
