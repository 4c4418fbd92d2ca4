#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace warpmend {

using TextSink = std::function<void(std::string_view)>;

/// Undoes what terminals, consoles, locales and pasting do to a log. Line numbers survive: a line break that
/// is added is "\r", and one that is removed comes back after the joined line.
class LogCleaner {
 public:
  explicit LogCleaner(TextSink sink) : sink_(std::move(sink)) {}

  void add(std::string_view text);
  void finish();

 private:
  void clean(std::string_view block);

  TextSink sink_;
  std::string pending_;
  std::string front_;
  std::string back_;
};

}  // namespace warpmend
