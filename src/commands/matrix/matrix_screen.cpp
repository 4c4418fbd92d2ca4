#include <algorithm>
#include <map>

#include "commands/matrix/matrix_report.hpp"
#include "render/findings_screen.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_listed = 20;

void add_grid(Screen& screen, const Matrix& matrix, std::size_t width) {
  const MatrixGrid grid(matrix);
  std::vector<Strings> rows{{"Toolchain"}};
  const bool is_plain = grid.setups == Strings{""};
  for (const auto& setup : grid.setups) rows.front().push_back(is_plain ? "Result" : setup);
  std::ranges::replace(rows.front(), std::string(), std::string("as it is"));
  for (std::size_t column = 0; column < grid.toolchains.size(); ++column) {
    rows.push_back({grid.toolchains[column]});
    for (const auto& row : grid.rows) rows.back().push_back(row[column] ? status_in_words(*row[column]) : "");
  }
  // Toolchains go down the side while the setups fit across.
  if (join(rows.front(), "    ").size() + rows.back().front().size() > width) {
    std::vector<Strings> turned(rows.front().size());
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) turned[i].push_back(row[i]);
    }
    turned.front().front() = "Setup";
    rows = std::move(turned);
  }
  screen.table(rows);
}

void add_workarounds(Screen& screen, const Matrix& matrix) {
  for (std::size_t i = 0; i < matrix.workarounds.size(); ++i) {
    screen.blank().label("Need").prose(format("Is {} still needed?", matrix.workarounds[i]), Tone::strong);
    for (const auto& cell : matrix.cells) {
      const auto& result = cell.workarounds[i];
      if (cell.jobs.empty()) continue;
      screen.prose(format("{}: {}", cell.title(), need_in_words(result.need)),
                   result.need == WorkaroundNeed::no_longer_needed ? Tone::good : Tone::caution);
      if (!result.detail.empty()) screen.prose(result.detail, Tone::faint);
    }
  }
}

void add_reasons(Screen& screen, const Matrix& matrix) {
  std::size_t listed = 0;
  Strings skips;
  for (const auto& cell : matrix.cells) {
    if (cell.status == CellStatus::pass || has(skips, cell.reason) || ++listed > most_listed) continue;
    if (listed == 1) screen.blank();
    if (cell.status == CellStatus::skipped) {
      skips.push_back(cell.reason);
      screen.label("Skipped", Tone::caution).prose(format("{}: {}", cell.title(), cell.reason));
    } else {
      screen.label("Failed", Tone::bad).prose(format("{}: {}", cell.title(), cell.reason));
      screen.verbatim(cell.logs.back().native(), Tone::faint);
    }
  }
  if (listed > most_listed)
    screen.prose(format("and {} more; --html and --json have them all", listed - most_listed));
}

}  // namespace

MatrixGrid::MatrixGrid(const Matrix& matrix) {
  std::map<std::string, std::size_t> places;
  for (const auto& cell : matrix.cells) add_unique(toolchains, cell.toolchain);
  for (const auto& cell : matrix.cells) {
    const auto [place, is_new] = places.try_emplace(cell.setup_in_words(), setups.size());
    if (is_new) setups.push_back(place->first);
    if (is_new) rows.emplace_back(toolchains.size());
    rows[place->second][std::ranges::find(toolchains, cell.toolchain) - toolchains.begin()] = &cell;
  }
}

std::string status_in_words(const MatrixCell& cell) {
  if (cell.not_run.kind == CellSkip::pre_empted) return "pre-empted";
  if (cell.outputs == Agreement::different && cell.record.failed_runs == 0) return "output differs";
  return replace_all(cell.not_run.kind >= CellSkip::lost ? id_of(cell.not_run.kind) : id_of(cell.status), "-",
                     " ");
}

std::string need_in_words(WorkaroundNeed need) {
  return need == WorkaroundNeed::too_few_runs ? "too few runs to tell" : replace_all(id_of(need), "-", " ");
}

std::string totals_in_words(const Matrix& matrix) {
  const auto passed = std::ranges::count(matrix.cells, CellStatus::pass, &MatrixCell::status);
  const auto skipped = std::ranges::count(matrix.cells, CellStatus::skipped, &MatrixCell::status);
  return format("{} passed, {} failed, {} skipped", passed, std::ssize(matrix.cells) - passed - skipped,
                skipped);
}

std::string matrix_screen(const Matrix& matrix, Style style) {
  Screen screen(style);
  add_grid(screen, matrix, style.width);
  add_workarounds(screen, matrix);
  add_reasons(screen, matrix);
  auto findings = matrix.findings;
  findings.resize(std::min(findings.size(), most_listed));
  if (!findings.empty()) add_findings(screen.blank(), findings);
  screen.blank().label("Cells").prose(totals_in_words(matrix));
  if (const auto sandbox = matrix.sandbox())
    screen.prose(format("They ran {}", sandbox_in_words(*sandbox)), Tone::faint);
  if (matrix.reference)
    screen.prose("Outputs were compared with those of " + matrix.cells[*matrix.reference].title());
  if (matrix.reused_jobs > 0)
    screen.prose(format("{} of {} came from an earlier run; --fresh runs all again", matrix.reused_jobs,
                        counted(matrix.jobs.size(), "build")),
                 Tone::faint);
  return screen.text();
}

}  // namespace warpmend
