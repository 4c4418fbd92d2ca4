#include "numerics/spike_reader.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "numerics/titles.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_spikes = 200'000'000;
constexpr std::size_t most_spike_columns = 64;

/// Collects the rows of a file. `unit` names a row in errors: "line".
class SpikeCollector {
 public:
  SpikeCollector(const ResultFile& file, std::string_view unit, SpikeColumns columns, bool allows_nan)
      : file_(file), unit_(unit), columns_(columns), allows_nan_(allows_nan) {}

  SpikeList& list() { return list_; }

  void add_row(const ValueTokens& row, std::uint64_t position) {
    position_ = position;
    const auto time = number_in(row, columns_.time);
    const auto cell = number_in(row, columns_.cell);
    if (!std::isfinite(time.value)) refuse(format("a spike's time is {}", time.value));
    if (time.residue != 0) refuse("its time has more digits than a double holds");
    if (cell.value != std::floor(cell.value) || std::abs(cell.value) >= 0x1p63) {
      refuse(format("{} is no cell number. If it is the time, name the columns: --spike-columns cell,time",
                    cell.value));
    }
    if (list_.spikes.size() == most_spikes) refuse("it is past the limit of 200 million spikes");
    list_.spikes.push_back(
        {static_cast<std::int64_t>(cell.value) + static_cast<std::int64_t>(cell.residue), time.value});
    for (const auto& token : row) {
      if (token.column == columns_.time || token.column == columns_.cell) continue;
      if (token.column >= columns_.named) {
        add_further_value(token);
      } else if (!token.is_number && tells_outcome(token.text)) {
        refuse(format("\"{}\" stands where a spike's value should be", shortened(token.text, 60)));
      }
    }
  }

  SpikeList finish(const Strings& names) {
    for (auto& [place, values] : further_) {
      values.resize(list_.spikes.size());
      list_.further_columns.push_back({place, place < names.size() ? names[place] : "", std::move(values)});
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw Malformed(format("cannot read {}, {} {}: {}", file_.name, unit_, position_, why));
  }

  Number number_in(const ValueTokens& row, std::size_t column) const {
    const auto cell = std::ranges::equal_range(row, column, std::less(), &ValueToken::column);
    if (cell.size() != 1 || !cell.front().is_number) {
      refuse(format("a spike needs a time in column {} and a cell in column {}", columns_.time + 1,
                    columns_.cell + 1));
    }
    return cell.front().number;
  }

  void add_further_value(const ValueToken& token) {
    if (token.column >= most_spike_columns) refuse(format("a spike has over {} columns", most_spike_columns));
    const double value = token.number.value;
    if (std::isnan(value) && !allows_nan_)
      refuse(format("column {} is NaN. If that is meant, pass --nan-equal", token.column + 1));
    auto& values = further_[token.column];
    values.resize(list_.spikes.size());
    auto& text = values.back();
    if (!text.empty()) text += ' ';
    const bool ignores_sign = value == 0 || std::isnan(value);
    text += token.is_number ? format("{}", ignores_sign ? std::abs(value) : value) : std::string(token.text);
    if (token.number.residue != 0) text += format("{:+}", token.number.residue);
  }

  const ResultFile& file_;
  std::string_view unit_;
  SpikeColumns columns_;
  bool allows_nan_;
  std::uint64_t position_ = 0;
  SpikeList list_;
  std::map<std::size_t, Strings> further_;
};

struct SpikeHeader {
  const SampledLine* line = nullptr;
  Strings names;
  SpikeColumns columns;
  std::string time_unit;
};

Strings names_in(const SampledLine& line, char separator) {
  const auto text = std::string_view(line.text).substr(line.text.starts_with('#') ? 1 : 0);
  Strings names;
  for (const auto name : cells_of(text, separator)) {
    const bool is_unit =
        separator == ' ' && !names.empty() && (name.starts_with('(') || name.starts_with('['));
    if (!is_unit) names.emplace_back();
    names.back() += name;
  }
  return names;
}

SpikeHeader find_header(const TextReader& reader) {
  static const Pattern time_name(R"(^(?:spike[ _-]?)?(?:times?|time[ _]?stamps?|t))"
                                 R"([ _(\[/]*(|[mun]?s(?:ec)?|\xc2\xb5s|\xce\xbcs)[)\]]?$)");
  static const Pattern cell_name(
      R"((?:cell|neuron|node|sender|unit|source)s?[ _-]?(?:id|gid|index)?s?|g?ids?|i)");
  const auto& layout = reader.layout();
  for (const auto& line : reader.head()) {
    const auto names = names_in(line, layout.separator == 0 ? ' ' : layout.separator);
    if (names.size() > layout.width || !is_title(line.text)) continue;
    const auto place_of = [&](const Pattern& pattern) -> std::size_t {
      const auto fits = [&](std::string_view name) { return pattern.matches_whole(lower(name)); };
      return std::ranges::find_if(names, fits) - names.begin();
    };
    const SpikeColumns columns{place_of(time_name), place_of(cell_name), 0};
    if (std::max(columns.time, columns.cell) >= names.size()) continue;
    const auto time = lower(names[columns.time]);
    auto unit = replace_all((*time_name.find(time))[1], "sec", "s");
    if (unit.size() == 3) unit = "us";
    return {&line, names, columns, unit};
  }
  return {};
}

/// Moves the titles to `list`. A line that is left in the reader must be a spike.
void take_titles(TextReader& reader, const SpikeHeader& header, SpikeList& list, ComparedPart& part) {
  const char separator = reader.layout().separator;
  for (const auto& line : reader.head()) {
    if (is_empty_row(line.text, separator)) {
      if (!is_spacer(reader.head(), line, separator)) continue;
      set_aside(part.set_aside, "empty row", format("among the titles of the {}", reader.side()))
          .add(line.text, line.number);
    } else if (&line != header.line) {
      const bool is_below = header.line != nullptr && &line > header.line;
      const bool is_spike = line.text.find_first_not_of(" \t.,;-0123456789") == std::string::npos;
      if (is_below ? !is_part_of_header(line.text, separator) : is_spike && !is_title(line.text)) continue;
      list.other_lines.push_back(line);
    }
    reader.skip_line(line);
  }
}

SpikeList spikes_of_text(const ResultFile& file, std::string_view side, const CompareOptions& options,
                         ComparedPart& part) {
  auto reader = file.as_text(side, options);
  // A spike has two numbers, so "1,5" alone is no decimal, while "1,5 7" is one.
  const bool tries_comma = reader.layout().separator != ',';
  if (tries_comma) reader.try_decimal_comma();
  const auto header = options.spike_columns ? SpikeHeader() : find_header(reader);
  SpikeCollector collector(file, "line", options.spike_columns.value_or(header.columns),
                           options.tolerance.nan_equal);
  auto& list = collector.list();
  list.time_unit = header.time_unit;
  take_titles(reader, header, list, part);
  std::string ambiguity;
  while (reader.next_line()) {
    const auto& row = reader.line_tokens();
    // A list without spikes may still have a header.
    const bool is_all_words = reader.layout().separator == 0 && list.spikes.empty() &&
                              std::ranges::none_of(row, &ValueToken::is_number);
    if (is_all_words || is_comment_line(reader.line_text())) {
      list.other_lines.push_back({std::string(reader.line_text()), reader.line()});
      continue;
    }
    collector.add_row(row, reader.line());
    if (tries_comma && ambiguity.empty()) ambiguity = reader.ambiguity();
  }
  if (!ambiguity.empty())
    part.notes.push_back(
        format("{}, which was read with a decimal comma. If it is none, pass --decimal point.", ambiguity));
  append(part.set_aside, reader.lines_set_aside());
  return collector.finish(header.names);
}

SpikeList spikes_of_array(const ResultFile& file, const CompareOptions& options) {
  const auto columns = options.spike_columns.value_or(SpikeColumns{});
  auto reader = file.as_array();
  const auto shape = reader.shape().value_or(ArrayShape{0, columns.named});
  if (!reader.holds_numbers() || reader.is_complex() || shape.size() != 2 ||
      shape[1] <= std::max(columns.time, columns.cell) || shape[1] > most_spike_columns) {
    throw Malformed(format("cannot read {}: spikes need numbers in the shape (spikes, 2)", file.name));
  }
  reader.read_by_rows();
  SpikeCollector collector(file, "row", columns, options.tolerance.nan_equal);
  std::vector<Number> numbers(shape[1]);
  ValueTokens row(shape[1]);
  while (const auto count = reader.read(numbers)) {
    if (count < row.size()) throw Malformed(format("cannot read {}: its last spike is cut short", file.name));
    for (std::uint32_t i = 0; i < count; ++i) row[i] = {{}, numbers[i], i, true};
    collector.add_row(row, collector.list().spikes.size());
  }
  return collector.finish({});
}

}  // namespace

SpikeList read_spikes(const ResultFile& file, std::string_view side, const CompareOptions& options,
                      ComparedPart& part) {
  if (file.kind == ResultFormat::text) return spikes_of_text(file, side, options, part);
  return spikes_of_array(file, options);
}

}  // namespace warpmend
