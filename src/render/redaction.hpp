#pragma once

#include <string>
#include <string_view>

#include "util/environment.hpp"
#include "util/text.hpp"

namespace warpmend {

/// What is known to be private before any text is read.
struct PrivateValues {
  Strings homes;
  /// Of users and hosts.
  Strings names;
  Strings secrets;

  /// The home folder, the user's and this machine's names, and the values of variables such as HF_TOKEN.
  static PrivateValues of(const Environment& environment);
};

/// The parts of one report without secrets, home folders, user and host names and private addresses. What
/// shows itself as private in one part, as in /home/NAME or TOKEN=VALUE, is removed from all.
Strings redacted(Strings parts, PrivateValues known);
/// The same for one text. Call it before the text is escaped or shortened.
std::string redacted(std::string_view text, const Environment& environment);

}  // namespace warpmend
