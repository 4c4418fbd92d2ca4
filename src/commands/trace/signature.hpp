#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/trace/number_type.hpp"
#include "util/demangle.hpp"

namespace warpmend {

/// What a kernel's C++ signature says of one argument.
struct DeclaredArgument {
  std::string text;
  bool is_pointer = false;
  /// A built-in number, passed by value.
  bool is_number = false;
  bool points_to_const = false;
  /// Unlike char and void.
  bool points_to_class = false;
  /// Of what it points to.
  Type type = Type::unknown;
  /// 4 for float4.
  std::uint32_t lanes = 1;
};

/// None for a name without a parameter list, such as that of an extern "C" kernel.
std::vector<DeclaredArgument> declared_arguments(std::string_view demangled_name);

/// The bits of the types that a kernel's name mentions, in C++ or as libraries abbreviate them. That of the
/// integers is set only when it is a template of those alone.
std::uint8_t types_named_in(std::string_view demangled_name);

}  // namespace warpmend
