// Changing any one value, or adding a line that holds a number or a word of failure, never leaves two results
// identical. The cases are drawn from a fixed seed, so that a failure can be repeated.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "numerics/file_comparison.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr int samples = 60;

/// Empty if the files are refused.
std::optional<Agreement> verdict_on(std::string_view reference, std::string_view candidate,
                                    bool spikes = false) {
  const CompareOptions options{.spikes = spikes, .allows_titles = true};
  const auto file = [&](std::string_view bytes) {
    const ByteSource source = [bytes]() mutable -> Result<std::string_view> {
      return std::exchange(bytes, {});
    };
    return ResultFile::of_bytes("file", source, options);
  };
  const Reopen open = [&] { return std::pair{file(reference), file(candidate)}; };
  const auto part =
      parse_guarded([&] { return compare_files(file(reference), file(candidate), options, {}, open); });
  return part ? std::optional(part->agreement) : std::nullopt;
}

/// Lines in which each @ stands for one of the values.
struct Sample {
  Strings lines;
  std::vector<double> values;
  bool has_decimal_commas = false;

  std::string text() const {
    std::string text;
    auto value = values.begin();
    for (const char c : join(lines, "\n") + "\n") {
      text += c == '@' ? replace_all(format("{}", *value++), ".", has_decimal_commas ? "," : ".")
                       : std::string(1, c);
    }
    return text;
  }
};

std::string npy_of(const std::vector<double>& values, std::string_view description, std::string_view shape) {
  const auto header =
      format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}\n", description, shape);
  auto bytes = format("\x93NUMPY{:c}{:c}{:c}{:c}{}", 1, 0, header.size(), 0, header);
  for (const double value : values) {
    const auto stored = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes.append(stored.data(), stored.size());
  }
  return bytes;
}

class AnyChange : public testing::Test {
 protected:
  std::size_t below(std::size_t end) { return random_() % end; }
  std::string one_of(const Strings& choices) { return choices[below(choices.size())]; }

  /// Often under 1 or with three decimals, where signs and marks are easiest to lose.
  double any_value() {
    const double size = static_cast<double>(1 + below(below(2) == 0 ? 9 : 9999)) /
                        std::array{1.0, 10.0, 100.0, 1000.0}.at(below(4));
    return below(3) == 0 ? -size : size;
  }

  double changed(double value) {
    const double whole = std::trunc(value);
    // The third turns 1,5 into 1,05.
    const std::array others{-value, value + 1, whole + (value - whole) / 10, value * 1000,
                            std::nextafter(value, 0)};
    const double other = others.at(below(others.size()));
    return other == value ? value + 1 : other;
  }

  /// Some samples are longer than the lines from which a file's layout is told.
  std::size_t any_length() { return below(10) == 0 ? 210 : 1 + below(5); }

  Sample filled(Strings lines, bool has_decimal_commas) {
    Sample sample{std::move(lines), {}, has_decimal_commas};
    sample.values.resize(std::ranges::count(join(sample.lines, ""), '@'));
    for (auto& value : sample.values) value = any_value();
    return sample;
  }

  Sample table(std::size_t width, std::size_t rows, bool may_use_commas) {
    const auto separator = one_of({",", ";", "\t", " ", " | ", ", "});
    Strings lines(rows, join(Strings(width, "@"), separator));
    Strings names{"t", "T", "x", "energy"};
    names.resize(width);
    if (below(2) == 0) lines.insert(lines.begin(), join(names, separator));
    if (below(4) == 0) lines.insert(lines.begin(), one_of({"Heat flow", "# written by sim"}));
    return filled(lines, may_use_commas && separator.front() != ',' && below(3) == 0);
  }

  void expect_values_to_count(const std::string& reference, const Sample& sample, bool spikes = false) {
    ASSERT_EQ(verdict_on(reference, sample.text(), spikes), Agreement::identical) << sample.text();
    for (int i = 0; i < 8; ++i) {
      auto other = sample;
      // The last values are the ones that a reader has not sampled.
      auto& value =
          other.values.rbegin()[static_cast<std::ptrdiff_t>(below(i < 4 ? other.values.size() : 1))];
      value = changed(value);
      EXPECT_NE(verdict_on(reference, other.text(), spikes), Agreement::identical)
          << sample.text() << other.text();
    }
  }

  void expect_lines_to_count(const std::string& reference, const Sample& sample, bool spikes = false) {
    for (std::size_t i = 0; i < 8; ++i) {
      const auto line =
          one_of({"", "", "# ", "Note: "}) +
          one_of({"7", "0,5", "1.5 2", "3,4", "step 12", "took 3s", "CUDA error 700", "FAILED", "NA,NA",
                  "nan", "Aborted", "Bus error", "out of memory", "RuntimeError", "diverged"});
      auto other = sample;
      const auto at = i < 2 ? i : below(other.lines.size() + 1);
      other.lines.insert(other.lines.begin() + static_cast<std::ptrdiff_t>(at), line);
      EXPECT_NE(verdict_on(reference, other.text(), spikes), Agreement::identical) << other.text();
      EXPECT_NE(verdict_on(other.text(), reference, spikes), Agreement::identical) << other.text();
    }
  }

 private:
  std::mt19937 random_{14};  // NOLINT(bugprone-random-generator-seed): the cases are meant to repeat.
};

TEST_F(AnyChange, ShowsInATable) {
  for (int i = 0; i < samples; ++i) {
    const auto sample = table(1 + below(4), any_length(), true);
    expect_values_to_count(sample.text(), sample);
    expect_lines_to_count(sample.text(), sample);
  }
}

TEST_F(AnyChange, ShowsInFreeText) {
  const Strings forms{"the value is @", "E=@ J", "step @: loss @", "# dt @",
                      "(@; @)",         "@, @",  "Starting",       "@eV"};
  for (int i = 0; i < samples; ++i) {
    Strings lines(any_length());
    for (auto& line : lines) line = one_of(forms);
    lines.push_back(forms[below(6)]);
    const auto sample = filled(lines, below(2) == 0);
    expect_values_to_count(sample.text(), sample);
    expect_lines_to_count(sample.text(), sample);
  }
}

TEST_F(AnyChange, ShowsAmongSpikes) {
  for (int i = 0; i < samples; ++i) {
    const auto separator = one_of({",", ";", "\t", " "});
    const auto width = 2 + below(2);
    Strings lines(any_length(), join(Strings(width, "@"), separator));
    if (below(2) == 0)
      lines.insert(lines.begin(), replace_all(width == 2 ? "time cell" : "time cell v", " ", separator));
    auto sample = filled(lines, separator == ";" && below(2) == 0);
    for (std::size_t cell = 1; cell < sample.values.size(); cell += width)
      sample.values[cell] = static_cast<double>(1 + below(9));
    expect_values_to_count(sample.text(), sample, true);
    expect_lines_to_count(sample.text(), sample, true);
  }
}

TEST_F(AnyChange, ShowsInTextThatIsComparedWithAnArray) {
  for (int i = 0; i < samples; ++i) {
    const auto width = 1 + below(4);
    const auto rows = any_length();
    auto sample = table(width, rows, false);
    // Whole numbers alone could be read as fractions with a decimal comma.
    sample.values.front() = 0.5;
    const auto array = npy_of(sample.values, "'<f8'", format("{}, {}", rows, width));
    expect_values_to_count(array, sample);
    expect_lines_to_count(array, sample);
  }
}

TEST_F(AnyChange, ShowsInAnArray) {
  const Strings descriptions{"'<c16'",
                             "'|S16'",
                             "'|V16'",
                             "[('x', '<f8'), ('y', '<i8')]",
                             "[('v', '<f8', (2,))]",
                             "[('p', [('x', '<f8')], (2,))]"};
  for (int i = 0; i < samples; ++i) {
    const auto description = one_of(descriptions);
    const auto rows = any_length();
    auto values = filled({std::string(2 * rows, '@')}, false).values;
    const auto array = [&] { return npy_of(values, description, format("{},", rows)); };
    const auto reference = array();
    ASSERT_EQ(verdict_on(reference, reference), Agreement::identical) << description;
    auto& value = values[below(values.size())];
    value = changed(value);
    EXPECT_EQ(verdict_on(reference, array()), Agreement::different) << description;
  }
}

}  // namespace
}  // namespace warpmend
