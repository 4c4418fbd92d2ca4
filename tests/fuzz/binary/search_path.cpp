#include "binary/verdict/loader.hpp"
#include "support/fuzz.hpp"
#include "toolchain/processor.hpp"

namespace warpmend {

/// The input is a program's RPATH, then its RUNPATH, then LD_LIBRARY_PATH.
FUZZ_TARGET(search_path) {
  // A zero byte would cut the library's name off, and leave any file to be opened.
  if (contains(input, {"\0", 1})) return;
  auto lists = split(input, "\n");
  lists.resize(3);
  Environment environment;
  environment.set("LD_LIBRARY_PATH", lists[2]);
  const Linkage linkage{.needed = {"libwarpmend-absent.so"}, .rpath = lists[0], .runpath = lists[1]};
  const auto found = Loader(environment).resolve("/nowhere/program", linkage, own_processor.in_reports);
  require(found.size() == 1 && status_of(found.front()) == "missing");
}

}  // namespace warpmend
