// How far a launch can reach, from the arithmetic of its addresses. Tests run this on the host.
#pragma once

#include <span>
#include <vector>

#include "protocol.hpp"

namespace warpmend::wire {

/// The least and the greatest value of a term among a launch's threads. It fits two registers, as an optional
/// would not, and that matters at each launch.
struct Interval {
  std::int64_t low = 1;
  std::int64_t high = 0;

  bool is_known() const { return low <= high; }
};

/// Beyond this, nothing is an address or an index, and below it, no sum overflows.
inline constexpr std::int64_t largest_term = std::int64_t{1} << 60U;

inline Interval product_of(Interval a, Interval b) {
  if (std::int64_t most = 0; a.low >= 0 && b.low >= 0 && !__builtin_mul_overflow(a.high, b.high, &most))
    return {a.low * b.low, most};
  Interval all{largest_term, -largest_term};
  for (const auto x : {a.low, a.high}) {
    for (const auto y : {b.low, b.high}) {
      std::int64_t product = 0;
      if (__builtin_mul_overflow(x, y, &product)) return {};
      all = {std::min(all.low, product), std::max(all.high, product)};
    }
  }
  return all;
}

/// For the operations that are followed only on numbers that are not negative.
inline Interval of_naturals(Term::Kind kind, Interval a, Interval b) {
  using enum Term::Kind;
  if (a.low < 0 || b.low < 0 || (b.low == 0 && (kind == divide || kind == remainder))) return {};
  if (kind == divide) return {a.low / b.high, a.high / b.low};
  if (kind == remainder) return {0, std::min(a.high, b.high - 1)};
  if (kind == bit_and) return {0, std::min(a.high, b.high)};
  return {std::max(a.low, b.low), a.high + b.high};
}

[[gnu::always_inline]] inline Interval combined(Term::Kind kind, Interval a, Interval b) {
  using enum Term::Kind;
  if (!a.is_known() || !b.is_known()) return {};
  switch (kind) {
    case add:
      return {a.low + b.low, a.high + b.high};
    case subtract:
      return {a.low - b.high, a.high - b.low};
    case multiply:
      return product_of(a, b);
    case minimum:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case maximum:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case either:
      return {std::min(a.low, b.low), std::max(a.high, b.high)};
    case as_unsigned:
      return a.low < 0 ? Interval{} : a;
    case bit_and:
      // A mask that only clears low bits.
      if (b.high < 0 && a.low >= 0) return {0, a.high};
      [[fallthrough]];
    default:
      return of_naturals(kind, a, b);
  }
}

using Extent = std::array<unsigned, 3>;

/// Sets `values`, one for each term. `value_of(term)` gives the Interval of an argument.
template <typename Argument>
void evaluate(std::span<const Term> terms, const Extent& grid, const Extent& block_shape, Argument value_of,
              std::vector<Interval>& values) {
  using enum Term::Kind;
  if (values.size() < terms.size()) values.resize(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto& term = terms[i];
    Interval value;
    switch (term.kind) {
      case unknown:
        break;
      case constant:
        value = {term.value, term.value};
        break;
      case argument:
        value = value_of(term);
        break;
      case thread:
        value = {0, std::int64_t{block_shape[term.value]} - 1};
        break;
      case block:
        value = {0, std::int64_t{grid[term.value]} - 1};
        break;
      case block_size:
        value = {block_shape[term.value], block_shape[term.value]};
        break;
      case grid_size:
        value = {grid[term.value], grid[term.value]};
        break;
      default:
        value = combined(term.kind, values[term.a], values[term.b]);
    }
    // What could wrap around could be anything.
    const auto limit = term.bits - 1U >= 60 ? largest_term : std::int64_t{1} << (term.bits - 1U);
    values[i] = value.low >= -limit && value.high < limit ? value : Interval{};
  }
}

}  // namespace warpmend::wire
