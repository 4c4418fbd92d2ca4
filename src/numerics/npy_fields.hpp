#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numerics/element_type.hpp"

namespace warpmend {

/// One field of a NumPy record. An array of plain elements has a single field without a name.
struct NpyField {
  /// With the names of the records around it: "position.x".
  std::string name;
  /// What must be equal for values to be comparable: "numbers", "complex numbers", "<U strings" and so on.
  std::string kind;
  /// Empty if it holds no numbers. A complex number is two of this type.
  std::optional<ElementType> type;
  bool is_complex = false;
  /// Of a field that is itself an array, as "2, 3".
  std::string shape;
  /// In bytes, within the record.
  std::size_t offset = 0;
  std::size_t size = 0;
};

struct NpyElement {
  std::vector<NpyField> fields;
  /// In bytes, with any padding.
  std::size_t size = 0;
  bool is_record = false;
  /// It holds Python objects, so that the file is a pickle and no array.
  bool is_pickled = false;
};

/// Reads the "descr" entry that `text` starts with; empty if it is garbled. `opaque_type` is for elements
/// that NumPy has no name for, as bfloat16.
std::optional<NpyElement> parse_npy_element(std::string_view text, std::optional<ElementType> opaque_type);

}  // namespace warpmend
