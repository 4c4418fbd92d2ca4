#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpmend {

/// Environment variables as a value, so that code can be given any environment, not only this process's.
class Environment {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  /// Empty when unset.
  std::string get(std::string_view name) const;
  bool has(std::string_view name) const { return variables_.contains(name); }
  /// The entries of a colon-separated list.
  std::vector<std::filesystem::path> paths(std::string_view name) const;
  const Variables& variables() const { return variables_; }

  void set(std::string_view name, std::string value) { variables_[std::string(name)] = std::move(value); }
  /// Takes "NAME=value"; anything else is ignored.
  void set_entry(std::string_view entry);
  void unset(std::string_view name) { variables_.erase(std::string(name)); }
  void prepend(std::string_view name, const std::string& value, char separator = ':');
  void append(std::string_view name, const std::string& value, char separator = ' ');

 private:
  Variables variables_;
};

}  // namespace warpmend
