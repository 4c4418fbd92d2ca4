#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <cmath>

#include "numerics/file_comparison.hpp"
#include "numerics/number_text.hpp"
#include "numerics/spike_matching.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

ByteSource in_pieces(std::string_view text, std::size_t size) {
  return [text, size]() mutable -> Result<std::string_view> {
    const auto piece = text.substr(0, size);
    text.remove_prefix(piece.size());
    return piece;
  };
}

/// Numbers in brackets, words as they are.
std::string tokens_of(std::string_view text, DecimalMark mark = DecimalMark::point) {
  ValueTokens tokens;
  add_text_tokens(text, mark, 0, tokens);
  return join(mapped(tokens,
                     [](const ValueToken& token) {
                       if (std::isnan(token.number.value)) return std::string("<nan>");
                       return token.is_number ? format("<{}>", token.number.value) : std::string(token.text);
                     }),
              " ");
}

TEST(Tokens, ReadNumbersAsProgramsPrintThem) {
  EXPECT_EQ(tokens_of("1.5D+03 2.5q-1 0.125-105 +.5 5. 0x1.8p3"), "<1500> <0.25> <1.25e-106> <0.5> <5> <12>");
  EXPECT_EQ(tokens_of("1.0E+00-2.0E+00 1e-400"), "<1> <-2> <0>");
  EXPECT_EQ(tokens_of("-nan(ind) NaNQ 1.#QNAN0 -1.#IND00e+000 1.#INF -1.#J"),
            "<nan> <nan> <nan> <nan> <inf> <-inf>");
  EXPECT_EQ(tokens_of("t=1.5ms, x[2]=nan \x1b[32m7\x1b[0m"), "t= <1.5> ms x[ <2> ]= <nan> <7>");
}

TEST(Tokens, LeaveNamesVersionsAndAddressesAlone) {
  const std::string words = "info nanoseconds layer2 v1.5 12.4.131 0x7ffe 1e999 banana";
  EXPECT_EQ(tokens_of(words), words);
}

TEST(Tokens, TellADecimalCommaFromAList) {
  EXPECT_EQ(tokens_of("1,5 -2,5e1, 3,25 [1,2,3] 1.5,2.5", DecimalMark::comma),
            "<1.5> <-25> <3.25> [ <1> <2> <3> ] <1.5> <2.5>");
}

RC_GTEST_PROP(Tokens, ReadBackEveryDouble, (std::uint64_t bits)) {
  const auto value = std::bit_cast<double>(bits * 0x9E3779B97F4A7C15U);
  RC_PRE(std::isfinite(value));
  const auto text = format("{:.16e}", value);
  for (const auto& spelled : {text, replace_all(text, "e", "D"), replace_all(text, ".", ",")})
    RC_ASSERT(tokens_of(spelled, DecimalMark::comma) == format("<{}>", value));
}

RC_GTEST_PROP(LineReader, DoesNotDependOnWhereThePiecesEnd, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::element('a', '\r', '\n'));
  const auto plain = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  LineReader reader(in_pieces(text, *rc::gen::inRange<std::size_t>(1, 9)));
  Strings lines;
  while (const auto line = reader.next()) lines.emplace_back(line->text);
  RC_ASSERT(lines == mapped(lines_of(plain), [](auto line) { return std::string(line); }));
}

RC_GTEST_PROP(Tally, CountsEachPairOnceAndKeepsTheLargestError, ()) {
  const Tolerance tolerance{.absolute = 5};
  const NoiseLevel noise;
  Tally tally(tolerance, noise, {});
  const auto errors =
      *rc::gen::container<std::vector<int>>(*rc::gen::inRange<std::size_t>(1, 3000), rc::gen::inRange(0, 9));
  for (const int error : errors) tally.add({100}, {100.0 + error});
  const auto found = tally.finish([](const ValuePlace&) { return ""; });
  RC_PRE(found.unequal > 0U);
  RC_ASSERT(std::cmp_equal(found.beyond, std::ranges::count_if(errors, [](int error) { return error > 5; })));
  RC_ASSERT(std::cmp_equal(found.worst->place.index, std::ranges::max_element(errors) - errors.begin()));
  for (std::size_t i = 0; i < errors.size(); ++i)
    RC_ASSERT(found.profile.at(i / found.stretch_length).largest.absolute >= errors[i]);
}

TEST(Tally, BinsErrorsByTheirDecade) {
  const Tolerance tolerance;
  const NoiseLevel noise;
  Tally tally(tolerance, noise, {});
  for (int decade = -15; decade <= 0; ++decade) {
    for (const double factor : {1.2, 3.0, 9.5}) tally.add({1}, {1 + factor * std::pow(10, decade)});
  }
  const auto bins = tally.finish([](const ValuePlace&) { return ""; }).histogram;
  for (std::size_t bin = 1; bin < bins.size(); ++bin) EXPECT_EQ(bins.at(bin), 3) << bin;
}

TEST(ElementType, CountsUlpsOfBfloat) {
  EXPECT_EQ(ElementType::parse("bfloat16")->ulps_between(1, 1 + 3.0 / 128), 3);
  EXPECT_FALSE(ElementType::parse("bf32"));
}

/// The simple rule that pairs the most events on a line.
std::uint64_t most_pairs(std::vector<int> ours, std::vector<int> theirs, int tolerance) {
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  std::uint64_t pairs = 0;
  for (const int time : ours) {
    const auto partner =
        std::ranges::find_if(theirs, [&](int other) { return std::abs(other - time) <= tolerance; });
    if (partner == theirs.end()) continue;
    theirs.erase(partner);
    ++pairs;
  }
  return pairs;
}

RC_GTEST_PROP(Spikes, PairAsManyAsTheToleranceAllows, ()) {
  const auto times = rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 300));
  const auto ours = *times;
  const auto theirs = *times;
  const int tolerance = *rc::gen::inRange(0, 6);
  const auto spike = [](int time) { return Spike{4, static_cast<double>(time)}; };
  const auto found = match_spikes(mapped(ours, spike), mapped(theirs, spike), tolerance);
  const auto pairs = found.count(SpikeFate::same) + found.count(SpikeFate::shifted);
  RC_ASSERT(pairs == most_pairs(ours, theirs, tolerance));
  RC_ASSERT(pairs + found.count(SpikeFate::shifted_too_far) + found.count(SpikeFate::missing) == ours.size());
  RC_ASSERT(pairs + found.count(SpikeFate::shifted_too_far) + found.count(SpikeFate::extra) == theirs.size());
}

RC_GTEST_PROP(Tables, ShowAnyOneChangedNumberWhateverTheSeparators, ()) {
  const auto width = *rc::gen::inRange<std::size_t>(1, 5);
  const auto count = width * *rc::gen::inRange<std::size_t>(1, 6);
  auto values = *rc::gen::container<std::vector<int>>(count, rc::gen::inRange(-99999, 99999));
  const auto write = [&](const std::string& separator) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i)
      text += format("{:.2f}{}", values[i] / 100.0, (i + 1) % width == 0 ? "\n" : separator);
    return separator == ";" ? replace_all(text, ".", ",") : text;
  };
  const auto separators = rc::gen::element<std::string>(",", ";", "\t", "  ", " | ");
  const auto ours = write(*separators);
  const auto changed = *rc::gen::inRange<std::size_t>(0, count);
  ++values[changed];
  const auto theirs = write(*separators);
  const Reopen open = [&] {
    return std::pair{ResultFile::of_bytes("a", in_pieces(ours, 7), {}),
                     ResultFile::of_bytes("b", in_pieces(theirs, 7), {})};
  };
  const auto part = compare_files(open().first, open().second, {}, {}, open);
  RC_ASSERT(part.agreement == Agreement::different);
  RC_ASSERT(part.shape.count + part.text.count == 0U);
  RC_ASSERT(part.numbers.beyond >= 1U);
}

}  // namespace

}  // namespace warpmend
