#include "trial/test_cases.hpp"

#include <cstdlib>
#include <map>
#include <pugixml.hpp>

#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::size_t longest_message = 500;

double seconds_in(const std::string& text) {
  const double seconds = std::strtod(text.c_str(), nullptr);
  return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

CaseResult junit_case(const pugi::xml_node& node) {
  const std::string name = node.attribute("name").value();
  const std::string group = node.attribute("classname").value();
  CaseResult result{.name = group.empty() || group == name ? name : format("{}.{}", group, name),
                    .seconds = seconds_in(node.attribute("time").value())};
  const std::string_view status = node.attribute("status").value();
  if (status == "notrun" || status == "disabled") result.status = CaseStatus::skipped;
  for (const auto* tag : {"skipped", "error", "failure"}) {
    const auto child = node.child(tag);
    if (child.empty()) continue;
    const std::string_view message = child.attribute("message").value();
    result.status = tag == std::string_view("skipped") ? CaseStatus::skipped : CaseStatus::fail;
    result.message = shortened(trim(message.empty() ? child.text().get() : message), longest_message);
  }
  return result;
}

CaseResult dashboard_case(const pugi::xml_node& node) {
  const std::string_view status = node.attribute("Status").value();
  const auto otherwise = status == "failed" ? CaseStatus::fail : CaseStatus::skipped;
  return {.name = node.child_value("Name"), .status = status == "passed" ? CaseStatus::pass : otherwise};
}

struct CaseFinder : pugi::xml_tree_walker {
  std::vector<CaseResult> cases;

  bool for_each(pugi::xml_node& node) override {
    const std::string_view tag = node.name();
    if (tag == "testcase") cases.push_back(junit_case(node));
    if (tag == "Test" && !node.attribute("Status").empty()) cases.push_back(dashboard_case(node));
    return true;
  }
};

}  // namespace

std::string_view id_of(CaseStatus status) {
  switch (status) {
    case CaseStatus::pass: return "pass";
    case CaseStatus::fail: return "fail";
    case CaseStatus::skipped: return "skipped";
  }
  unreachable();
}

std::vector<CaseResult> cases_in_ctest_log(std::string_view log) {
  static const Pattern line(
      R"((?m)^ *(?:\d+/\d+)? +Test +#\d+: (.+?) \.*(?:   |\*\*\*)(\S.*?) *(\d+\.\d+) sec\r?$)");
  std::vector<CaseResult> cases;
  for (const auto& match : line.find_all(log)) {
    const auto word = match[2];
    CaseResult result{.name = std::string(match[1]), .seconds = seconds_in(std::string(match[3]))};
    if (word != "Passed") {
      result.status =
          word == "Skipped" || contains(word, "Disabled") ? CaseStatus::skipped : CaseStatus::fail;
      result.message = shortened(word, longest_message);
    }
    cases.push_back(std::move(result));
  }
  return cases;
}

Result<std::vector<CaseResult>> cases_in_xml(std::string_view xml) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(xml.data(), xml.size()); !parsed)
    return fail(format("it is not XML: {} at byte {}", parsed.description(), parsed.offset));
  CaseFinder finder;
  document.traverse(finder);
  return std::move(finder.cases);
}

void merge_cases(std::vector<CaseResult>& cases, const std::vector<CaseResult>& more) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < cases.size(); ++i) places[cases[i].name] = i;
  for (const auto& result : more) {
    const auto [place, is_new] = places.try_emplace(result.name, cases.size());
    if (is_new) cases.push_back(result);
    auto& known = cases[place->second];
    if (known.status != CaseStatus::fail && result.status != CaseStatus::skipped) known = result;
  }
}

}  // namespace warpmend
