// An element is described by a Python literal: '<f8', or a list such as [('id', '<i4'), ('v', '<f8', (3,))],
// in which a further list may stand in place of a type.
#include "numerics/npy_fields.hpp"

#include <algorithm>

#include "os/files.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_element = 256 * mebibyte;
constexpr std::size_t most_fields = 65'536;
constexpr std::size_t longest_name = 1024;
constexpr int deepest_nesting = 16;

std::optional<ElementType> number_type(char order, char kind, std::size_t size) {
  const auto prefix = std::string_view("fciubmM").find(kind);
  if (prefix == std::string_view::npos) return std::nullopt;
  return ElementType::parse(
      format("{}{}{}", "ffiuuii"[prefix], (kind == 'c' ? 4 : 8) * size, order == '>' ? "be" : ""));
}

class DescriptionParser {
 public:
  DescriptionParser(std::string_view text, std::optional<ElementType> opaque_type)
      : text_(text), opaque_type_(opaque_type) {}

  std::optional<NpyElement> element(int depth) {
    if (!take('[')) return scalar();
    NpyElement record{.is_record = true};
    while (!take(']')) {
      if (depth == deepest_nesting || !add_field(record, depth)) return std::nullopt;
      take(',');
    }
    return record;
  }

 private:
  bool take(char wanted) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    if (!text_.starts_with(wanted)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::optional<Match> take(const Pattern& pattern) {
    auto match = pattern.find(text_);
    if (match) text_.remove_prefix(match->front().size());
    return match;
  }

  std::optional<std::string> quoted() {
    static const Pattern string(R"re(^\s*u?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"))re");
    const auto match = take(string);
    return match ? std::optional(format("{}{}", (*match)[1], (*match)[2])) : std::nullopt;
  }

  std::optional<NpyElement> scalar() {
    static const Pattern form(R"(^([<>|=]?)([a-zA-Z])(\d{0,8})(\[\w+\])?$)");
    const auto text = quoted().value_or("");
    const auto match = form.find(text);
    if (!match) return std::nullopt;
    const char order = (*match)[1] == ">" ? '>' : '<';
    const char kind = (*match)[2].front();
    const auto size = static_cast<std::size_t>(parse_int((*match)[3]).value_or(0)) * (kind == 'U' ? 4 : 1);
    NpyField field{.kind = text, .type = number_type(order, kind, size), .size = size};
    if (kind == 'V' && opaque_type_ && opaque_type_->size == size) field.type = opaque_type_;
    field.is_complex = field.type && kind == 'c';
    if (field.type) field.kind = field.is_complex ? "complex numbers" : "numbers";
    if (kind == 'M' || kind == 'm')
      field.kind = format("{}64{}", kind == 'M' ? "datetime" : "timedelta", (*match)[4]);
    if (kind == 'S' || kind == 'U') field.kind = format("{}{} strings", (*match)[1], kind);
    return NpyElement{.fields = {field}, .size = size, .is_pickled = kind == 'O'};
  }

  std::optional<std::string> field_name() {
    if (!take('(')) return quoted();
    // A title comes before the name.
    const auto name = quoted() && take(',') ? quoted() : std::nullopt;
    return take(')') ? name : std::nullopt;
  }

  bool add_field(NpyElement& record, int depth) {
    static const Pattern ending(R"(^\s*(?:,\s*\(([\dL,\s]*)\)\s*)?,?\s*\))");
    const auto name = take('(') ? field_name() : std::nullopt;
    const auto inner = name && take(',') ? element(depth + 1) : std::nullopt;
    const auto end = inner ? take(ending) : std::nullopt;
    if (!end) return false;
    const auto extents = split((*end)[1], "L, \t\r\n\f");
    std::size_t count = 1;
    for (const auto& extent : extents) {
      count *= parse_int(extent).value_or(largest_element + 1);
      if (count > largest_element) return false;
    }
    const auto offset = record.size;
    record.size += count * inner->size;
    record.is_pickled = record.is_pickled || inner->is_pickled;
    if (record.size > largest_element) return false;
    if (inner->is_record) return add_inner_fields(record, *name, *inner, count, offset);
    // Padding has no name.
    if (name->empty()) return true;
    auto field = inner->fields.front();
    field.name = *name;
    field.shape = join(extents, ", ");
    field.offset = offset;
    field.size *= count;
    record.fields.push_back(std::move(field));
    return true;
  }

  static bool add_inner_fields(NpyElement& record, const std::string& name, const NpyElement& inner,
                               std::size_t count, std::size_t offset) {
    const auto total = count * inner.fields.size();
    if (record.fields.size() + total > most_fields) return false;
    for (std::size_t i = 0; i < total; ++i) {
      const auto index = i / inner.fields.size();
      auto field = inner.fields[i % inner.fields.size()];
      field.name = format("{}{}.{}", name, count == 1 ? "" : format("[{}]", index), field.name);
      field.offset += offset + index * inner.size;
      if (field.name.size() + field.kind.size() + field.shape.size() > longest_name) return false;
      record.fields.push_back(std::move(field));
    }
    return true;
  }

  std::string_view text_;
  std::optional<ElementType> opaque_type_;
};

}  // namespace

std::optional<NpyElement> parse_npy_element(std::string_view text, std::optional<ElementType> opaque_type) {
  return DescriptionParser(text, opaque_type).element(0);
}

}  // namespace warpmend
