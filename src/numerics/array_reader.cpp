#include "numerics/array_reader.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "os/files.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::uint64_t most_elements = std::uint64_t{1} << 56U;
constexpr std::uint64_t largest_transposed = 2048 * mebibyte;

std::string joined(const ArrayShape& numbers) {
  return join(mapped(numbers, [](std::uint64_t number) { return format("{}", number); }), ", ");
}

}  // namespace

std::string shape_in_words(const ArrayShape& shape) { return format("({})", joined(shape)); }

void ArrayReader::refuse(std::string_view why) const {
  throw Malformed(format("cannot read {}: {}", name_, why));
}

std::string_view ArrayReader::take(std::size_t count) {
  while (buffer_.size() - start_ < count && source_) {
    buffer_.erase(0, std::exchange(start_, 0));
    const auto bytes = source_();
    if (!bytes) refuse(bytes.error().message);
    buffer_ += *bytes;
    if (bytes->empty()) source_ = nullptr;
  }
  const auto taken = std::string_view(buffer_).substr(start_, count);
  start_ += taken.size();
  return taken;
}

ArrayReader ArrayReader::of_raw(std::string name, ByteSource source, std::optional<ElementType> type) {
  ArrayReader reader(std::move(name), std::move(source));
  reader.type_ = type.value_or(reader.type_);
  reader.holds_numbers_ = type.has_value();
  return reader;
}

ArrayReader ArrayReader::of_npy(std::string name, ByteSource source, std::optional<ElementType> opaque_type) {
  ArrayReader reader(std::move(name), std::move(source));
  const auto exactly = [&](std::size_t count) {
    const auto bytes = reader.take(count);
    if (bytes.size() < count) reader.refuse("it is cut short in its .npy header");
    return ByteReader(bytes, "the header");
  };
  const int version = exactly(8).u8(6);
  if (version < 1 || version > 3)
    reader.refuse(format("it has .npy version {}, and 1 to 3 are known", version));
  const std::size_t length = version == 1 ? exactly(2).u16(0) : exactly(4).u32(0);
  if (length > mebibyte) reader.refuse("its .npy header is over the limit of 1 MiB");
  reader.read_header(exactly(length).bytes(), opaque_type);
  return reader;
}

void ArrayReader::read_header(std::string_view header, std::optional<ElementType> opaque_type) {
  static const Pattern shape_entry(R"(['"]shape['"]\s*:\s*\(([\dL,\s]*)\))");
  static const Pattern order_entry(R"(['"]fortran_order['"]\s*:\s*(True|False))");
  static const Pattern type_entry(R"((?s)['"]descr['"]\s*:(.*))");
  const auto shape = shape_entry.find(header);
  const auto order = order_entry.find(header);
  const auto described = type_entry.find(header);
  auto element = described ? parse_npy_element((*described)[1], opaque_type) : std::nullopt;
  if (!shape || !order || !element) refuse("its .npy header is garbled");

  element_ = std::move(*element);
  if (!element_.is_record && element_.fields.front().type) {
    holds_numbers_ = true;
    type_ = *element_.fields.front().type;
    is_complex_ = element_.fields.front().is_complex;
  }
  shape_.emplace();
  std::uint64_t count = 1;
  for (const auto& text : split(format("{}{}", (*shape)[1], is_complex_ ? ",2" : ""), "L, \t\r\n\f")) {
    std::uint64_t extent = most_elements;
    std::from_chars(text.data(), text.data() + text.size(), extent);
    if (__builtin_mul_overflow(count, extent, &count) || count >= most_elements)
      refuse("the shape in its .npy header is impossibly large");
    shape_->push_back(extent);
  }
  if (element_.is_pickled) return;
  left_ = element_.size == 0 ? 0 : count;
  by_columns_ = (*order)[1] == "True" && left_ > 0;
}

std::string ArrayReader::content() const {
  if (element_.is_pickled) return "Python objects";
  return element_.is_record ? "records" : element_.fields.front().kind;
}

ArrayShape ArrayReader::coordinates_of(std::uint64_t index) const {
  const auto& shape = *shape_;
  ArrayShape coordinates(shape.size());
  for (std::size_t step = 0; step < shape.size(); ++step) {
    // The two parts of a complex number are neighbours in either order.
    const auto by_columns = (step + shape.size() - (is_complex_ ? 1 : 0)) % shape.size();
    const auto axis = by_columns_ ? by_columns : shape.size() - 1 - step;
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

std::string ArrayReader::place_of(std::uint64_t index) const {
  if (!shape_) return format("[{}]", index);
  auto coordinates = coordinates_of(index);
  if (!is_complex_) return format("[{}]", joined(coordinates));
  const bool is_real = coordinates.back() == 0;
  coordinates.pop_back();
  return format("[{}].{}", joined(coordinates), is_real ? "real" : "imag");
}

void ArrayReader::read_by_rows() {
  if (!by_columns_) return;
  const auto item = item_size();
  if (*left_ > largest_transposed / item) {
    refuse("only it is in Fortran order, and it is over the limit of 2 GiB for that: save both in one order");
  }
  const auto size = *left_ * item;
  const auto stored = take(size);
  if (stored.size() < size) refuse("it is cut short");
  std::string rows(size, '\0');
  for (std::uint64_t index = 0; index < *left_; ++index) {
    const auto coordinates = coordinates_of(index);
    std::uint64_t target = 0;
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis)
      target = target * (*shape_)[axis] + coordinates[axis];
    stored.copy(&rows[target * item], item, index * item);
  }
  buffer_ = std::move(rows.append(buffer_, start_));
  start_ = 0;
  by_columns_ = false;
}

std::string_view ArrayReader::take_items(std::size_t count) {
  if (left_ == 0) {
    if (!take(1).empty()) refuse("more data follows its array; save several arrays as .npz");
    return {};
  }
  const auto wanted = std::min<std::uint64_t>(count, left_.value_or(count));
  const auto bytes = take(wanted * item_size());
  const auto taken = bytes.size() / item_size();
  if (left_ && taken < wanted) {
    refuse(format("it is cut short: {} of its shape {} are missing", counted(*left_ - taken, "value"),
                  shape_in_words(*shape_)));
  }
  if (bytes.size() % item_size() != 0)
    refuse(format("its size is no multiple of {} bytes, so it does not hold {}", type_.size, type_.name()));
  if (left_) *left_ -= taken;
  return bytes;
}

std::size_t ArrayReader::read(std::span<Number> numbers) {
  const auto bytes = take_items(numbers.size());
  const auto count = bytes.size() / type_.size;
  type_.decode(bytes, numbers.first(count));
  // The caller stops at a batch that is not full, so the end of the file is checked now.
  if (left_ == 0) take_items(0);
  return count;
}

std::optional<std::string_view> ArrayReader::read_element() {
  const auto bytes = take_items(1);
  return bytes.empty() ? std::nullopt : std::optional(bytes);
}

}  // namespace warpmend
