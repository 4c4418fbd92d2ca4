#include "numerics/number_text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::string_view typographic_minus = "\xe2\x88\x92";
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

char char_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

std::size_t after_digits(std::string_view text, std::size_t at) {
  while (is_digit(char_at(text, at))) ++at;
  return at;
}

ScannedNumber scan_non_finite(std::string_view text) {
  static const Pattern windows(R"(^1[.,]#(?:(INF|IO|J)|IND|QNAN|SNAN|QNB|QO|R)0*(?:[eE]\+0+)?)");
  static const Pattern named(R"((?i)^(?:(inf(?:inity)?)\b|[qs]?nan(?:\(\w*\)|[qs]?\b)))");
  const std::array start{static_cast<char>(char_at(text, 0) | 0x20),
                         static_cast<char>(char_at(text, 1) | 0x20),
                         static_cast<char>(char_at(text, 2) | 0x20)};
  const std::string_view letters(start.data(), start.size());
  const bool may_be_named = letters == "inf" || letters == "nan" || letters == "qna" || letters == "sna";
  if (!may_be_named && char_at(text, 2) != '#') return {};
  const auto match = (may_be_named ? named : windows).find(text.substr(0, 64));
  if (!match) return {};
  return {{(*match)[1].empty() ? not_a_number : HUGE_VAL}, match->front().size()};
}

ScannedNumber scan_hexadecimal(std::string_view text) {
  static const Pattern form(R"((?i)^0x[\da-f]+(?:\.[\da-f]*)?p[-+]?\d+)");
  const auto match = form.find(text.substr(0, 64));
  if (!match) return {};
  return {{std::strtod(std::string(match->front()).c_str(), nullptr)}, match->front().size()};
}

/// The exponent's sign and digits after a mantissa that ends at `end`; empty when there is none.
std::string_view exponent_after(std::string_view text, std::size_t end, bool is_normalised) {
  const bool has_letter = contains("eEdDqQ", text.substr(end, 1)) && end < text.size();
  const auto start = has_letter ? end + 1 : end;
  const bool has_sign = char_at(text, start) == '+' || char_at(text, start) == '-';
  const auto digits = has_sign ? start + 1 : start;
  const auto stop = after_digits(text, digits);
  // Fortran leaves out the letter to make room for a third digit.
  const bool is_bare =
      is_normalised && has_sign && stop - digits == 3 && text[digits] != '0' && char_at(text, stop) != '.';
  return stop > digits && (has_letter || is_bare) ? text.substr(start, stop - start) : std::string_view();
}

ScannedNumber scan_decimal(std::string_view text, DecimalMark mark) {
  const auto whole = after_digits(text, 0);
  const bool has_comma = mark == DecimalMark::comma && whole > 0 && char_at(text, whole) == ',' &&
                         is_digit(char_at(text, whole + 1));
  auto end = has_comma || char_at(text, whole) == '.' ? after_digits(text, whole + 1) : whole;
  if (contains(".,", text.substr(end, 1)) && is_digit(char_at(text, end + 1))) {
    if (has_comma) end = whole;
    // A version or an address.
    if (char_at(text, end) == '.') return {};
  }
  if (whole == 0 && end <= 1) return {};

  std::string plain(text.substr(0, end));
  if (end > whole) plain[whole] = '.';
  const auto exponent = exponent_after(text, end, whole <= 1 && end > whole + 1);
  if (exponent.empty() && end == whole) {
    // Longer rows of digits are checksums, which must stay exact.
    if (whole > 20) return {};
    return {Number::of_integer(std::strtold(plain.c_str(), nullptr)), end};
  }
  if (!exponent.empty()) {
    plain.append("e").append(exponent);
    end = exponent.data() + exponent.size() - text.data();
  }
  // Past a double's range this gives zero or infinity, whether or not it reports an error.
  double value = 0;
  fast_float::from_chars(plain.data(), plain.data() + plain.size(), value);
  return std::isinf(value) ? ScannedNumber{} : ScannedNumber{{value}, end};
}

std::string without_grouping(std::string_view cell, DecimalMark mark) {
  static const Pattern by_comma(R"([-+]?[1-9]\d{0,2}(?:(?:,|'|\xc2?\xa0|\xe2\x80\xaf)\d{3})+(?:\.\d*)?)");
  static const Pattern by_point(R"([-+]?[1-9]\d{0,2}(?:(?:\.|'|\xc2?\xa0|\xe2\x80\xaf)\d{3})+(?:,\d*)?)");
  const bool comma = mark == DecimalMark::comma;
  std::string plain(cell);
  if (cell.size() > 4 && (comma ? by_point : by_comma).matches_whole(cell)) {
    std::erase_if(plain, [&](char c) { return !is_digit(c) && c != '-' && c != (comma ? ',' : '.'); });
  }
  return plain;
}

/// The digits before any exponent, without the zeros around them.
std::string significant_digits(std::string_view number) {
  const auto start = std::min(number.find_first_of("0123456789"), number.size());
  std::string digits(number.substr(start, number.find_first_of("eEdDqQ+-", start) - start));
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

bool is_print_of(const std::string& digits, double value) {
  if (value == 0) return digits.empty();
  return digits.size() <= std::numeric_limits<double>::digits10 ||
         digits == significant_digits(format("{:.{}e}", value, digits.size() - 1)) ||
         digits == significant_digits(format("{}", value));
}

}  // namespace

ScannedNumber scan_number(std::string_view text, DecimalMark mark) {
  const bool negative = text.starts_with('-') || text.starts_with(typographic_minus);
  std::size_t sign = negative || text.starts_with('+') ? 1 : 0;
  if (text.starts_with(typographic_minus)) sign = typographic_minus.size();
  text.remove_prefix(sign);

  auto scanned = scan_non_finite(text);
  if (scanned.length == 0) {
    const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    scanned = is_hexadecimal ? scan_hexadecimal(text) : scan_decimal(text, mark);
  }
  if (scanned.length == 0) return {};
  if (negative) scanned.number = {-scanned.number.value, -scanned.number.residue};
  return {scanned.number, scanned.length + sign};
}

std::optional<Number> cell_number(std::string_view cell, DecimalMark mark) {
  const auto whole = [&](std::string_view text) -> std::optional<Number> {
    const auto scanned = scan_number(text, mark);
    return scanned.length > 0 && scanned.length == text.size() ? std::optional(scanned.number) : std::nullopt;
  };
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  if (std::ranges::any_of(cell, is_letter)) return whole(cell);
  // Only a point in a file of decimal commas can be read in two ways.
  if (mark != DecimalMark::comma || !contains(cell, ".")) {
    if (const auto number = whole(cell)) return number;
  }
  auto plain = replace_all(cell, typographic_minus, "-");
  // Full-width digits and signs, as East Asian keyboards type them, mirror ASCII.
  for (auto at = plain.find("\xef\xbc"); at != std::string::npos; at = plain.find("\xef\xbc", at + 1))
    plain.replace(at, 3, 1, static_cast<char>(char_at(plain, at + 2) - 0x60));
  if (plain.starts_with('(') && plain.ends_with(')')) plain = "-" + plain.substr(1, plain.size() - 2);
  if (plain.ends_with('-')) plain = "-" + plain.substr(0, plain.size() - 1);
  return whole(without_grouping(plain, mark));
}

double gap_beyond_double(std::string_view ours, std::string_view theirs, double value) {
  const auto is_hexadecimal = [](std::string_view text) {
    return text.find_first_of("xX") != std::string::npos;
  };
  if (!std::isfinite(value) || is_hexadecimal(ours) || is_hexadecimal(theirs)) return 0;
  const auto our_digits = significant_digits(ours);
  const auto their_digits = significant_digits(theirs);
  if (value != 0 && our_digits == their_digits) return 0;
  if (is_print_of(our_digits, value) && is_print_of(their_digits, value)) return 0;
  constexpr double least = std::numeric_limits<double>::denorm_min();
  if (value == 0) return least;
  // The exponent is taken from the value, since it has many spellings.
  const auto size_of = [&](const std::string& digits) {
    const long double fraction = std::strtold(("0." + digits).c_str(), nullptr);
    return fraction * std::pow(10.0L, std::round(std::log10(std::abs(value) / fraction)));
  };
  const auto gap =
      std::max(std::abs(size_of(our_digits) - size_of(their_digits)), std::abs(value) * 0x1p-64L);
  return std::max(static_cast<double>(gap), least);
}

}  // namespace warpmend
