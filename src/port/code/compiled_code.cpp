#include "port/code/compiled_code.hpp"

#include <algorithm>

#include "edit/include_text.hpp"
#include "port/code/functions.hpp"
#include "util/lists.hpp"

namespace warpmend {

CompiledCode::CompiledCode(std::string_view text, const std::set<std::size_t>& shown_lines) : text_(text) {
  const auto all = source_tokens(text);
  const auto branch_of = read_branches(all);
  const auto is_shown = mapped(branches_, [&](const Branch& branch) {
    const auto next = shown_lines.upper_bound(branch.first_line);
    return next != shown_lines.end() && *next < branch.last_line;
  });
  std::vector<SourceToken> directives;
  std::string_view directive;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].kind == SourceToken::Kind::directive_start)
      directive = all[i + 1].text.empty() ? "#" : all[i + 1].text;
    if (is_shown[branch_of[i]] && directive.empty()) tokens_.push_back(all[i]);
    if (is_shown[branch_of[i]] && (directive == "define" || directive == "include"))
      directives.push_back(all[i]);
    if (all[i].kind == SourceToken::Kind::directive_end) directive = "";
  }
  code_size_ = tokens_.size();
  append(tokens_, directives);
  match_brackets();
  definitions_ = functions_in(*this, code_size_);
  read_directives(code_size_);
}

std::vector<std::size_t> CompiledCode::read_branches(const std::vector<SourceToken>& all) {
  constexpr auto open = std::string_view::npos;
  branches_ = {{.last_line = open, .end = open, .end_of_all = open}};
  // The branches of each conditional that is still open.
  std::vector<std::vector<std::size_t>> conditionals{{0}};
  std::vector<std::size_t> branch_of;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto word = all[i].kind == SourceToken::Kind::directive_start ? all[i + 1].text : "";
    const auto offset = static_cast<std::size_t>(all[i].text.data() - text_.data());
    if (conditionals.size() > 1 && (word.starts_with("el") || word == "endif")) {
      auto& ended = branches_[conditionals.back().back()];
      ended.last_line = all[i].line;
      ended.end = offset;
    }
    if (word.starts_with("if")) conditionals.emplace_back();
    if (conditionals.size() > 1 && (word.starts_with("if") || word.starts_with("el"))) {
      conditionals.back().push_back(branches_.size());
      branches_.push_back(
          {conditionals[conditionals.size() - 2].back(), all[i].line, open, offset, open, open});
    }
    if (conditionals.size() > 1 && word == "endif") {
      for (const auto branch : conditionals.back()) branches_[branch].end_of_all = text_.find('\n', offset);
      conditionals.pop_back();
    }
    branch_of.push_back(conditionals.back().back());
  }
  return branch_of;
}

void CompiledCode::match_brackets() {
  constexpr std::string_view opening = "([{";
  constexpr std::string_view closing = ")]}";
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < size(); ++i) {
    partners_.push_back(i);
    const auto& [text, line, kind] = tokens_[i];
    if (kind == SourceToken::Kind::directive_start) open.clear();
    if (kind != SourceToken::Kind::symbol) continue;
    if (opening.find(text.front()) != std::string_view::npos) open.push_back(i);
    const auto shape = closing.find(text.front());
    if (shape == std::string_view::npos || open.empty() ||
        tokens_[open.back()].text.front() != opening[shape])
      continue;
    std::swap(partners_[i], partners_[open.back()]);
    open.pop_back();
  }
}

void CompiledCode::read_directives(std::size_t first) {
  for (std::size_t last = first; first < size(); first = ++last) {
    while (tokens_[last].kind != SourceToken::Kind::directive_end) ++last;
    const auto name = first + 2;
    if (name >= last) continue;
    if (const auto text = (*this)[name]; (*this)[first + 1] == "include") {
      if (text.size() > 2 && !tokens_[name].is_name())
        includes_.push_back({name, text.substr(1, text.size() - 2), begin_of(first), begin_of(last)});
      continue;
    }
    const bool has_parameters = (*this)[name + 1] == "(" && begin_of(name + 1) == end_of(name);
    definitions_.push_back(
        {.whole = {first, last},
         .name = name,
         .parameters = has_parameters ? TokenRange{name + 2, partner(name + 1)} : TokenRange(),
         .body = {has_parameters ? after(name + 1) : name + 1, last},
         .is_macro = true});
  }
}

const SourceToken& CompiledCode::token(std::size_t index) const {
  static const SourceToken none{.kind = SourceToken::Kind::directive_end};
  return index < size() ? tokens_[index] : none;
}

std::string_view CompiledCode::text_of(TokenRange range) const {
  if (range.empty() || end_of(range.end - 1) < begin_of(range.begin)) return {};
  return text_.substr(begin_of(range.begin), end_of(range.end - 1) - begin_of(range.begin));
}

bool CompiledCode::mentions(TokenRange range, std::string_view word) const {
  for (auto i = range.begin; i < range.end; ++i) {
    if ((*this)[i] == word) return true;
  }
  return false;
}

std::vector<TokenRange> CompiledCode::split_at_commas(TokenRange range) const {
  if (range.empty()) return {};
  std::vector<TokenRange> pieces{range};
  for (auto i = range.begin; i < range.end; i = after(i)) {
    if ((*this)[i] != ",") continue;
    pieces.back().end = i;
    pieces.push_back({i + 1, range.end});
  }
  return pieces;
}

const CodeDefinition* CompiledCode::definition_at(std::size_t index) const {
  const auto found = std::ranges::upper_bound(definitions_, index, {},
                                              [](const CodeDefinition& each) { return each.whole.end; });
  return found != definitions_.end() && found->whole.holds(index) ? &*found : nullptr;
}

std::size_t CompiledCode::branch_at(std::size_t offset) const {
  auto branch = branches_.size() - 1;
  while (offset < branches_[branch].begin || offset >= branches_[branch].end) --branch;
  return branch;
}

std::size_t CompiledCode::place_for_include(const std::vector<std::size_t>& uses) const {
  const auto [first, last] = std::ranges::minmax(uses);
  const auto is_at_file_scope = [&](std::size_t offset) {
    std::size_t i = 0;
    while (i < code_size_ && begin_of(i) < offset) i = after(i);
    return i == 0 || begin_of(i - 1) < offset;
  };
  auto place = top_of_includes(text_);
  if (place > first) place = 0;
  for (const auto& include : includes_) {
    auto end = include.end;
    for (auto branch = branch_at(include.begin); last >= branches_[branch].end;
         branch = branches_[branch].parent)
      end = branches_[branch].end_of_all;
    if (end < first && is_at_file_scope(end)) place = std::max(place, end + 1);
  }
  return place;
}

}  // namespace warpmend
