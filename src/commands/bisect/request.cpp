#include "commands/bisect/bisect.hpp"
#include "trial/repository.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

Result<ToolchainSpec> toolchain_named(std::string_view option, const std::string& text) {
  auto spec = ToolchainSpec::parse(text);
  if (!spec) return fail(format("{}: {}", option, spec.error().message));
  return spec;
}

/// A branch may have a slash in its name, and a revision an @.
bool names_a_toolchain(const std::string& text) {
  static const Pattern form(R"(^[A-Za-z+]+@[^{]|^/)");
  return form.found_in(text) || (contains(text, "/") && is_program(text));
}

Result<> read_end(std::string_view option, const std::string& text, const Environment& environment,
                  BisectEnd& end, BisectRequest& request) {
  if (text.empty()) return {};
  if (names_a_toolchain(text))
    return toolchain_named(option, text).map([&](const ToolchainSpec& spec) { end.toolchain = spec; });
  const auto commit =
      Repository::around(request.commands.folder, environment).and_then([&](const Repository& repository) {
        request.repository = repository.top();
        return repository.resolve(text);
      });
  if (!commit) {
    return fail(format("{} takes a toolchain such as cuda@12.4, or a commit; \"{}\" is neither: {}", option,
                       text, commit.error().message));
  }
  end.commit = *commit;
  return {};
}

Result<> check_ends(const BisectRequest& request, const Environment& environment) {
  const auto& [good, bad] = std::tie(request.good, request.bad);
  if (good.commit.empty() != bad.commit.empty() || good.toolchain.has_value() != bad.toolchain.has_value())
    return fail("--good and --bad must both be toolchains, or both be commits");
  if (good.commit == bad.commit && good.flags == bad.flags &&
      (!good.toolchain || good.toolchain->text() == bad.toolchain->text()))
    return fail(
        "the two ends are the same: name them with --good and --bad, or with --good-flags and --bad-flags");
  if (good.commit == bad.commit) return {};
  if (good.flags != bad.flags) return fail("between commits, --good-flags and --bad-flags must be the same");
  if (!Repository(request.repository, environment)
           .ask({"merge-base", "--is-ancestor", good.commit, bad.commit}))
    return fail("the good commit must be an ancestor of the bad one");
  return {};
}

Result<> check_flags(const BisectRequest& request) {
  for (const auto& [option, end] :
       {std::pair{"--good-flags", &request.good}, {"--bad-flags", &request.bad}}) {
    if (!end->flags.empty() && !end->flags.front().starts_with('-'))
      return fail(format("{} takes flags, and \"{}\" is none", option, end->flags.front()));
  }
  return {};
}

}  // namespace

Result<BisectRequest> BisectRequest::read(const BisectArguments& given, const ProjectSettings& settings,
                                          const Environment& environment) {
  BisectRequest request{
      .commands = settings.commands(),
      .compare = settings.compare_options(),
      .good = {.flags = split_arguments(given.good_flags)},
      .bad = {.flags = split_arguments(given.bad_flags)},
      .may_install = given.install,
      .least_runs = settings.count("runs", 1, most_test_runs),
      .confidence = settings.number("confidence", 0.5, 0.9999).value_or(0.95),
      .bundle = given.bundle.empty() ? Path() : absolute_from(current_folder(), given.bundle)};
  return settings.status()
      .and_then([&] { return read_end("--good", given.good, environment, request.good, request); })
      .and_then([&] {
        const bool ends_at_head = given.bad.empty() && !request.good.commit.empty();
        return read_end("--bad", ends_at_head ? "HEAD" : given.bad, environment, request.bad, request);
      })
      .and_then([&]() -> Result<> {
        if (given.toolchain.empty()) return {};
        if (request.good.toolchain || request.bad.toolchain)
          return fail("--toolchain is for ends that are commits or flags");
        return toolchain_named("--toolchain", given.toolchain).map([&](const ToolchainSpec& spec) {
          request.good.toolchain = request.bad.toolchain = spec;
        });
      })
      .and_then([&] { return check_ends(request, environment); })
      .and_then([&] { return check_flags(request); })
      .map([&] { return request; });
}

}  // namespace warpmend
