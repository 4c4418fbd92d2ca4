#include "port/code/controls.hpp"

#include <algorithm>

namespace warpmend {
namespace {

using ControlKind = CodeControl::Kind;

class ControlReader {
 public:
  ControlReader(const CompiledCode& code, TokenRange all) : code_(code), all_(all) {}

  std::vector<CodeControl> read() {
    block(all_);
    std::ranges::stable_sort(controls_, {}, [](const CodeControl& each) { return each.body.begin; });
    return std::move(controls_);
  }

 private:
  void block(TokenRange range) {
    while (!range.empty()) range.begin = statement(range.begin);
  }

  /// Each of these returns the token after what it has read.
  std::size_t statement(std::size_t at) {
    constexpr int deepest = 200;
    if (at >= all_.end) return at;
    if (depth_ == deepest) {
      controls_.push_back({.start = all_.begin, .body = all_});
      return all_.end;
    }
    ++depth_;
    const auto end = any_statement(at);
    --depth_;
    return end;
  }

  std::size_t any_statement(std::size_t at) {
    const auto word = code_[at];
    if (word == "{") {
      block({at + 1, code_.partner(at)});
      return code_.after(at);
    }
    if (word == "if") return branches(at);
    if (word == "do") return loop_with_test_last(at);
    if (word == "for" || word == "while") return headed(ControlKind::loop, at, at + 1);
    if (word == "switch") return headed(ControlKind::choice, at, at + 1);
    if (word == "case" || code_[at + 1] == ":") {
      while (at < all_.end && code_[at] != ":") ++at;
      return at + 1;
    }
    const auto next = code_.after(at + 1);
    if (word != "return" && code_[at + 1] == "(" && (code_[next] == "{" || code_.token(next).is_name()))
      return word == "_Pragma" ? next : headed(ControlKind::unknown, at, at + 1);
    for (; at < all_.end && code_[at] != ";"; ++at) {
      if (code_[at] != "{") continue;
      controls_.push_back({.start = at, .body = {at, code_.after(at)}});
      at = code_.partner(at);
    }
    return at + 1;
  }

  std::size_t headed(ControlKind kind, std::size_t start, std::size_t bracket) {
    const auto body = code_.after(bracket);
    const auto end = statement(body);
    controls_.push_back({kind, start, {bracket + 1, code_.partner(bracket)}, {body, end}});
    return end;
  }

  std::size_t branches(std::size_t start) {
    const auto middle =
        headed(ControlKind::if_true, start, start + (code_[start + 1] == "constexpr" ? 2 : 1));
    if (code_[middle] != "else") return middle;
    const auto condition = controls_.back().condition;
    const auto end = statement(middle + 1);
    controls_.push_back({ControlKind::if_false, start, condition, {middle, end}});
    return end;
  }

  std::size_t loop_with_test_last(std::size_t start) {
    const auto test = statement(start + 1);
    controls_.push_back({ControlKind::loop, start, {test + 2, code_.partner(test + 1)}, {start + 1, test}});
    return code_.after(test + 1) + 1;
  }

  const CompiledCode& code_;
  TokenRange all_;
  int depth_ = 0;
  std::vector<CodeControl> controls_;
};

}  // namespace

std::vector<CodeControl> controls_in(const CompiledCode& code, TokenRange statements) {
  return ControlReader(code, statements).read();
}

TokenRange statement_around(const CompiledCode& code, std::size_t token, TokenRange body) {
  const auto is_edge = [&](std::size_t i) { return code[i] == ";" || code[i] == "{" || code[i] == "}"; };
  TokenRange statement{token, token};
  while (statement.begin > body.begin && !is_edge(statement.begin - 1)) --statement.begin;
  while (statement.end < body.end && !is_edge(statement.end)) ++statement.end;
  if (code[statement.end] == ";") ++statement.end;
  return statement;
}

}  // namespace warpmend
