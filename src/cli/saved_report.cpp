#include "cli/saved_report.hpp"

#include <utility>

#include "diagnose/log/log_decoder.hpp"

namespace warpmend {
namespace {

/// A report that is copied out of an issue brings its Markdown fence along.
std::string_view without_fence(std::string_view text) {
  text = trim(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  const auto start = text.find('\n');
  if (!text.starts_with("```") || !text.ends_with("```") || start == std::string_view::npos) return text;
  return text.substr(start, text.rfind('\n') - start);
}

}  // namespace

Result<> visit_saved_report(std::string_view text, std::string_view command,
                            const std::function<void(const Json&)>& visit) {
  try {
    const auto report = parse_saved_json(without_fence(text));
    if (!report.is_object() || !report.contains("schema"))
      return fail("it has no `schema`, so it is no report of warpmend's");
    if (report.at("schema") != schema_version) {
      return fail(format("it has schema {}, and this warpmend reads {}",
                         shortened(report.at("schema").dump(), 20), schema_version));
    }
    visit(report);
    return {};
  } catch (const Json::parse_error& error) {
    return fail(
        format("it is not JSON from byte {} on; save one with `warpmend {} --json`", error.byte, command));
  } catch (const std::exception& error) {
    return fail(format("it is damaged: {}", reason_of(error)));
  }
}

Result<std::string> decode_saved_report(std::string_view stored, std::size_t limit) {
  if (trim(stored).empty()) return fail("it is empty");
  // Reports travel like logs: PowerShell saves them as UTF-16.
  std::string text;
  const auto keep = [&](std::string_view piece) { text += piece.substr(0, limit - text.size()); };
  return decode_log([&]() -> Result<std::string_view> { return std::exchange(stored, {}); }, keep).map([&] {
    return std::move(text);
  });
}

}  // namespace warpmend
