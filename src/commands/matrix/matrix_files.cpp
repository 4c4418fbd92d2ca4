#include <algorithm>
#include <utility>

#include "commands/matrix/matrix_report.hpp"
#include "os/own_process.hpp"
#include "render/html_page.hpp"
#include "render/junit.hpp"
#include "render/markdown.hpp"
#include "render/private_text.hpp"
#include "render/redaction.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

JunitOutcome junit_outcome(CaseStatus status) {
  switch (status) {
    case CaseStatus::pass: return JunitOutcome::passed;
    case CaseStatus::fail: return JunitOutcome::failure;
    case CaseStatus::skipped: return JunitOutcome::skipped;
  }
  unreachable();
}

JunitOutcome junit_outcome(CellStatus status, CellSkip skip) {
  switch (status) {
    case CellStatus::pass: return JunitOutcome::passed;
    case CellStatus::build_failed:
    case CellStatus::test_failed: return JunitOutcome::failure;
    case CellStatus::skipped: return skip >= CellSkip::blocked ? JunitOutcome::error : JunitOutcome::skipped;
  }
  unreachable();
}

Tone tone_of(CaseStatus status) {
  switch (status) {
    case CaseStatus::pass: return Tone::good;
    case CaseStatus::fail: return Tone::bad;
    case CaseStatus::skipped: return Tone::faint;
  }
  unreachable();
}

Tone tone_of(WorkaroundNeed need) {
  switch (need) {
    case WorkaroundNeed::needed: return Tone::caution;
    case WorkaroundNeed::no_longer_needed: return Tone::good;
    case WorkaroundNeed::too_few_runs: return Tone::plain;
    case WorkaroundNeed::does_not_help: return Tone::bad;
    case WorkaroundNeed::not_run: return Tone::faint;
  }
  unreachable();
}

Tone tone_of(CellStatus status, CellSkip skip) {
  switch (status) {
    case CellStatus::pass: return Tone::good;
    case CellStatus::build_failed:
    case CellStatus::test_failed: return Tone::bad;
    case CellStatus::skipped: return skip > CellSkip::known_bad ? Tone::caution : Tone::faint;
  }
  unreachable();
}

/// A page of a thousand cells must still open.
std::size_t room_for_logs(const Matrix& matrix) {
  return std::clamp<std::size_t>(16 * mebibyte / matrix.cells.size(), 2048, mebibyte / 4);
}

Markup badge_of(const MatrixCell& cell) {
  return html_badge(status_in_words(cell), tone_of(cell.status, cell.not_run.kind));
}

std::string anchor_of(const Matrix& matrix, const MatrixCell& cell) {
  return format("cell-{}", &cell - matrix.cells.data() + 1);
}

Markup grid_html(const Matrix& matrix) {
  const MatrixGrid grid(matrix);
  std::vector<std::vector<Markup>> rows{{Markup::text("Setup")}};
  append(rows.front(), mapped(grid.toolchains, Markup::text));
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    rows.push_back({Markup::text(grid.setups[i].empty() ? "as it is" : grid.setups[i])});
    for (const auto* cell : grid.rows[i])
      rows.back().push_back(
          cell ? Markup::element("a", {{"href", "#" + anchor_of(matrix, *cell)}, {"title", cell->reason}},
                                 badge_of(*cell))
               : Markup());
  }
  return html_table(rows);
}

Markup workaround_html(const Matrix& matrix, std::size_t number) {
  std::vector<std::vector<Markup>> rows{
      {Markup::text("Cell"), Markup::text("Verdict"), Markup::text("Evidence")}};
  for (const auto& cell : matrix.cells) {
    if (cell.jobs.empty()) continue;
    const auto& result = cell.workarounds[number];
    const auto tone = tone_of(result.need);
    rows.push_back({Markup::text(cell.title()), html_badge(need_in_words(result.need), tone),
                    Markup::text(result.detail)});
  }
  return html_text("h2", format("Is {} still needed?", matrix.workarounds[number])) + html_table(rows);
}

Markup cell_html(const Matrix& matrix, const MatrixCell& cell) {
  std::vector<std::pair<std::string, std::string>> facts;
  if (cell.compilers) facts.emplace_back("compilers", cell.compilers->title());
  if (!cell.reason.empty()) facts.emplace_back("reason", cell.reason);
  if (cell.cause) facts.emplace_back("cause", cell.cause->summary);
  if (cell.outputs) facts.emplace_back("outputs", id_of(*cell.outputs));
  if (!cell.logs.empty()) facts.emplace_back("took", duration_in_words(cell.record.seconds));
  auto html = Markup::element("h3", {{"id", anchor_of(matrix, cell)}},
                              Markup::text(cell.title() + " ") + badge_of(cell)) +
              html_facts(facts);
  std::vector<std::vector<Markup>> tests{
      {Markup::text("Test"), Markup::text("Result"), Markup::text("Message")}};
  for (const auto& test : cell.record.cases) {
    const auto tone = tone_of(test.status);
    tests.push_back(
        {Markup::text(test.name), html_badge(id_of(test.status), tone), Markup::text(test.message)});
  }
  if (tests.size() > 1)
    html += Markup::element("details",
                            html_text("summary", counted(tests.size() - 1, "test")) + html_table(tests));
  if (!cell.logs.empty())
    html += Markup::element(
        "details", html_text("summary", "Log") + html_text("pre", logs_of(cell, room_for_logs(matrix))));
  return html;
}

/// From the start of a line, so that no secret is parted from the name that shows it to be one.
std::string end_of(std::string_view log, std::size_t most) {
  const auto line_end = log.find('\n', log.size() - most);
  if (line_end < log.size() - 1) return std::string(log.substr(line_end + 1));
  const auto line = redacted(log.substr(log.rfind('\n', log.size() - most) + 1), own_environment());
  return line.substr(line.size() - std::min(line.size(), most));
}

void add_needs(Markdown& page, const Matrix& matrix, const MatrixCell& cell) {
  const auto* separator = "";
  for (std::size_t i = 0; i < cell.workarounds.size(); ++i) {
    const auto need = cell.workarounds[i].need;
    if (need == WorkaroundNeed::no_longer_needed) continue;
    page.markup(std::exchange(separator, ", ")).markup(need == WorkaroundNeed::needed ? "" : "perhaps ");
    page.code(matrix.workarounds[i]);
  }
}

}  // namespace

std::string logs_of(const MatrixCell& cell, std::size_t most) {
  std::string all;
  for (const auto& file : cell.logs) {
    const auto log = read_start(file, 16 * mebibyte);
    all += format("--- {} ---\n", file.stem().string());
    all += log.size() <= most / 2 ? log
                                  : format("{}\n[the whole log is {}]\n{}", shortened(log, most / 4),
                                           file.string(), end_of(log, most / 4));
    if (!all.ends_with('\n')) all += '\n';
  }
  return all;
}

std::string matrix_junit(const Matrix& matrix) {
  std::vector<JunitCase> cases;
  for (const auto& cell : matrix.cells) {
    const auto outcome = junit_outcome(cell.status, cell.not_run.kind);
    cases.push_back({cell.title(), cell.title(), "build and test", outcome,
                     cell.cause ? format("{}. {}", cell.reason, cell.cause->summary) : cell.reason,
                     cell.cause ? logs_of(cell, room_for_logs(matrix)) : "", cell.record.seconds});
    for (const auto& test : cell.record.cases) {
      cases.push_back({cell.title(), cell.title(), test.name, junit_outcome(test.status), test.message, "",
                       test.seconds});
    }
  }
  return junit_xml("warpmend matrix", cases);
}

std::string matrix_html(const Matrix& matrix) {
  std::vector<std::pair<std::string, std::string>> facts{{"cells", totals_in_words(matrix)},
                                                         {"build", matrix.commands.build}};
  if (!matrix.commands.test.empty()) facts.emplace_back("test", matrix.commands.test);
  if (matrix.reference) facts.emplace_back("reference", matrix.cells[*matrix.reference].title());
  if (const auto sandbox = matrix.sandbox()) facts.emplace_back("ran", sandbox_in_words(*sandbox));
  auto body = html_text("h1", "warpmend matrix") + html_facts(facts) + grid_html(matrix);
  for (std::size_t i = 0; i < matrix.workarounds.size(); ++i) body += workaround_html(matrix, i);
  if (!matrix.findings.empty()) body += html_text("h2", "Findings") + html_findings(matrix.findings);
  body += html_text("h2", "Each cell");
  for (const auto& cell : matrix.cells) body += cell_html(matrix, cell);
  return html_page("warpmend matrix", body);
}

std::string matrix_markdown(const Matrix& matrix) {
  const std::string mark = "<!-- warpmend matrix: the setups that passed -->\n\n";
  if (!has(mapped(matrix.cells, &MatrixCell::status), CellStatus::pass)) return mark + "No setup passed.\n";
  Markdown page;
  page.markup(mark + "| Toolchain | Compilers");
  std::string rule = "|---|---|";
  for (const auto& place : matrix.cells.front().setup) {
    page.markup(" | ");
    rule += "---|";
    if (place.is_option) {
      page.code(place.axis);
    } else {
      page.text(upper(place.axis.substr(0, 1)) + place.axis.substr(1));
    }
  }
  const bool has_needs = !matrix.workarounds.empty();
  page.markup(has_needs ? format(" | Needs |\n{}---|\n", rule) : format(" |\n{}\n", rule));
  for (const auto& cell : matrix.cells) {
    if (cell.status != CellStatus::pass) continue;
    page.markup("| ").code(cell.toolchain).markup(" | ").text(cell.compilers ? cell.compilers->title() : "");
    for (const auto& place : cell.setup) {
      const bool is_secret = place.is_option && names_a_secret(place.axis) && !is_placeholder(place.value);
      page.markup(" | ").code(is_secret ? "<token>" : place.value);
    }
    if (has_needs) add_needs(page.markup(" | "), matrix, cell);
    page.markup(" |\n");
  }
  return page.published();
}

}  // namespace warpmend
