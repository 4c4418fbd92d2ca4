#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "agents/trace/protocol.hpp"

namespace warpmend {

using wire::Type;

/// "fp32"; "integer"; "unknown".
std::string_view id_of(Type type);
/// Takes fp32, f32, float32, float and the like, and int.
std::optional<Type> parse_type(std::string_view name);
bool is_floating(Type type);
/// 1 for a type that is not floating.
std::size_t bytes_of(Type type);
/// The number of a floating type that `bytes` start with.
double number_at(std::string_view bytes, Type type);

/// What the bytes look like. `hints` has the bits of the likely types.
Type type_from_contents(std::string_view bytes, std::uint8_t hints);

}  // namespace warpmend
