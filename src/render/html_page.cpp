#include "render/html_page.hpp"

#include "util/enums.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

Tone tone_for(Severity severity) {
  switch (severity) {
    case Severity::error: return Tone::bad;
    case Severity::warning: return Tone::caution;
    case Severity::note: return Tone::faint;
  }
  unreachable();
}

constexpr std::string_view head = R"(<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2128; --faint: #5d6773; --paper: #fff; --panel: #f4f6f8;
  --line: #d5dae0; --good: #17753a; --bad: #c4262e; --caution: #9a6200; --plain: #2563b8; }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ee; --faint: #98a3b0; --paper: #14181d;
  --panel: #1e242b; --line: #39424d; --good: #55c47e; --bad: #ff7b80; --caution: #e3ad45; --plain: #74aaf5; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 64rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.2rem; margin-top: 2rem; } h3 { font-size: 1rem; margin-bottom: .3rem; }
a { color: inherit; text-decoration: none; } a:hover { text-decoration: underline; }
.wide { overflow-x: auto; } table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0; border-bottom: 1px solid var(--line); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1rem 1.2rem; } dd { margin: 0; }
dt, small, figcaption { color: var(--faint); }
pre { background: var(--panel); padding: .5rem .7rem; margin: .4rem 0; white-space: pre-wrap; font-size: 13px; }
.plain, .strong { --tone: var(--plain); } .good { --tone: var(--good); } .bad { --tone: var(--bad); }
.caution { --tone: var(--caution); } .faint { --tone: var(--faint); }
.badge { color: var(--tone); border: 1px solid; border-radius: .3em; padding: 0 .4em; white-space: nowrap; }
.badge.bad, .badge.caution { color: var(--paper); background: var(--tone); border-color: var(--tone); }
.finding { border-left: 3px solid var(--tone); padding-left: .8rem; margin: 1rem 0; } .finding p { margin: .2rem 0; }
:target { outline: 2px solid var(--plain); outline-offset: 4px; } summary { cursor: pointer; }
figure { margin: 1.2rem 0; } figcaption .badge { margin-left: .5em; font-size: 13px; }
svg { width: 100%; height: auto; font-size: 12px; } svg text { fill: var(--faint); }
svg .grid { stroke: var(--line); } svg .marks { stroke: var(--tone); fill: none; }
</style>
)";

std::string class_of(Tone tone) {
  switch (tone) {
    case Tone::plain: return "plain";
    case Tone::strong: return "strong";
    case Tone::good: return "good";
    case Tone::bad: return "bad";
    case Tone::caution: return "caution";
    case Tone::faint: return "faint";
  }
  unreachable();
}

Markup remedy_html(const Remedy& remedy) {
  auto line = Markup::text(remedy.summary + " ");
  if (remedy.status != Verdict::untested) line += html_badge(id_of(remedy.status), tone_of(remedy.status));
  if (!remedy.detail.empty()) line += html_text("small", " " + remedy.detail);
  return Markup::element("p", line) + (remedy.command.empty() ? Markup() : html_text("pre", remedy.command));
}

}  // namespace

std::string html_page(std::string_view title, const Markup& body) {
  const auto page = Markup::trusted(format("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n{}", head)) +
                    html_text("title", title) + Markup::trusted("\n</head>\n<body>\n") + body;
  return page.published() + "\n</body>\n</html>\n";
}

Markup html_text(std::string_view tag, std::string_view text) {
  return Markup::element(tag, Markup::text(text));
}

Markup html_badge(std::string_view text, Tone tone) {
  return Markup::element("span", {{"class", "badge " + class_of(tone)}}, Markup::text(text));
}

Markup html_table(const std::vector<std::vector<Markup>>& rows) {
  Markup table;
  for (const auto& row : rows) {
    Markup cells;
    for (const auto& cell : row) cells += Markup::element(&row == rows.data() ? "th" : "td", cell);
    table += Markup::element("tr", cells) + Markup::trusted("\n");
  }
  return Markup::element("div", {{"class", "wide"}}, Markup::element("table", table));
}

Markup html_facts(const std::vector<std::pair<std::string, std::string>>& facts) {
  Markup list;
  for (const auto& [name, value] : facts) list += html_text("dt", name) + html_text("dd", value);
  return Markup::element("dl", list);
}

Markup html_findings(const std::vector<Finding>& findings) {
  Markup all;
  for (const auto& finding : findings) {
    auto content = html_text("p", finding.summary);
    std::string evidence;
    for (const auto& line : finding.evidence) evidence += line.text + "\n";
    if (!evidence.empty()) content += html_text("pre", evidence);
    for (const auto& remedy : finding.remedies) content += remedy_html(remedy);
    const auto tone = tone_for(finding.severity);
    all += Markup::element("div", {{"class", "finding " + class_of(tone)}}, content) + Markup::trusted("\n");
  }
  return all;
}

Markup html_marks(std::string path, Tone tone, double width) {
  return Markup::element("path",
                         {{"class", "marks " + class_of(tone)},
                          {"stroke-width", format("{:.3g}", width)},
                          {"d", std::move(path)}},
                         {});
}

}  // namespace warpmend
