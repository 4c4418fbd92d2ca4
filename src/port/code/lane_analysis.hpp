#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "port/code/controls.hpp"

namespace warpmend {

/// Tells which lanes of a warp reach a place in device code. It follows, from each kernel through the
/// functions and macros that it uses, the values that can differ between lanes. What it cannot follow counts
/// as differing.
class LaneAnalysis {
 public:
  /// All the files of a program, which must outlive this.
  explicit LaneAnalysis(const std::vector<const CompiledCode*>& files);

  /// The branches, outermost first, whose conditions pick the lanes that reach the token: none if every lane
  /// that has not left the kernel does. Nothing if the lanes cannot be told by testing conditions again.
  std::optional<std::vector<CodeControl>> branches_to(const CompiledCode& code, std::size_t token) const;

 private:
  /// A variable's name, and the start of the `for` that declares it or 0.
  using Variable = std::pair<std::string_view, std::size_t>;

  struct Function {
    const CompiledCode* code = nullptr;
    const CodeDefinition* definition = nullptr;
    std::vector<CodeControl> controls;
    std::vector<std::string_view> parameters;
    std::vector<bool> may_change_parameter;
    std::set<std::string_view> locals;
    /// All lanes read the same there, whoever wrote it.
    std::set<std::string_view> shared;
    std::set<Variable> varying;
    /// Indexes into `controls`.
    std::set<std::size_t> divergent;
    /// From here on, some lanes have returned.
    std::size_t first_return = std::string_view::npos;
    bool is_reached = false;
    bool is_entered_by_some = false;
    bool returns_varying = false;

    std::size_t facts() const;
  };

  void add_function(const CompiledCode& code, const CodeDefinition& definition);
  void read_numbers(const CompiledCode& code);
  static void reach(Function& function, bool by_some);
  void follow(Function& function);
  void follow_assignment(Function& function, std::size_t name) const;
  void follow_jump(Function& function, std::size_t jump) const;
  void follow_use(Function& function, std::size_t name);
  bool varies(const Function& function, TokenRange range) const;
  /// threadIdx.x / 32 and its kin, where the function takes its block for one row.
  bool is_warp_number(const Function& function, std::size_t token) const;
  bool call_varies(const Function& function, std::size_t name, TokenRange arguments) const;
  /// Counts only controls that start after `since`.
  static bool is_in_divergent_control(const Function& function, std::size_t token, std::size_t since = 0);
  bool is_behind_varying_operand(const Function& function, std::size_t token) const;
  static Variable variable_at(const Function& function, std::size_t name);

  /// The constants that stand for one number throughout.
  std::map<std::string_view, std::string_view> numbers_;
  std::map<const CodeDefinition*, Function> functions_;
  std::multimap<std::string_view, Function*> by_name_;
};

}  // namespace warpmend
