#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "numerics/comparison.hpp"
#include "trial/trial.hpp"

namespace warpmend {

enum class SettingKind : std::uint8_t { text, list, number, flag };
enum class SettingUse : std::uint8_t { both, matrix };

/// One key of warpmend.toml, and the option that overrides it.
struct SettingKey {
  std::string_view key;
  std::string_view option;
  SettingKind kind;
  SettingUse use;
  std::string_view placeholder;
  std::string_view help;
};

std::span<const SettingKey> setting_keys();

/// What warpmend.toml and the command line say, each value with where it came from. A bad value is remembered
/// and yields a default, so that a reader goes straight through and asks `status()` at the end.
class ProjectSettings {
 public:
  explicit ProjectSettings(Path folder) : folder_(std::move(folder)) {}
  /// `file` is the name that errors show.
  static Result<ProjectSettings> parse(std::string_view text, const std::string& file, Path folder);

  void set(std::string_view key, Strings values, std::string origin);

  /// The project's, where commands start and relative paths begin.
  const Path& folder() const { return folder_; }
  bool has(std::string_view key) const { return entries_.contains(key); }
  Strings list(std::string_view key) const;
  std::string text(std::string_view key) const;
  bool flag(std::string_view key) const { return text(key) == "true"; }
  std::optional<double> number(std::string_view key, double least, double most) const;
  int count(std::string_view key, int fallback, int most) const;

  /// "warpmend.toml:7: " or "--runs: ", and the problem.
  Error error(std::string_view key, std::string_view problem) const;
  void complain(std::string_view key, std::string_view problem) const;
  Result<> status() const;

  ProjectCommands commands() const;
  CompareOptions compare_options() const;

 private:
  struct Entry {
    Strings values;
    std::string origin;
  };

  Path folder_;
  std::map<std::string, Entry, std::less<>> entries_;
  mutable std::optional<Error> complaint_;
};

}  // namespace warpmend
