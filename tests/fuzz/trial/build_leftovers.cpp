#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"
#include "trial/fresh_checkout.hpp"
#include "trial/masked_failures.hpp"

namespace warpmend {

// The input is a build's text, its log, and each kind of file that it may have left.
FUZZ_TARGET(build_leftovers) {
  static const TempTree tree;
  const auto source = tree.add("p/k.cu", "");
  Project project{.folder = tree / "p", .inventory = {.roots = {tree / "p"}, .files = {source}}};
  for (const auto* name : {"p/libk.a", "p/k.d", "p/app.out"})
    project.inventory.files.push_back(tree.add(name, input));
  const auto checkout = fresh_checkout(project, {}, std::string(input));
  for (const auto& file : checkout.absent) require(file != source);
  for (const auto& neighbour : neighbours_named_in(input, project)) require(neighbour != project.folder);
  require(!masked_failures({.finished = {.output = std::string(input)}}, project) ||
          contains(input, "make") || contains(input, "ninja"));
}

}  // namespace warpmend
