#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "numerics/npy_fields.hpp"
#include "util/byte_source.hpp"

namespace warpmend {

using ArrayShape = std::vector<std::uint64_t>;

/// The numbers of an .npy or raw binary file, a batch at a time. Throws Malformed, with the file's name.
class ArrayReader {
 public:
  /// `opaque_type` is for elements that NumPy has no name for, as bfloat16.
  static ArrayReader of_npy(std::string name, ByteSource source, std::optional<ElementType> opaque_type);
  /// Without a type, it is read as bytes.
  static ArrayReader of_raw(std::string name, ByteSource source, std::optional<ElementType> type);

  const ElementType& type() const { return type_; }
  /// False for strings, records and files of an unknown type.
  bool holds_numbers() const { return holds_numbers_; }
  bool is_complex() const { return is_complex_; }
  /// Of an .npy file.
  const NpyElement& element() const { return element_; }
  /// What an .npy file holds, in words that are equal if the values can be compared: "numbers", "records".
  std::string content() const;
  /// Raw files have none. A complex number adds a last dimension of 2.
  const std::optional<ArrayShape>& shape() const { return shape_; }
  /// Whether the first index runs fastest.
  bool by_columns() const { return by_columns_; }
  /// From now on the last index runs fastest. An array stored by columns is read into memory for that.
  void read_by_rows();
  /// "[3, 7]" for the element that was read as number `index`.
  std::string place_of(std::uint64_t index) const;

  /// Fills `numbers`, except at the end, and returns how many it set. A pickle or a file of an unknown type
  /// gives its bytes.
  std::size_t read(std::span<Number> numbers);
  /// The next record or string of an .npy file, valid until the next call.
  std::optional<std::string_view> read_element();

 private:
  ArrayReader(std::string name, ByteSource source) : name_(std::move(name)), source_(std::move(source)) {}
  [[noreturn]] void refuse(std::string_view why) const;
  /// Fewer only at the end. Valid until the next call.
  std::string_view take(std::size_t count);
  /// Takes up to `count` numbers or records, and refuses a file that does not end where it should.
  std::string_view take_items(std::size_t count);
  std::size_t item_size() const { return holds_numbers_ || !left_ ? type_.size : element_.size; }
  void read_header(std::string_view header, std::optional<ElementType> opaque_type);
  ArrayShape coordinates_of(std::uint64_t index) const;

  std::string name_;
  ByteSource source_;
  std::string buffer_;
  std::size_t start_ = 0;
  ElementType type_{ElementKind::unsigned_integer, 1};
  NpyElement element_;
  bool holds_numbers_ = false;
  bool is_complex_ = false;
  bool by_columns_ = false;
  std::optional<ArrayShape> shape_;
  /// The elements that the header promises and that were not read yet.
  std::optional<std::uint64_t> left_;
};

/// "(3, 4)"
std::string shape_in_words(const ArrayShape& shape);

}  // namespace warpmend
