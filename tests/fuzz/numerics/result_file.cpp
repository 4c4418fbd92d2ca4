#include "numerics/comparison_findings.hpp"
#include "numerics/file_comparison.hpp"
#include "support/fuzz.hpp"
#include "util/byte_reader.hpp"

namespace warpmend {
namespace {

Result<ComparedPart> compare_bytes(std::string_view ours, std::string_view theirs,
                                   const CompareOptions& options) {
  const auto open = [&](std::string_view bytes) {
    const ByteSource source = [bytes]() mutable -> Result<std::string_view> {
      return std::exchange(bytes, {});
    };
    return ResultFile::of_bytes("file", source, options);
  };
  const Reopen open_both = [&] { return std::pair{open(ours), open(theirs)}; };
  return parse_guarded([&] { return compare_files(open(ours), open(theirs), options, {}, open_both); });
}

}  // namespace

/// The input is two files with a form feed between them.
FUZZ_TARGET(result_file) {
  const auto ours = input.substr(0, input.find('\f'));
  const auto theirs = input.substr(std::min(ours.size() + 1, input.size()));
  // Unpacking has its own target, and a small input can unpack to gigabytes.
  if (contains(input, "\x1f\x8b") || contains(input, "\x28\xb5\x2f\xfd")) return;
  for (const auto& options :
       {CompareOptions{.tolerance = {.nan_equal = true}, .allows_titles = true},
        {.tolerance = {.ulps = 2, .l2 = 0.1, .nan_equal = true}, .type = ElementType::parse("f16")},
        {.tolerance = {.time = 0.5}, .spikes = true, .allows_titles = true}}) {
    const auto same = compare_bytes(ours, ours, options);
    require(!same || same->agreement == Agreement::identical);
    if (const auto part = compare_bytes(ours, theirs, options)) {
      const auto findings = findings_of({.tolerance = options.tolerance, .parts = {*part}});
      const bool has_error = !findings.empty() && findings.front().severity == Severity::error;
      require(has_error == (part->agreement == Agreement::different));
    }
  }
}

}  // namespace warpmend
