#include "binary/verdict/inspect_file.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(binary_file) {
  static const auto catalog = Catalog::load({}).value();
  const auto file = read_binary(input);
  if (!file) {
    require(!file.error().message.empty());
    return;
  }
  const Questions questions{.gpus = {{75}, {90}},
                            .driver = {Version{535}},
                            .requirements = {{.is_ptx = true}},
                            .kernels = true,
                            .lint = true};
  const auto report = inspect_file("fuzz", *file, questions, catalog);
  require(report.error.empty() == report.verdict.has_value());
  // No verdict condemns a file without saying why.
  require(report.verdict < RunVerdict::partial || !report.findings.empty());
}

}  // namespace warpmend
