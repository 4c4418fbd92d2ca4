#include "catalog/data_table.hpp"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
// toml++ asserts on some malformed input that it goes on to reject properly.
#define TOML_ASSERT(expression) static_cast<void>(0)
#include <toml++/toml.h>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// toml++ limits the depth of arrays but not of dotted keys, and would run out of stack.
bool has_too_deep_a_key(std::string_view line) {
  constexpr int most_key_parts = 32;
  if (std::ranges::count(line, '.') < most_key_parts) return false;
  static const Pattern key(
      format(R"re((?:\.\s*(?:[\w-]+|"(?:\\.|[^"\\])*"|'[^']*')\s*){{{}}})re", most_key_parts));
  return key.found_in(line);
}

// Up to 3.4, toml++'s test for whitespace has undefined behaviour on many letters outside ASCII, é among
// them. So they pass through it moved up by U+100000, into the plane for private use.
std::string moved_up(std::string_view text) {
  static const Pattern letter(R"([\xC2-\xDF][\x80-\xBF]|[\xE2\xE3\xEF][\x80-\xBF]{2})");
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  return letter.replace(text, [](const Match& match) {
    const auto bytes = match[0];
    if (bytes == "\xEF\xBB\xBF") return std::string(bytes);
    return format("{}{}{}", bytes.size() == 2 ? "\xF4\x80" : "\xF4",
                  static_cast<char>(bytes[0] & (bytes.size() == 2 ? 0x9F : 0x8F)), bytes.substr(1));
  });
}

std::string moved_back(std::string_view text) {
  if (!contains(text, "\xF4")) return std::string(text);
  static const Pattern letter(R"(\xF4(?:\x80([\x82-\x9F])|([\x82\x83\x8F])))");
  return letter.replace(text, [](const Match& match) {
    return std::string(1, static_cast<char>(match[1].empty() ? match[2][0] | 0xE0 : match[1][0] | 0xC0));
  });
}

/// The elements of an array, or the node itself.
std::vector<const toml::node*> elements_of(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  return mapped(*node->as_array(), [](const toml::node& element) { return &element; });
}

}  // namespace

struct DataTable::View {
  struct Document {
    toml::table root;
    std::string file_name;
    std::optional<Error> complaint;
  };

  std::shared_ptr<Document> document;
  const toml::table* table;

  toml::node_view<const toml::node> operator[](std::string_view key) const { return (*table)[moved_up(key)]; }
};

Result<DataTable> DataTable::parse(std::string_view text, std::string file_name) {
  const auto lines = lines_of(text);
  if (const auto deep = std::ranges::find_if(lines, has_too_deep_a_key); deep != lines.end())
    return fail(format("{}:{}: a key has more than 32 dotted parts", file_name, deep - lines.begin() + 1));
  auto parsed = toml::parse(moved_up(text));
  if (!parsed) {
    return fail(format("{}:{}: {}", file_name, parsed.error().source().begin.line,
                       moved_back(parsed.error().description())));
  }
  auto document =
      std::make_shared<View::Document>(View::Document{std::move(parsed).table(), std::move(file_name), {}});
  return DataTable(std::make_shared<const View>(View{document, &document->root}));
}

Result<DataTable> DataTable::parse_versioned(std::string_view text, std::string file_name,
                                             int newest_version) {
  auto table = parse(text, std::move(file_name));
  if (!table) return table;
  if (const int found = table->number("version"); found < 1 || found > newest_version) {
    table->complain("version",
                    format("this warpmend reads format versions up to {}, not {}", newest_version, found));
  }
  return table->status().map([&] { return *table; });
}

bool DataTable::has(std::string_view key) const { return (*view_)[key].node() != nullptr; }

Strings DataTable::keys() const {
  Strings names;
  for (const auto& [key, value] : *view_->table) names.push_back(moved_back(key.str()));
  return names;
}

std::string DataTable::text(std::string_view key) const {
  const auto value = (*view_)[key].value_exact<std::string>();
  if (!value) complain(key, format("`{}` must be given, as a string", key));
  return moved_back(value.value_or(""));
}

std::string DataTable::text_or(std::string_view key, std::string fallback) const {
  return has(key) ? text(key) : std::move(fallback);
}

int DataTable::number(std::string_view key) const {
  const auto node = (*view_)[key];
  const auto value = node.is_integer() ? node.value<int>() : std::nullopt;
  if (!value) complain(key, format("`{}` must be given, as a whole number", key));
  return value.value_or(0);
}

std::optional<double> DataTable::amount(std::string_view key) const {
  const auto value = (*view_)[key].value<double>();
  if (value && *value >= 0 && *value < 1e18) return value;
  if (has(key)) complain(key, format("`{}` must be a number that is not negative", key));
  return std::nullopt;
}

bool DataTable::flag(std::string_view key) const {
  const auto value = (*view_)[key].value_exact<bool>();
  if (has(key) && !value) complain(key, format("`{}` must be true or false", key));
  return value.value_or(false);
}

Version DataTable::version(std::string_view key) const {
  const auto value = Version::parse(text(key));
  if (!value) complain(key, format(R"(`{}` must be a version such as "12.4")", key));
  return value.value_or(Version());
}

std::optional<Version> DataTable::version_if_any(std::string_view key) const {
  return has(key) ? std::optional(version(key)) : std::nullopt;
}

Strings DataTable::texts(std::string_view key) const {
  Strings values;
  for (const auto* element : elements_of((*view_)[key].node())) {
    if (element->is_string()) {
      values.push_back(moved_back(element->as_string()->get()));
    } else {
      complain(key, format("`{}` must hold strings", key));
    }
  }
  return values;
}

std::vector<DataTable> DataTable::tables(std::string_view key) const {
  std::vector<DataTable> values;
  for (const auto* element : elements_of((*view_)[key].node())) {
    if (element->is_table()) {
      values.push_back(DataTable(std::make_shared<const View>(View{view_->document, element->as_table()})));
    } else {
      complain(key, format("`{}` must hold tables", key));
    }
  }
  return values;
}

std::size_t DataTable::line(std::string_view key) const {
  const toml::node* node = (*view_)[key].node();
  return std::max<std::size_t>((node ? node : view_->table)->source().begin.line, 1);
}

void DataTable::complain(std::string_view key, std::string_view problem) const {
  auto& document = *view_->document;
  if (!document.complaint)
    document.complaint = Error{format("{}:{}: {}", document.file_name, line(key), problem)};
}

void DataTable::allow_only(const Strings& known) const {
  for (const auto& key : keys()) {
    if (!warpmend::has(known, key))
      complain(key, format("unknown key `{}`; known are {}", key, join(known, ", ")));
  }
}

Result<> DataTable::status() const {
  if (view_->document->complaint) return fail(*view_->document->complaint);
  return {};
}

}  // namespace warpmend
