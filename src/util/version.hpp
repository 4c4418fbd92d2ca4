#pragma once

#include <compare>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpmend {

/// Dotted numbers, such as 12.4.131. Absent parts compare as zero.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> parts);
  static std::optional<Version> parse(std::string_view text);

  int part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  int major_part() const { return part(0); }
  std::size_t size() const { return parts_.size(); }
  /// The first two parts: 12.4 for 12.4.131.
  Version release() const { return {part(0), part(1)}; }
  /// 12.4.131 starts with 12 and with 12.4.
  bool starts_with(const Version& prefix) const;
  /// As it was written: 580.65.06 keeps its zero.
  const std::string& text() const { return text_; }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return (*this <=> other) == 0; }

 private:
  std::vector<int> parts_;
  std::string text_;
};

}  // namespace warpmend
