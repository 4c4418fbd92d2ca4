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

}  // namespace

Json parse_saved_json(std::string_view text) {
  ShapeCheck check;
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

std::string reason_of(const std::exception& error) {
  const std::string_view reason = error.what();
  return shortened(trim(reason.substr(reason.starts_with("[json") ? reason.find(']') + 1 : 0)), 200);
}

}  // namespace warpmend
