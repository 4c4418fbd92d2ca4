// Checks the built-in rules and indexes them, so that warpmend starts without parsing or compiling any.
//
//   index_rules OUTPUT_FOLDER RULE_FILE...
//
// For each pattern it finds literals of which every match must hold one. A log is searched for those
// alone; RE2 sees only the lines that have one.

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>

#include <map>
#include <span>
#include "diagnose/rules/rule.hpp"
#include "os/console.hpp"
#include "os/files.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr int shortest_literal = 3;

/// What long logs are made of. A literal found in here would send many of their lines to RE2.
constexpr std::string_view everyday_text =
    "[ 5%] building cuda object cmakefiles/a.dir/a.cu.o /usr/local/cuda/bin/nvcc -ccbin /usr/bin/g++ "
    "/usr/bin/c++ "
    "gcc -forward-unknown-to-host-compiler -dwith_cudnn -lcublas -lnccl -i/include/ gpu device kernel "
    "-std=c++17 -gencode "
    "arch=compute_80,code=sm_80 "
    "ptxas info    : compiling entry function for, used 0 bytes shared memory, registers make[2]: entering "
    "a.cu(1): error: a.h:1:1: error: fatal error: a.cu(1): warning: note: in file included from, required "
    "from "
    "no instance of function template \"a\" matches the argument list, identifier \"a\" is undefined in this "
    "scope "
    "was not declared 1 error detected in the compilation of -- found version, failed: cannot "
    "step 1 loss: 0.1 energy residual result value output: test run build time load open find need binary ";

/// The search looks for a literal's last eight bytes first, so it is cut short where those are common.
std::string with_rare_ending(const std::string& literal) {
  constexpr std::size_t ending = 8;
  for (auto size = literal.size(); size >= ending; --size) {
    if (!contains(everyday_text, literal.substr(size - ending, ending))) return literal.substr(0, size);
  }
  return literal;
}

/// The rarest literals, in lower case, that suffice. None when a match need not hold any.
Strings necessary_literals(const std::string& pattern) {
  re2::FilteredRE2 filter(shortest_literal);
  int id = 0;
  filter.Add(pattern, re2::RE2::Options(re2::RE2::Latin1), &id);
  Strings atoms;
  filter.Compile(&atoms);
  const auto may_match_with = [&](const std::vector<int>& present) {
    std::vector<int> potentials;
    filter.AllPotentials(present, &potentials);
    return !potentials.empty();
  };
  if (may_match_with({})) return {};

  std::vector<int> commonest_first(atoms.size());
  std::iota(commonest_first.begin(), commonest_first.end(), 0);
  std::ranges::stable_sort(commonest_first, {}, [&](int atom) {
    return std::pair(!contains(everyday_text, atoms[atom]), atoms[atom].size());
  });
  Strings necessary;
  std::vector<int> dispensable;
  for (const int atom : commonest_first) {
    dispensable.push_back(atom);
    if (!may_match_with(dispensable)) continue;
    dispensable.pop_back();
    add_unique(necessary, with_rare_ending(atoms[atom]));
  }
  return necessary;
}

struct RuleFile {
  std::string text;
  DataTable table;
};

class Indexer {
 public:
  Result<> add_file(const RuleFile& rules) {
    const auto& [text, file] = rules;
    auto tables = file.tables("rule");
    append(tables, file.tables("fact"));
    std::ranges::sort(tables, {}, [](const DataTable& table) { return table.line(); });

    const auto lines = lines_of(text);
    const auto start_of = [&](std::size_t table) {
      return table < tables.size() ? lines[tables[table].line() - 1].data() : text.data() + text.size();
    };
    for (std::size_t i = 0; i < tables.size(); ++i) add(tables[i], {start_of(i), start_of(i + 1)});
    return file.status();
  }

  Result<> write(const Path& folder) const {
    if (auto written = write_file(folder / "literals.index", literals_); !written) return written;
    return write_file(folder / "rules.index", index_);
  }

 private:
  void add(const DataTable& table, std::string_view text) {
    const auto rule = text.starts_with("[[fact]]") ? read_fact(table, true) : read_rule(table, true);
    if (!table.status()) return;
    if (!ids_.insert(rule.id).second) table.complain("id", format("`{}` is used twice", rule.id));
    add_field(rule.id);
    add_field(text);
    for (const auto& pattern : rule.patterns) {
      add_field(pattern);
      const auto literals = necessary_literals(pattern);
      if (literals.empty())
        table.complain("patterns", format("`{}` holds no literal to search for", pattern));
      // The weaker roles match such lines, and soon only count them.
      for (const auto& literal : literals) {
        if (rule.role > Role::guess || !contains(everyday_text, literal)) continue;
        table.complain("patterns",
                       format("`{}` rests on `{}`, which is all over long logs", pattern, literal));
      }
      for (const auto& literal : literals) literals_.append(literal).push_back('\0');
      literals_.push_back('\0');
    }
    add_field("");
  }

  void add_field(std::string_view field) { index_.append(field).push_back('\0'); }

  std::string index_;
  std::set<std::string> ids_;
  /// Each pattern's literals, and an empty one.
  std::string literals_;
};

Result<> index_rules(const Strings& arguments) {
  if (arguments.size() < 2) return fail("usage: index_rules OUTPUT_FOLDER RULE_FILE...");
  std::map<int, RuleFile> by_rank;
  for (const auto& path : std::span(arguments).subspan(1)) {
    const auto text = read_file(path);
    const auto table = text.and_then([&](const std::string& all) { return parse_rule_file(all, path); });
    if (!table) return fail(table.error());
    if (!by_rank.emplace(rank_of_file(*table), RuleFile{*text, *table}).second)
      return fail(path + ": it needs a `rank` that no other file has");
  }
  Indexer indexer;
  for (const auto& [rank, file] : by_rank) {
    if (auto added = indexer.add_file(file); !added) return added;
  }
  return indexer.write(arguments.front());
}

}  // namespace
}  // namespace warpmend

int main(int argc, char** argv) {
  using namespace warpmend;
  try {
    const auto result = index_rules({argv + 1, argv + argc});
    if (result) return 0;
    write_to(Stream::err, result.error().message + "\n");
  } catch (const std::exception& error) {
    write_to(Stream::err, error.what());
  }
  return 1;
}
