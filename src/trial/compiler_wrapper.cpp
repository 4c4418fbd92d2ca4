// To mix two sides' objects without touching a build file, the project's own build runs again in a fresh
// checkout and each compile is answered from a store of objects. A call with several sources is taken apart
// first.
#include "trial/compiler_wrapper.hpp"

#include <algorithm>

#include "capture/captured_build.hpp"
#include "capture/dry_build.hpp"
#include "os/console.hpp"
#include "os/own_process.hpp"
#include "trial/saved_forms.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

// The build's own limit ends it long before.
constexpr Seconds longest_compile{7 * 24 * 3600};

bool is_for_linking(const CompilerOption& option) {
  return (option.traits & trait::for_linking) != 0 || option.name.starts_with("-Wl,");
}

bool can_be_taken_apart(const CompileCall& call) {
  static const Pattern linkable(R"(\.(?:o|obj|a|so)(?:\.[\d.]+)?$)");
  const auto sources = call.line.sources();
  return !call.is_query() && !sources.empty() && !call.line.has_any({"-E", "-M", "-MM", "-fsyntax-only"}) &&
         std::ranges::all_of(call.line.values(""), [&](const auto& input) {
           return has(sources, input) || linkable.found_in(input);
         });
}

/// The object, then the list of its headers; nothing when the call writes files whose names are not known.
Paths products_of(const CompilerLine& line, const Path& source) {
  static const Pattern writes_more(
      R"(-Wp,-M|-keep|-save-temps|coverage|-gsplit-dwarf|-fmodules|-odir|\.(?:[fF]90|cuf)\b)");
  Path object = line.last("-o");
  if (object.empty() && line.has_any({"-c", "-dc", "-dw"}))
    object = source.filename().replace_extension(".o");
  if (object.empty() || object == "-" || is_within(object, "/dev") ||
      writes_more.found_in(join(line.words(), " ")))
    return {};
  if (!line.has_any({"-MD", "-MMD"})) return {object};
  return {object, line.has_any({"-MF"}) ? Path(line.last("-MF")) : Path(object).replace_extension(".d")};
}

class CompilerWrapper {
 public:
  CompilerWrapper(HandedCall handed, CompilerOverride overrides)
      : handed_(std::move(handed)), overrides_(std::move(overrides)) {}

  Result<int> answer(const std::string& call_name) const {
    const auto& whole = handed_.call;
    if (overrides_.objects.empty() || !can_be_taken_apart(whole)) return hand_over(whole);
    const auto sources = whole.line.sources();
    auto link = whole;
    link.line = whole.line.with_words({});
    int number = 0;
    for (const auto& option : whole.line.options()) {
      if (!option.name.empty() || !has(sources, option.value)) {
        link.line.add(option.words);
        continue;
      }
      const auto object = handed_.temporaries / format("{}-{}.o", call_name, ++number);
      if (auto status = compile(part_for(option.value, object), option.value); status != 0) return status;
      link.line.add({object});
    }
    link.line.remove({"-x", "-include"});
    link.line.remove_with(trait::lists_headers);
    return whole.line.links() ? hand_over(link) : 0;
  }

 private:
  Environment environment_for(const CompilerChoice& choice) const {
    auto environment = *handed_.call.environment;
    if (choice.ptxas.empty()) return environment;
    environment.append("LD_PRELOAD", handed_.agent, ':');
    environment.set("WARPMEND_PTXAS", choice.ptxas);
    return environment;
  }

  Result<int> hand_over(const CompileCall& call) const {
    return fail(
        replace_process(overridden_arguments(call, overrides_.usual), environment_for(overrides_.usual)));
  }

  CompileCall part_for(const std::string& source, const Path& object) const {
    auto part = handed_.call;
    part.line.keep_source(source);
    if (!part.line.links()) return part;
    auto line = part.line.with_words({});
    for (const auto& option : part.line.options()) {
      if (option.name != "-o" && !is_for_linking(option)) line.add(option.words);
    }
    line.remove_with(trait::lists_headers);
    line.add({"-c", "-o", object});
    part.line = line;
    return part;
  }

  /// Without the folders and standard that a configure step picks, since they vary with the side that it saw.
  Path place_in_store(const CompileCall& part, const Path& source, const CompilerChoice& choice) const {
    static const Pattern tells_variants_apart(R"(^-(?:[DUOfm]|include|x$|d?c$|S$|ptx|cubin))");
    Strings parts{choice.identity(), part.folder, source, handed_.call.line.last("-o"),
                  read_start(source, 256 * mebibyte)};
    for (const auto& option : part.line.options()) {
      if (tells_variants_apart.found_in(option.name)) append(parts, option.words);
    }
    return overrides_.objects / digest_of(parts);
  }

  Result<int> run_compiler(const Strings& arguments, const CompilerChoice& choice) const {
    return run({.arguments = arguments,
                .environment = environment_for(choice),
                .time_limit = longest_compile})
        .map([](const Finished& finished) {
          write_to(Stream::err, finished.output);
          return finished.ending == Ending::exited ? finished.status : 128 + finished.status;
        });
  }

  Result<> keep_evidence(CompileCall part, const Path& source, const CompilerChoice& choice) const {
    const auto folder = choice.evidence / distinct_name(source, overrides_.other_files);
    const auto command = shell_join(overridden_arguments(part, choice));
    part.line.remove({"-o"});
    part.line.remove_with(trait::lists_headers);
    const auto* ending = source.extension() == ".c" ? ".i" : ".ii";
    part.line.add(part.driver().wraps_host_compiler() && part.compiles_cuda()
                      ? Strings{"-keep", "-keep-dir", folder, "-o", folder / "object.o"}
                      : Strings{"-E", "-o", folder / source.filename().replace_extension(ending)});
    return make_folders(folder)
        .and_then([&] { return write_file(folder / "command.txt", command + "\n"); })
        .and_then([&] { return run_compiler(overridden_arguments(part, choice), choice); })
        .map([](int /*status*/) {});
  }

  Result<int> compile(const CompileCall& part, const std::string& written) const {
    const auto source = real_path(part.folder / written);
    const auto& choice = has(overrides_.other_files, source) ? overrides_.other : overrides_.usual;
    if (!choice.evidence.empty()) {
      if (const auto kept = keep_evidence(part, source, choice); !kept) return fail(kept.error());
    }
    const auto products = products_of(part.line, source);
    const auto place = place_in_store(part, source, choice);
    const auto copy_all = [&](bool into_store) {
      for (std::size_t i = 0; i < products.size(); ++i) {
        const Path stored = format("{}.{}", place.string(), i);
        const auto bytes = read_file(into_store ? products[i] : stored, 4096 * mebibyte);
        if (!bytes || !write_file(into_store ? stored : products[i], *bytes)) return false;
      }
      return !products.empty();
    };
    if (copy_all(false)) return 0;
    auto status = run_compiler(overridden_arguments(part, choice), choice);
    if (status == 0) copy_all(true);
    return status;
  }

  HandedCall handed_;
  CompilerOverride overrides_;
};

}  // namespace

Result<int> wrap_compiler(const Path& record) {
  return read_handed_call(record).and_then([&](const HandedCall& handed) {
    if (auto skipped = skip_if_ordered(handed)) return *skipped;
    return unpack_override(handed.orders).and_then([&](const CompilerOverride& overrides) {
      return CompilerWrapper(handed, overrides).answer(record.filename());
    });
  });
}

}  // namespace warpmend
