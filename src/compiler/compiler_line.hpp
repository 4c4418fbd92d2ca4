#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/options.hpp"
#include "util/text.hpp"

namespace warpmend {

enum class CompilerKind : std::uint8_t { nvcc, clang, nvhpc, gcc };

class CompilerDriver;

/// One option with its value, or an input file.
struct CompilerOption {
  /// The short spelling for the options that we know, such as -arch for --gpu-architecture. Empty for an
  /// input.
  std::string name;
  std::string value;
  /// As it was written.
  Strings words;
  unsigned traits = 0;
};

/// The arguments of a compiler, grouped into options.
class CompilerLine {
 public:
  using OptionPool = std::map<Strings, std::shared_ptr<const CompilerOption>>;
  using Names = std::initializer_list<std::string_view>;

  CompilerLine() = default;
  CompilerLine(const Strings& words, CompilerKind kind);

  CompilerKind kind() const { return kind_; }
  const CompilerDriver& driver() const;
  /// Another line for the same compiler.
  CompilerLine with_words(const Strings& words) const;
  std::vector<CompilerOption> options() const;
  Strings words() const;
  bool has_any(Names names) const;
  Strings values(std::string_view name) const;
  /// The value that counts, which is the last; empty when the option is absent.
  std::string last(std::string_view name) const;
  /// The inputs that get compiled, as opposed to linked.
  Strings sources() const;
  bool links() const;

  void add(const Strings& words);
  void remove(Names names);
  /// Removes the options that have any of these traits.
  void remove_with(unsigned traits);
  /// Removes every source but `kept`.
  void keep_source(std::string_view kept);
  /// Stores each option once for all lines of a build, which repeat nearly all of them thousands of times.
  void share_options(OptionPool& pool);

 private:
  CompilerKind kind_ = CompilerKind::gcc;
  std::vector<std::shared_ptr<const CompilerOption>> options_;
};

/// Splits flags as GCC does those of a response file: at spaces, minding quotes and backslashes.
Strings split_arguments(std::string_view text);

bool is_source_file_name(std::string_view name);

}  // namespace warpmend
