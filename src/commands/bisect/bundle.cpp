#include "commands/bisect/bundle.hpp"

#include "render/redaction.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

std::string side_in_words(const BisectSide& side) {
  return side.toolchain ? format("{} ({})", side.title(), side.toolchain->title()) : side.title();
}

/// Leaves what is telling of all that nvcc keeps. Gives the lines that assemble the PTX.
std::string tidy_evidence(const Path& folder, const Path& top, const BisectSide& side) {
  static const Pattern telling(R"(.*\.(?:ptx|cubin|cpp1\.ii)|command\.txt|[^.]*\.ii?)");
  static const Pattern target(R"((?m)^\.target (sm_\w+))");
  Strings ptxas{"ptxas"};
  for (const auto& value : CompilerLine(side.flags, CompilerKind::nvcc).values("-Xptxas")) {
    for (const auto& option : split(value, ", ")) ptxas.push_back(option);
  }
  std::string lines;
  for (const auto& file : glob_in(folder, "*/*")) {
    const bool is_host_source = file.extension() == ".i" ||
                                (file.extension() == ".ii" && !contains(file.filename().native(), ".cpp4."));
    if (!telling.matches_whole(file.filename().native()) && !is_host_source) remove_tree(file);
    const auto start = file.extension() == ".ptx" ? read_start(file, 4096) : "";
    if (const auto match = target.find(start))
      lines += format("  {} -arch={} {} -o out.cubin\n", shell_join(ptxas), (*match)[1],
                      shell_quote(file.lexically_relative(top).native()));
  }
  return lines;
}

std::string read_me(const Investigation& investigation, const Bisection& report, const BisectRequest& request,
                    const std::string& assembling) {
  return format(
      "{}\n\nPasses: {}\nFails:  {}\nBuild:  {}\nTest:   {}\nResult: {}; see failure.log\n{}\n"
      "good/ and bad/ have a folder for each file, with the compiler's command, the preprocessed source, "
      "which\n"
      "needs no header, and for CUDA the PTX and the machine code. sources/ has the files as written.\n{}",
      report.findings.front().summary, side_in_words(investigation.good()),
      side_in_words(investigation.bad()), request.commands.build, request.commands.test, report.problem,
      report.workaround ? format("Verified workaround: {}\n", report.workaround->in_words()) : "",
      assembling.empty()
          ? ""
          : "\nTo assemble the failing PTX, with any ptxas options from command.txt:\n" + assembling);
}

/// The code must still compile to the same thing, so it loses only the home folder, which the preprocessor
/// and -lineinfo write into it.
Result<> redact_texts(const Path& top, const Environment& environment) {
  auto files = glob_in(top, "*/*/command.txt");
  append(files, {top / "failure.log", top / "README.txt"});
  const auto known = PrivateValues::of(environment);
  auto texts =
      redacted(mapped(files, [](const Path& file) { return read_start(file, 256 * mebibyte); }), known);
  for (const auto* wildcard : {"*/*/*.i", "*/*/*.ii", "*/*/*.ptx", "*/*/*.cubin"}) {
    for (const auto& file : glob_in(top, wildcard)) {
      auto code = read_file(file, 1024 * mebibyte);
      if (!code) return fail(code.error());
      for (const auto& home : known.homes) {
        // A cubin's offsets must stay.
        *code = file.extension() == ".cubin"
                    ? replace_all(*code, home + "/", "~" + std::string(home.size(), '/'))
                    : replace_all(*code, "\"" + home + "/", "\"~/");
      }
      files.push_back(file);
      texts.push_back(std::move(*code));
    }
  }
  Result<> written;
  for (std::size_t i = 0; written && i < files.size(); ++i) written = write_file(files[i], texts[i]);
  return written;
}

}  // namespace

Result<> write_bundle(const Investigation& investigation, const Bisection& report, const Observation& failure,
                      TestBench& bench, const BisectRequest& request, const Path& scratch,
                      const Environment& environment) {
  const auto top = scratch / "reproducer";
  std::string assembling;
  for (const auto& [name, side] : {std::pair{"good", &investigation.good()}, {"bad", &investigation.bad()}}) {
    auto keeping = *side;
    keeping.evidence = top / name;
    bench.build({*side, keeping, investigation.files()});
    assembling = tidy_evidence(keeping.evidence, top, *side);
  }
  if (bench.error()) return fail(*bench.error());
  auto written = make_folders(top / "sources");
  for (const auto& file : investigation.files()) {
    const auto copy = top / "sources" / distinct_name(file, investigation.files());
    written = written.and_then([&] { return write_file(copy, bench.text_of(file)); });
  }
  const auto archive = scratch / "reproducer.tar.gz";
  return written.and_then([&] { return write_file(top / "failure.log", failure.log); })
      .and_then(
          [&] { return write_file(top / "README.txt", read_me(investigation, report, request, assembling)); })
      .and_then([&] { return redact_texts(top, environment); })
      .and_then([&] {
        return run({.arguments = {"tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", archive, "-C",
                                  scratch, "reproducer"},
                    .environment = environment,
                    .time_limit = Seconds(600)});
      })
      .and_then([&](const Finished& tar) -> Result<std::string> {
        if (!tar.succeeded())
          return fail(format("tar {}: {}", tar.describe(), shortened(trim(tar.output), 300)));
        return read_file(archive, 1024 * mebibyte);
      })
      .and_then([&](const std::string& bytes) { return write_file(request.bundle, bytes); });
}

}  // namespace warpmend
