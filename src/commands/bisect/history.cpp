#include "commands/bisect/history.hpp"

#include <set>

#include "commands/bisect/narrowing.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {

Result<FirstBadCommit> find_first_bad_commit(
    const Repository& repository, const std::string& good, const std::string& bad,
    const std::function<Reply(const std::string&, std::size_t)>& ask) {
  static const Pattern commit_name(R"((?m)^[0-9a-f]{40,64})");
  FirstBadCommit found{bad, {good}};
  std::set<std::string> skipped;
  for (std::size_t in_a_row = 0;;) {
    // Lists the commits in question, first those that halve them best. It reads no state of `git bisect`.
    Strings arguments{"rev-list", "--bisect-all", found.commit, "--not"};
    append(arguments, found.good);
    arguments.emplace_back("--");
    const auto listing = repository.ask(arguments);
    if (!listing) return fail(listing.error());
    Strings open;
    found.untested.clear();
    for (const auto& match : commit_name.find_all(*listing)) {
      const std::string name(match[0]);
      if (name != found.commit) (skipped.contains(name) ? found.untested : open).push_back(name);
    }
    if (open.empty()) return found;
    const auto& commit = open[place_after_skips(0, in_a_row, open.size())];
    const auto reply = ask(commit, open.size());
    in_a_row = reply == Reply::untestable ? in_a_row + 1 : 0;
    if (reply == Reply::untestable) skipped.insert(commit);
    if (reply == Reply::passes) found.good.push_back(commit);
    if (reply == Reply::fails) found.commit = commit;
  }
}

}  // namespace warpmend
