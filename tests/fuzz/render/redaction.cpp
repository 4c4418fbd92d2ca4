#include "render/redaction.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(redaction) {
  const std::string text(input);
  const std::string secret = "MadeUp0123456789";
  Environment environment;
  environment.set("SOME_TOKEN", secret);
  environment.set("OTHER_TOKEN", text);
  const auto parts = redacted({text + secret + text, text}, PrivateValues::of(environment));
  require(!contains(parts.at(0), secret));
}

}  // namespace warpmend
