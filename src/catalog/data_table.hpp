#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/result.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

namespace warpmend {

/// A table in a TOML file, read by key. A missing key or a wrong type is remembered with its file and line
/// and yields an empty value, so that a loader reads straight through and asks `status()` once at the end.
class DataTable {
 public:
  static Result<DataTable> parse(std::string_view text, std::string file_name);
  /// Also insists on a `version` key that this release can read.
  static Result<DataTable> parse_versioned(std::string_view text, std::string file_name, int newest_version);

  bool has(std::string_view key) const;
  Strings keys() const;
  std::string text(std::string_view key) const;
  std::string text_or(std::string_view key, std::string fallback) const;
  int number(std::string_view key) const;
  /// Not negative; nothing when the key is absent.
  std::optional<double> amount(std::string_view key) const;
  bool flag(std::string_view key) const;
  Version version(std::string_view key) const;
  std::optional<Version> version_if_any(std::string_view key) const;
  /// An array of strings, or one string; none when the key is absent.
  Strings texts(std::string_view key) const;
  /// An array of tables, or one table; none when the key is absent.
  std::vector<DataTable> tables(std::string_view key) const;

  /// Where the key stands, or the table when it lacks the key.
  std::size_t line(std::string_view key = {}) const;
  void complain(std::string_view key, std::string_view problem) const;
  /// Complains about any other key, which is usually a typing mistake.
  void allow_only(const Strings& known) const;
  /// The first complaint about any table of this file.
  Result<> status() const;

 private:
  struct View;
  explicit DataTable(std::shared_ptr<const View> view) : view_(std::move(view)) {}

  std::shared_ptr<const View> view_;
};

}  // namespace warpmend
