#pragma once

#include <string>
#include <vector>

#include "diagnose/rules/api_table.hpp"
#include "edit/patch.hpp"
#include "port/port_book.hpp"
#include "port/survey.hpp"
#include "util/version.hpp"

namespace warpmend {

struct PortPlace {
  Path file;
  std::size_t line = 0;
};

/// A place where a port could not be shown to keep the meaning.
struct PortCheck {
  /// By the lines of the file before the port.
  PortPlace place;
  std::string what;
};

/// A removed API for which no sound port is known.
struct LeftApi {
  std::string name;
  std::string replacement;
  std::vector<PortPlace> places;
};

struct PortedCode {
  struct Item {
    std::string title;
    std::size_t places = 0;
  };

  /// From the files as they were surveyed.
  EditedFiles edits;
  std::vector<Item> items;
  std::vector<PortCheck> checks;
  std::vector<LeftApi> left;
  /// As -l takes them.
  Strings needless_libraries;
  /// The first CUDA release that lacks something which the code uses as it stands.
  std::optional<Version> breaks_at;
  /// The title of a port that answers one of the compilers' errors; empty if none does.
  std::string first_fault;
};

/// The macros that the ports ask about.
std::set<std::string, std::less<>> macros_to_survey(const PortBook& book);

/// Makes every port that the surveyed code needs. `earlier` are the edits that it has had already; the
/// survey must have taken the helpers among them for outside headers.
PortedCode port_code(const PortBook& book, const ApiTable& apis, const Survey& survey,
                     const EditedFiles& earlier);

}  // namespace warpmend
