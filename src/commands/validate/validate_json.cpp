#include <charconv>
#include <cmath>
#include <set>

#include "cli/saved_report.hpp"
#include "commands/validate/validate_report.hpp"
#include "commands/validate/validation_json.hpp"
#include "commands/validate/validation_summary.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_report = 512 * mebibyte;

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes)
    hex.append({"0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]});
  return hex;
}

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) {
    const auto digits = hex.substr(0, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
      throw Malformed("a result file's `hex` is garbled");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Json content_json(const ResultContent& content) {
  const auto& tolerance = content.rule.tolerance;
  Json json{{"file", content.rule.file},
            {"rtol", tolerance.relative},
            {"atol", tolerance.absolute},
            {"spikes", content.rule.spikes},
            {"time_tolerance", tolerance.time}};
  if (tolerance.ulps) json["ulp"] = *tolerance.ulps;
  if (tolerance.l2) json["l2"] = *tolerance.l2;
  const bool is_ascii = std::ranges::all_of(content.bytes, [](unsigned char c) { return c > 0 && c < 128; });
  json[is_ascii ? "text" : "hex"] = is_ascii ? content.bytes : to_hex(content.bytes);
  return json;
}

ResultContent content_in(const Json& json) {
  ResultContent content{{.file = json.at("file"),
                         .tolerance = {.absolute = json.at("atol"),
                                       .relative = json.at("rtol"),
                                       .time = json.at("time_tolerance")},
                         .spikes = json.at("spikes")},
                        json.contains("hex") ? from_hex(json.at("hex").get<std::string>())
                                             : json.at("text").get<std::string>()};
  if (!is_plain_name(content.rule.file)) throw Malformed("a result file's name is not a plain one");
  if (json.contains("ulp")) content.rule.tolerance.ulps = json.at("ulp").get<std::uint64_t>();
  if (json.contains("l2")) content.rule.tolerance.l2 = json.at("l2").get<double>();
  return content;
}

Json bug_json(const CompilerBug& bug) {
  return {{"id", bug.id},
          {"compiler", bug.compiler},
          {"first_affected", version_json(bug.versions.first)},
          {"first_unaffected", version_json(bug.versions.first_after)},
          {"effect", bug.effect},
          {"source", bug.source}};
}

Json result_json(const TestResult& result) {
  Json json{{"toolchain", result.toolchain}, {"test", result.test}};
  add_outcome(json, result.outcome);
  json["group"] = result.group;
  json["summary"] = result.summary;
  json["seconds"] = std::round(result.seconds * 1000) / 1000;
  if (!result.stage.empty()) json["stage"] = result.stage;
  if (result.change != StatusChange::none) json["change"] = id_of(result.change);
  if (!result.bug.empty()) json["bug"] = result.bug;
  if (!result.workaround.empty()) json["workaround"] = result.workaround;
  json["variants"] = trials_json(result.trials);
  if (!result.contents.empty()) json["files"] = mapped(result.contents, content_json);
  return json;
}

TestResult result_in(const Json& json) {
  return {.toolchain = json.at("toolchain"),
          .test = json.at("test"),
          .group = json.value("group", ""),
          .summary = json.value("summary", ""),
          .bug = json.value("bug", ""),
          .workaround = json.value("workaround", Strings()),
          .outcome = outcome_in(json),
          .stage = json.value("stage", ""),
          .seconds = json.value("seconds", 0.0),
          .trials = trials_in(json.value("variants", Json::array())),
          .contents = mapped(json.value("files", Json::array()), content_in)};
}

Json check_json(const CrossCheck& check) {
  return {{"test", check.test},
          {"reference", check.reference},
          {"toolchain", check.toolchain},
          {"verdict", id_of(check.agreement)},
          {"detail", check.detail}};
}

Result<Validation> validation_in(const Json& report) {
  if (!report.contains("results") || !report.at("results").is_array())
    return fail("it is the report of another command than `warpmend validate --json`");
  Validation validation{.toolchains = mapped(report.value("toolchains", Json::array()), toolchain_in),
                        .results = mapped(report.at("results"), result_in)};
  std::set<std::string> named;
  for (const auto& toolchain : validation.toolchains) named.insert(toolchain.name);
  for (const auto& result : validation.results) {
    if (named.insert(result.toolchain).second) validation.toolchains.push_back({.name = result.toolchain});
  }
  for (const auto& check : report.value("comparisons", Json::array())) {
    if (check.at("verdict").get<std::string>() == id_of(Agreement::different))
      validation.cross_checks.push_back(
          {check.at("test"), check.at("reference"), check.at("toolchain"), Agreement::different});
  }
  return check_size(validation).map([&] { return std::move(validation); });
}

}  // namespace

std::string validation_json(const Validation& validation) {
  auto report = start_report(validation.findings);
  report["toolchains"] = mapped(validation.toolchains, toolchain_json);
  report["results"] = mapped(validation.results, result_json);
  report["comparisons"] = mapped(validation.cross_checks, check_json);
  report["bugs"] = mapped(validation.bugs, bug_json);
  if (validation.sandbox) report["sandbox"] = id_of(*validation.sandbox);
  return dump_report(report);
}

Result<Validation> parse_saved_validation(std::string_view text) {
  return parse_saved_report(text, "validate", validation_in);
}

Result<Validation> read_saved_validation(const Path& path) {
  return read_saved_report(path, largest_report, parse_saved_validation);
}

}  // namespace warpmend
