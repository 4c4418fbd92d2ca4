#include "binary/ptx/body.hpp"

#include <map>
#include <unordered_map>

#include "binary/ptx/lexer.hpp"
#include "util/byte_reader.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::size_t deepest_scope = 128;
constexpr std::size_t most_instructions = 8'000'000;
constexpr std::size_t most_edges = 8'000'000;

/// Braces. Inline assembly declares the same registers and labels in each of its copies.
struct Scope {
  std::size_t parent = 0;
  std::size_t depth = 0;
};

/// Things that are declared in a scope and seen from those within it.
template <typename Value>
class ScopedNames {
 public:
  Value& declare(std::size_t scope, std::string_view name) { return values_[{scope, name}]; }

  Value* find(const std::vector<Scope>& scopes, std::size_t scope, std::string_view name) {
    for (;; scope = scopes[scope].parent) {
      if (const auto found = values_.find({scope, name}); found != values_.end()) return &found->second;
      if (scope == 0) return nullptr;
    }
  }

 private:
  using Key = std::pair<std::size_t, std::string_view>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return std::hash<std::string_view>{}(key.second) + key.first;
    }
  };
  std::unordered_map<Key, Value, Hash> values_;
};

struct Label {
  std::uint32_t instruction = 0;
  /// When it names a .branchtargets list.
  std::vector<std::string_view> targets;
};

struct Jump {
  std::uint32_t instruction = 0;
  std::size_t scope = 0;
  std::string_view label;
};

bool ends_thread(std::string_view operation) {
  return operation == "ret" || operation == "exit" || operation == "trap";
}

bool is_jump(std::string_view operation) { return operation == "bra" || operation == "brx"; }

class BodyReader {
 public:
  explicit BodyReader(std::string_view text) : lexer_(text) {}

  PtxBody read() {
    for (auto token = lexer_.next(); !token.empty(); token = lexer_.next()) statement(token);
    form_blocks();
    return std::move(body_);
  }

 private:
  std::uint32_t position() const { return static_cast<std::uint32_t>(body_.instructions.size()); }

  void statement(std::string_view token) {
    if (token == "{") {
      if (scopes_[scope_].depth == deepest_scope) throw Malformed("its braces nest deeper than 128");
      scopes_.push_back({scope_, scopes_[scope_].depth + 1});
      scope_ = scopes_.size() - 1;
    } else if (token == "}") {
      scope_ = scopes_[scope_].parent;
    } else if (token == ".loc") {
      location(lexer_.rest_of_line());
    } else if (token.starts_with(".reg")) {
      declaration(token);
    } else if (token.starts_with('.')) {
      auto words = words_to_semicolon();
      if (token == ".branchtargets" && last_label_) last_label_->targets = std::move(words);
    } else if (lexer_.peek() == ':') {
      lexer_.next();
      last_label_ = &labels_.declare(scope_, token);
      last_label_->instruction = position();
      label_positions_.push_back(position());
    } else if (token != ";") {
      instruction(token);
    }
  }

  std::vector<std::string_view> words_to_semicolon() {
    std::vector<std::string_view> words;
    for (auto token = lexer_.next(); !token.empty() && token != ";"; token = lexer_.next()) {
      if (token != ",") words.push_back(token);
    }
    return words;
  }

  /// `1 12 5` or `1 12 5, function_name $L__info_string0, inlined_at 2 40 9`
  void location(std::string_view line) {
    PtxLexer words(line);
    const auto place = [&] {
      std::array<int, 3> numbers{};
      for (auto& number : numbers) number = parse_int(words.next()).value_or(0);
      return numbers;
    };
    const auto here = place();
    location_ = outermost_ = {here[0], here[1]};
    for (auto word = words.next(); !word.empty(); word = words.next()) {
      if (word != "inlined_at") continue;
      const auto caller = place();
      const auto known = outermost_of_.find(caller);
      outermost_ = known == outermost_of_.end() ? PtxLocation{caller[0], caller[1]} : known->second;
    }
    outermost_of_[here] = outermost_;
  }

  void declaration(std::string_view directive) {
    auto words = words_to_semicolon();
    words.insert(words.begin(), directive);
    for (std::size_t i = 0; i < words.size(); ++i) {
      // The parts of a vector register are written under other names, so it is not followed.
      if (words[i].starts_with('.') && contains(words[i], ".v")) return;
      if (words[i].starts_with('.')) continue;
      if (i + 1 < words.size() && words[i + 1] == "<") {
        ranges_.declare(scope_, words[i]) = scope_;
        i += 3;
      } else {
        registers_.declare(scope_, words[i]) = static_cast<Register>(body_.register_count++);
      }
    }
  }

  std::optional<Register> register_named(std::string_view name) {
    if (name.empty() || (name.front() >= '0' && name.front() <= '9')) return std::nullopt;
    if (const auto* known = registers_.find(scopes_, scope_, name)) return *known;
    const auto stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const auto* declared_in = stem == name ? nullptr : ranges_.find(scopes_, scope_, stem);
    if (!declared_in) return std::nullopt;
    return registers_.declare(*declared_in, name) = static_cast<Register>(body_.register_count++);
  }

  void instruction(std::string_view token) {
    if (position() == most_instructions)
      throw Malformed("a function is past the limit of 8 million instructions");
    PtxInstruction result{.location = location_, .outermost = outermost_};
    if (token == "@") {
      if (lexer_.peek() == '!') lexer_.next();
      result.guard = register_named(lexer_.next()).value_or(outside_register);
      token = lexer_.next();
    }
    result.opcode = token;
    const auto last_word = operands(result);
    result.text = {token.begin(), lexer_.rest().begin()};
    if (is_jump(operation_of(token))) jumps_.push_back({position(), scope_, last_word});
    body_.instructions.push_back(std::move(result));
  }

  /// Returns the last word, which is a jump's target.
  std::string_view operands(PtxInstruction& result) {
    std::string_view last_word;
    std::uint32_t index = 0;
    int depth = 0;
    bool in_address = false;
    for (auto token = lexer_.next(); !token.empty() && token != ";"; token = lexer_.next()) {
      const char mark = token.front();
      result.operand_count = index + 1;
      if (PtxLexer::in_word(mark)) {
        last_word = token;
        if (const auto name = register_named(token)) result.registers.push_back({*name, index, in_address});
      }
      if (mark == '[' || mark == '{' || mark == '(') ++depth;
      if (mark == ']' || mark == '}' || mark == ')') --depth;
      if (mark == '[' || mark == ']') in_address = mark == '[';
      if (mark == ',' && depth == 0) ++index;
    }
    return last_word;
  }

  std::vector<std::uint32_t> targets_of(const Jump& jump) {
    const auto label_named = [&](std::string_view name) -> const Label& {
      const auto* label = labels_.find(scopes_, jump.scope, name);
      if (!label) throw Malformed("a branch leads to a label that does not exist");
      return *label;
    };
    const auto& label = label_named(jump.label);
    if (label.targets.empty()) return {label.instruction};
    std::vector<std::uint32_t> targets;
    targets.reserve(label.targets.size());
    for (const auto name : label.targets) targets.push_back(label_named(name).instruction);
    return targets;
  }

  void form_blocks() {
    // One more block at the end, for labels there and for running off it.
    std::vector<bool> starts(position() + 1);
    starts.front() = starts.back() = true;
    for (const auto at : label_positions_) starts[at] = true;
    for (std::uint32_t i = 0; i < position(); ++i) {
      const auto operation = operation_of(body_.instructions[i].opcode);
      if (is_jump(operation) || ends_thread(operation)) starts[i + 1] = true;
    }
    auto& blocks = body_.blocks;
    blocks.push_back({.successors = {1}});
    std::vector<std::uint32_t> block_of(starts.size());
    for (std::uint32_t i = 0; i < starts.size(); ++i) {
      if (starts[i]) blocks.push_back({.begin = i});
      blocks.back().end = std::min(i + 1, position());
      block_of[i] = static_cast<std::uint32_t>(blocks.size() - 1);
    }
    blocks.back().may_leave = true;
    for (std::uint32_t i = 1; i + 1 < blocks.size(); ++i) {
      const auto& last = body_.instructions[blocks[i].end - 1];
      blocks[i].may_leave = ends_thread(operation_of(last.opcode));
      if (last.guard || !(blocks[i].may_leave || is_jump(operation_of(last.opcode)))) {
        blocks[i].successors.push_back(i + 1);
      }
    }
    std::size_t edges = 0;
    for (const auto& jump : jumps_) {
      for (const auto target : targets_of(jump)) {
        if (++edges > most_edges) throw Malformed("a function is past the limit of 8 million branches");
        blocks[block_of[jump.instruction]].successors.push_back(block_of[target]);
      }
    }
    link_reachable_blocks();
  }

  void link_reachable_blocks() {
    auto& blocks = body_.blocks;
    for (std::vector<std::uint32_t> waiting{0}; !waiting.empty();) {
      const auto block = waiting.back();
      waiting.pop_back();
      for (const auto next : blocks[block].successors) {
        if (blocks[next].predecessors.empty()) waiting.push_back(next);
        blocks[next].predecessors.push_back(block);
      }
    }
    for (std::size_t i = 1; i < blocks.size(); ++i) {
      if (blocks[i].predecessors.empty()) blocks[i] = {};
    }
  }

  PtxLexer lexer_;
  PtxBody body_{.register_count = 1};
  std::vector<Scope> scopes_{Scope{}};
  std::size_t scope_ = 0;
  ScopedNames<Register> registers_;
  /// For %r<9>, the scope that declares it.
  ScopedNames<std::size_t> ranges_;
  ScopedNames<Label> labels_;
  Label* last_label_ = nullptr;
  std::vector<std::uint32_t> label_positions_;
  std::vector<Jump> jumps_;
  PtxLocation location_;
  PtxLocation outermost_;
  std::map<std::array<int, 3>, PtxLocation> outermost_of_;
};

}  // namespace

PtxBody read_ptx_body(std::string_view text) { return BodyReader(text).read(); }

}  // namespace warpmend
