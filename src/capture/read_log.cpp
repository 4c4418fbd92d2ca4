#include "capture/read_log.hpp"

#include "util/embedded.hpp"

namespace warpmend {

std::span<const EmbeddedFile> read_log_agent();

namespace {

constexpr std::string_view read_log_name = ".libwarpmend-reads.so";
constexpr std::string_view list_name = ".reads";

}  // namespace

Result<> start_read_log(const Path& folder) {
  return write_file(folder / read_log_name, read_log_agent().front().content).and_then([&] {
    return write_file(folder / list_name, "");
  });
}

void log_reads(Environment& environment, const Path& folder) {
  environment.append("LD_PRELOAD", folder / read_log_name, ':');
  environment.set("WARPMEND_READS", folder / list_name);
}

Result<Strings> logged_reads(const Path& folder) {
  return read_file(folder / list_name, 256 * mebibyte).map([](const std::string& list) {
    return split(list, {"\0", 1});
  });
}

}  // namespace warpmend
