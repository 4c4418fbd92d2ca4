#pragma once

#include <memory>
#include <string_view>

#include "catalog/catalog.hpp"
#include "catalog/data_folder.hpp"
#include "diagnose/diagnosis.hpp"
#include "util/byte_source.hpp"
#include "util/path.hpp"

namespace warpmend {

class ApiTable;
class RuleBook;

/// The rule engine: log text in, root causes out. Safe to use from several threads at once.
class Diagnoser {
 public:
  /// The built-in rules and those of `data_folders`. `catalog` must outlive the result.
  static Result<Diagnoser> load(const Catalog& catalog, const DataFolders& data_folders);

  Diagnosis diagnose(std::string_view log, const Context& known) const;
  /// For a log of any size as it is stored: compressed or not, in UTF-8, UTF-16 or a legacy code page. Fails
  /// on one that is empty, binary or damaged.
  Result<Diagnosis> diagnose_stream(const ByteSource& source, const Context& known) const;

  const RuleBook& rules() const;
  /// Read on first use.
  const ApiTable& apis() const;

  struct Knowledge;

 private:
  std::shared_ptr<const Knowledge> knowledge_;
};

}  // namespace warpmend
