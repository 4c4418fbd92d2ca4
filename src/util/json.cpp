#include "util/json.hpp"

#include <vector>

#include "util/format.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_keys = 200;
constexpr std::size_t most_values = 5'000'000;

void check_depth(std::size_t depth) {
  if (depth > deepest_nesting)
    throw Malformed(format("it nests deeper than the limit of {} levels", deepest_nesting));
}

/// Stores nothing. A syntax error stops it, and is left for the real parse to report.
class ShapeCheck : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& /*name*/) override {
    if (++keys_.back() > most_keys)
      throw Malformed(format("an object is past the limit of {} keys", most_keys));
    return true;
  }
  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool count() {
    if (++values_ > most_values) throw Malformed(format("it is past the limit of {} values", most_values));
    return true;
  }
  bool enter() {
    keys_.push_back(0);
    check_depth(keys_.size());
    return count();
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::size_t> keys_;
  std::size_t values_ = 0;
};

/// ShapeCheck cannot do this: the library recurses into strings of indefinite length without an event.
/// See RFC 8949, section 3.
void check_cbor_shape(const ByteReader& cbor) {
  enum : std::uint8_t { bytes = 2, text = 3, array = 4, map = 5, tag = 6 };
  std::vector<std::uint64_t> items_left{1};
  for (std::uint64_t at = 0; !items_left.empty();) {
    if (items_left.back()-- == 0) {
      items_left.pop_back();
      continue;
    }
    const unsigned head = cbor.u8(at++);
    const unsigned type = head >> 5U;
    const unsigned extent = head & 31U;
    if (extent > 27 || type == tag) throw Malformed("it holds a form that warpmend never writes");
    std::uint64_t size = extent < 24 ? extent : 0;
    for (unsigned left = extent < 24 ? 0 : 1U << (extent - 24); left > 0; --left)
      size = size << 8U | cbor.u8(at++);
    if (type < bytes || type > map) continue;
    if (size > cbor.size()) throw Malformed("it is cut short");
    if (type == bytes || type == text)
      at += size;
    else
      items_left.push_back(type == array ? size : 2 * size);
    check_depth(items_left.size());
  }
}

}  // namespace

Json parse_saved_json(std::string_view text) {
  ShapeCheck check;
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

nlohmann::json parse_saved_cbor(std::string_view bytes) {
  check_cbor_shape(ByteReader(bytes, "it"));
  return nlohmann::json::from_cbor(bytes);
}

std::string reason_of(const std::exception& error) {
  const std::string_view reason = error.what();
  return shortened(trim(reason.substr(reason.starts_with("[json") ? reason.find(']') + 1 : 0)), 200);
}

}  // namespace warpmend
