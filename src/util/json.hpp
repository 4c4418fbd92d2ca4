#pragma once

// Include this, and never the library itself: every file must see the same serializer.

#include <concepts>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "util/byte_reader.hpp"

namespace warpmend {

using Json = nlohmann::ordered_json;

/// Checks the shape first, since the library recurses without a limit and searches an object's keys one
/// by one. Throws Malformed or a JSON exception.
Json parse_saved_json(std::string_view text);

/// What a JSON exception says, without the library's code for it, and short.
std::string reason_of(const std::exception& error);

template <typename Value>
concept WholeNumber = std::integral<Value> && !std::same_as<Value, bool> && !std::same_as<Value, char>;

}  // namespace warpmend

/// The library's own conversion casts any number, which wraps a large one and is undefined for 1e39.
template <warpmend::WholeNumber Number>
struct nlohmann::adl_serializer<Number, void> {
  template <typename Json>
  static void to_json(Json& json, Number number) {
    nlohmann::to_json(json, number);
  }

  template <typename Json>
  static void from_json(const Json& json, Number& number) {
    const auto take = [&](const auto* stored) {
      if (stored == nullptr || !std::in_range<Number>(*stored))
        throw warpmend::Malformed("a count is not a whole number in its range");
      number = static_cast<Number>(*stored);
    };
    if (json.is_number_unsigned())
      take(json.template get_ptr<const typename Json::number_unsigned_t*>());
    else
      take(json.template get_ptr<const typename Json::number_integer_t*>());
  }
};
