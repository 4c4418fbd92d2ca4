#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "edit/source_tokens.hpp"

namespace warpmend {

/// Token numbers, from `begin` up to `end`.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool holds(std::size_t token) const { return begin <= token && token < end; }
  bool empty() const { return begin >= end; }
};

/// The definition of a function or macro.
struct CodeDefinition {
  /// From its first word to its last token.
  TokenRange whole;
  std::size_t name = 0;
  /// Without their brackets.
  TokenRange parameters;
  TokenRange body;
  bool is_macro = false;
  bool is_member = false;
  bool is_kernel = false;
  bool is_on_device = false;
};

struct CodeInclude {
  /// The token with the quotes or brackets, and the text between them.
  std::size_t token = 0;
  std::string_view name;
  /// The directive's bytes, without its newline.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// What the compiler reads of one file: its tokens, without the branches of #if that it skips. The code comes
/// first, and then each #define and #include.
class CompiledCode {
 public:
  /// `shown_lines` are those that the preprocessor passed on. `text` must outlive this.
  CompiledCode(std::string_view text, const std::set<std::size_t>& shown_lines);

  std::size_t size() const { return tokens_.size(); }
  /// Any number is accepted, and is an empty token if there is none.
  const SourceToken& token(std::size_t index) const;
  std::string_view operator[](std::size_t index) const { return token(index).text; }
  /// The matching bracket; `index` itself for any other token, or for a bracket without one.
  std::size_t partner(std::size_t index) const { return index < size() ? partners_[index] : index; }
  /// The next token, past all that a bracket at `index` opens.
  std::size_t after(std::size_t index) const { return std::max(partner(index), index) + 1; }
  std::size_t begin_of(std::size_t index) const {
    return static_cast<std::size_t>(tokens_[index].text.data() - text_.data());
  }
  std::size_t end_of(std::size_t index) const { return begin_of(index) + tokens_[index].text.size(); }
  /// As it is written, with its comments and layout.
  std::string_view text_of(TokenRange range) const;
  bool mentions(TokenRange range, std::string_view word) const;
  /// The pieces between its outermost commas.
  std::vector<TokenRange> split_at_commas(TokenRange range) const;

  const std::vector<CodeDefinition>& definitions() const { return definitions_; }
  /// The one that holds the token, in its head or body; or null.
  const CodeDefinition* definition_at(std::size_t index) const;
  const std::vector<CodeInclude>& includes() const { return includes_; }
  /// The offset for an #include that the code at the offsets `uses` needs: after the includes before them,
  /// and under no condition that one of them is not under.
  std::size_t place_for_include(const std::vector<std::size_t>& uses) const;

 private:
  /// From an #if, #elif or #else to the next.
  struct Branch {
    std::size_t parent = 0;
    std::size_t first_line = 0;
    std::size_t last_line = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Where its #endif ends.
    std::size_t end_of_all = 0;
  };

  std::vector<std::size_t> read_branches(const std::vector<SourceToken>& all);
  void match_brackets();
  void read_directives(std::size_t first);
  std::size_t branch_at(std::size_t offset) const;

  std::string_view text_;
  std::vector<SourceToken> tokens_;
  std::vector<std::size_t> partners_;
  /// The first stands for the whole file.
  std::vector<Branch> branches_;
  std::vector<CodeDefinition> definitions_;
  std::vector<CodeInclude> includes_;
  std::size_t code_size_ = 0;
};

}  // namespace warpmend
