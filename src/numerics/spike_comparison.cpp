#include "numerics/spike_comparison.hpp"

#include <algorithm>
#include <map>

#include "numerics/column_names.hpp"
#include "numerics/spike_matching.hpp"
#include "numerics/titles.hpp"
#include "numerics/tokens.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

SampledLines lines_of_kind(const SpikeList& list, bool comments) {
  SampledLines lines;
  for (const auto& line : list.other_lines) {
    if (is_comment_line(line.text) == comments) lines.push_back(&line);
  }
  return lines;
}

/// As in any text: where both files have titles of their own, or comments, those differ.
void compare_other_lines(const SpikeList& reference, const SpikeList& candidate, UnpairedLines unpaired) {
  for (const bool comments : {false, true}) {
    auto ours = lines_of_kind(reference, comments);
    auto theirs = lines_of_kind(candidate, comments);
    remove_common_lines(ours, theirs);
    for (const auto* line : ours)
      unpaired.add("reference", line->number, line->text, theirs.empty() && is_title(line->text));
    for (const auto* line : theirs)
      unpaired.add("candidate", line->number, line->text, ours.empty() && is_title(line->text));
  }
}

std::string name_of(const FurtherColumn& column) {
  return column.name.empty() ? format("{}", column.place + 1) : shortened(column.name, 40);
}

struct SpikeRow {
  double time = 0;
  Strings values;

  auto operator<=>(const SpikeRow&) const = default;
};

/// Each cell's spikes in order of time, with the values of `columns`.
std::map<std::int64_t, std::vector<SpikeRow>> rows_by_cell(const std::vector<Spike>& spikes,
                                                           const std::vector<FurtherColumn*>& columns) {
  std::map<std::int64_t, std::vector<SpikeRow>> cells;
  for (std::size_t i = 0; i < spikes.size(); ++i) {
    cells[spikes[i].cell].push_back({spikes[i].time, mapped(columns, [&](FurtherColumn* column) {
                                       return std::move(column->values[i]);
                                     })});
  }
  for (auto& [cell, rows] : cells) std::ranges::sort(rows);
  return cells;
}

void compare_values(const SpikeList& reference, const std::vector<FurtherColumn*>& our_columns,
                    const SpikeList& candidate, const std::vector<FurtherColumn*>& their_columns,
                    ComparedPart& part) {
  auto theirs = rows_by_cell(candidate.spikes, their_columns);
  for (const auto& [cell, rows] : rows_by_cell(reference.spikes, our_columns)) {
    const auto& partners = theirs[cell];
    if (partners.size() != rows.size()) {
      set_aside(part.set_aside, "cell",
                "from the comparison of further columns, since its spikes differ in number")
          .add(format("cell {}", cell));
      continue;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [ours, other] = std::ranges::mismatch(rows[i].values, partners[i].values);
      if (ours == rows[i].values.end()) continue;
      part.text.add(format(R"(column {} of cell {} at time {}: "{}" against "{}")",
                           name_of(*our_columns[ours - rows[i].values.begin()]), cell, rows[i].time,
                           shortened(*ours, 60), shortened(*other, 60)));
    }
  }
}

/// A column that only one file has is harmless if every spike has a value in it, and none tells of a failure.
void take_out_columns(const SpikeList& list, std::string_view side, const CompareOptions& options,
                      ComparedPart& part) {
  for (const auto& column : list.further_columns) {
    const auto is_suspect = [](const std::string& value) {
      return value.empty() ||
             (value.find_first_not_of("+-.0123456789e") != std::string::npos && tells_outcome(value));
    };
    if (options.allows_titles && std::ranges::none_of(column.values, is_suspect)) {
      set_aside(part.set_aside, "column", format("besides the time and the cell that only the {} has", side))
          .add(format("column {}", name_of(column)));
    } else {
      part.shape.add(format("only the {} has values in column {}", side, name_of(column)));
    }
  }
}

void compare_further_columns(SpikeList& reference, SpikeList& candidate, const CompareOptions& options,
                             ComparedPart& part) {
  auto& ours = reference.further_columns;
  auto& theirs = candidate.further_columns;
  if (ours.empty() || theirs.empty()) {
    take_out_columns(reference, "reference", options, part);
    take_out_columns(candidate, "candidate", options, part);
    return;
  }
  const bool are_named = !ours.front().name.empty() && !theirs.front().name.empty();
  const auto names_of = [&](const std::vector<FurtherColumn>& columns) {
    return mapped(columns, [&](const FurtherColumn& column) {
      return are_named ? name_of(column) : format("further {}", &column - columns.data() + 1);
    });
  };
  const auto places = pair_column_names(names_of(ours), names_of(theirs));
  report_column_pairs(names_of(ours), names_of(theirs), places, part);
  std::vector<FurtherColumn*> our_columns;
  std::vector<FurtherColumn*> their_columns;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == no_column) continue;
    our_columns.push_back(&ours[places[i]]);
    their_columns.push_back(&theirs[i]);
  }
  compare_values(reference, our_columns, candidate, their_columns, part);
}

void set_named_columns_aside(const SpikeColumns& columns, ComparedPart& part) {
  for (std::size_t i = 0; i < columns.named; ++i) {
    if (i != columns.time && i != columns.cell)
      set_aside(part.set_aside, "column", "because of --spike-columns").add(format("column {}", i + 1));
  }
}

}  // namespace

ComparedPart compare_spikes(const ResultFile& reference, const ResultFile& candidate,
                            const CompareOptions& options, const NoiseLevel& noise) {
  ComparedPart part;
  auto ours = read_spikes(reference, "reference", options, part);
  auto theirs = read_spikes(candidate, "candidate", options, part);
  if (options.spike_columns) set_named_columns_aside(*options.spike_columns, part);
  if (!ours.time_unit.empty() && !theirs.time_unit.empty() && ours.time_unit != theirs.time_unit)
    part.shape.add(
        format("the reference has times in {}, the candidate in {}", ours.time_unit, theirs.time_unit));
  compare_other_lines(ours, theirs, {options, part});
  compare_further_columns(ours, theirs, options, part);
  part.spikes = match_spikes(std::move(ours.spikes), std::move(theirs.spikes),
                             std::max(options.tolerance.time, NoiseLevel::margin * noise.time_shift));
  const auto& spikes = *part.spikes;
  // Noise may drop a spike here and there, but it does not silence a cell.
  const bool fails = spikes.unmatched() > NoiseLevel::margin * noise.unmatched_spikes ||
                     !spikes.silent_cells.empty() || !spikes.woken_cells.empty();
  if (spikes.drift_begins) part.agreement = fails ? Agreement::different : Agreement::within_tolerance;
  if (spikes.cells == 0) part.notes.emplace_back("Neither file holds a spike.");
  return part;
}

}  // namespace warpmend
