#pragma once

#include <cstdint>
#include <vector>

#include "numerics/comparison.hpp"

namespace warpmend {

inline constexpr std::uint32_t no_column = UINT32_MAX;

/// For each of the candidate's columns, the reference's of that name, or `no_column`. Repeated names pair in
/// order. Names that are spelled differently, as "Time (ms)" and "time_ms", pair where no other could be
/// meant.
std::vector<std::uint32_t> pair_column_names(const Strings& reference, const Strings& candidate);

/// Says in `part` which columns have no partner, and which were paired though their names are not equal.
void report_column_pairs(const Strings& reference, const Strings& candidate,
                         const std::vector<std::uint32_t>& places, ComparedPart& part);

}  // namespace warpmend
