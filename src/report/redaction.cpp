#include "report/redaction.hpp"

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "base/pattern.hpp"

namespace warpmend {
namespace {

/// Group 1 is kept, and the rest of the match replaced. Further groups are names to remove everywhere.
struct Scrub {
  Pattern pattern;
  std::string replacement;
};

const std::vector<Scrub>& scrubs() {
  static const std::vector<Scrub> all{
      {Pattern(R"((://)[^/\s@]+@)"), "<credentials>@"},
      {Pattern(
           R"(()\b(?:gh[pousr]_|github_pat_|glpat-|hf_|sk-|xox[a-z]-|pypi-|npm_|nvapi-|AKIA|ASIA|AIza|eyJ)[\w.-]{16,})"),
       "<token>"},
      {Pattern(R"((?i)(\b(?:Bearer|Basic) +)[\w.~+/=-]{12,})"), "<token>"},
      {Pattern(
           R"((?i)((?:token|secret|passw(?:or)?d|credentials?|[_-]key|apikey|signature|\bsig)["']?(?:=|: +)|--(?:token|password) +)(?:"[^"]+"|'[^']+'|[^\s&"']{4,}))"),
       "<token>"},
      {Pattern(
           R"((?i)()(?:\b[a-z]:|/mnt/[a-z]|/[a-z])[\\/]+Users[\\/]+(?:([^\\/:"'<>\n]{1,40}?)([\\/])|([\w.-]+)))"),
       "~"},
      {Pattern(R"(()(?:/[\w.-]+)*?/(?:home\d*|homes|[Uu]sers?)/(?:[a-z]/)?([\w.@-]+))"), "~"},
      {Pattern(R"((^|[\s"'=:(]|-[IL])/root\b)"), "~"},
      {Pattern(R"(()\b([A-Za-z][\w.+-]*)@([A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)+|[a-z][\w-]*[a-z0-9]\b))"),
       "<user>@<host>"},
      {Pattern(R"((^|\s)([A-Za-z][\w.-]*):\d+:\d+ \[\d+\])"), "<host>"},
      {Pattern(R"((^[A-Z][a-z]{2} +\d+ [\d:]{8} )(\S+))"), "<host>"},
      {Pattern(R"((?i)(\b(?:host(?:name)?|node(?:name)?) *[:=] *)([A-Za-z][\w.-]*\d[\w.-]*))"), "<host>"},
      {Pattern(R"((^\[|srun: error: )([A-Za-z][\w.-]*)(:\d+\]|: task))"), "<host>"},
      {Pattern(R"(()\b[\w.-]+\.(?:local|internal|corp|lan|intranet)\b)"), "<host>"},
      {Pattern(R"((^|[\s<(\[=/@])(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+\b)"), "<address>"},
  };
  return all;
}

/// Accounts that name nobody, and that are ordinary words in messages.
bool is_generic(const std::string& name) {
  constexpr auto generic =
      std::to_array<std::string_view>({"user", "root", "runner", "ubuntu", "admin", "build", "test", "public",
                                       "localhost", "cuda", "nvidia", "git"});
  return name.size() < 3 || has(generic, lower(name));
}

std::string scrubbed(std::string text, Strings& names) {
  for (const auto& scrub : scrubs()) {
    text = scrub.pattern.replace(text, [&](const Match& match) {
      static const Pattern symbol(R"(@(?:plt$|got$|lib[\w.-]+\.so))");
      if (symbol.found_in(match[0])) return std::string(match[0]);
      std::string ending;
      for (std::size_t group = 2; group < match.size(); ++group) {
        const bool is_name = match[group].find_first_of("\\/:") == std::string_view::npos;
        if (is_name) add_unique(names, std::string(match[group]));
        if (!is_name) ending = match[group];
      }
      return std::string(match[1]).append(scrub.replacement).append(ending);
    });
  }
  return text;
}

template <typename Change>
void change_texts(std::vector<Finding>& findings, Change change) {
  for (auto& finding : findings) {
    change(finding.summary);
    for (auto& evidence : finding.evidence) change(evidence.text);
    for (auto& remedy : finding.remedies) {
      change(remedy.summary);
      change(remedy.command);
      change(remedy.detail);
    }
  }
}

}  // namespace

std::vector<Finding> redacted(std::vector<Finding> findings, const Strings& private_names) {
  auto names = private_names;
  change_texts(findings, [&](std::string& text) { text = scrubbed(std::move(text), names); });
  // No user or host has a longer name, and the pattern has a limit.
  std::erase_if(names, [](const std::string& name) { return is_generic(name) || name.size() > 255; });
  if (names.empty()) return findings;
  std::ranges::sort(names, std::ranges::greater(), &std::string::size);
  const auto any_name =
      Pattern::compile(R"((\b|_)(?:)" + join(mapped(names, Pattern::escape), "|") + R"()(\b|_))");
  if (!any_name) return {};
  change_texts(findings, [&](std::string& text) {
    text = any_name->replace(
        text, [](const Match& match) { return std::string(match[1]).append("<name>").append(match[2]); });
  });
  return findings;
}

}  // namespace warpmend
