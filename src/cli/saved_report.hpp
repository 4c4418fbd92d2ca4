#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "os/files.hpp"
#include "render/report_json.hpp"
#include "util/format.hpp"

namespace warpmend {

/// Checks the schema of what `warpmend COMMAND --json` printed. What `visit` throws means that it is damaged.
Result<> visit_saved_report(std::string_view text, std::string_view command,
                            const std::function<void(const Json&)>& visit);
Result<std::string> decode_saved_report(std::string_view stored, std::size_t limit);

template <typename Value>
Result<Value> parse_saved_report(std::string_view text, std::string_view command,
                                 Result<Value> (*read)(const Json&)) {
  Result<Value> value;
  const auto visited = visit_saved_report(text, command, [&](const Json& report) { value = read(report); });
  return visited.and_then([&] { return std::move(value); });
}

/// The error names the file.
template <typename Value>
Result<Value> read_saved_report(const Path& path, std::size_t limit,
                                Result<Value> (*parse)(std::string_view)) {
  const auto stored = read_file(path, limit);
  if (!stored) return fail(stored.error());
  return decode_saved_report(*stored, limit).and_then(parse).map_error([&](const Error& error) {
    return error.within("cannot read " + path.string());
  });
}

}  // namespace warpmend
