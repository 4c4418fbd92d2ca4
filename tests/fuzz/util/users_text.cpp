#include "support/fuzz.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"
#include "util/version.hpp"

namespace warpmend {

FUZZ_TARGET(users_text) {
  const auto shown = printable(input);
  require(printable(shown) == shown);
  const auto cut = shortened(shown, 20);
  require(cut.size() <= 20 && printable(cut) == cut);
  const auto quoted = replace_all(shell_quote(input), "\n", "");
  require(printable(quoted) == quoted);
  if (const auto version = Version::parse(input)) require(Version::parse(version->text()) == version);
  const auto literal = input.substr(0, 200);
  require(Pattern(Pattern::escape(literal)).matches_whole(literal));
}

}  // namespace warpmend
