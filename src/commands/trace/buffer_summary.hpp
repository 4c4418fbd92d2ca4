#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands/trace/number_type.hpp"

namespace warpmend {

/// Memory read as numbers.
struct TypedBytes {
  std::string_view bytes;
  wire::Layout layout;
  /// Numbers to an element: 4 for float4.
  std::size_t lanes = 1;

  std::size_t count() const { return bytes.size() / bytes_of(layout.type); }
  /// False for the other fields of a structure.
  bool is_number(std::size_t index) const {
    return (layout.float_words >> (index * bytes_of(layout.type) / 4 % layout.period) & 1U) != 0;
  }
  double at(std::size_t index) const {
    return number_at(bytes.substr(index * bytes_of(layout.type)), layout.type);
  }
};

enum class Degeneracy : std::uint8_t { none, all_zero, all_equal, same_point };

struct BufferSummary {
  std::size_t numbers = 0;
  /// Of the finite ones, if there are any.
  std::optional<double> least;
  std::optional<double> greatest;
  std::size_t zeros = 0;
  /// Leaving out the poison.
  std::size_t nans = 0;
  std::size_t infinities = 0;
  std::size_t poisoned = 0;
  /// Counting numbers, not elements.
  std::optional<std::size_t> first_nan;
  std::optional<std::size_t> first_poisoned;
  Degeneracy degeneracy = Degeneracy::none;
};

/// For a floating type.
BufferSummary summarise(const TypedBytes& data);

/// "1024 from -1 to 3.5, 12 zero, 1 infinite".
std::string summary_in_words(const BufferSummary& summary);

/// A NumPy file. It has no bf16, so that is widened to fp32; what is not floating is saved as bytes.
std::string as_npy(const TypedBytes& data);

}  // namespace warpmend
