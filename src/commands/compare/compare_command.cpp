#include "commands/compare/compare_command.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/output_file.hpp"
#include "cli/shared_options.hpp"
#include "commands/compare/compare_report.hpp"
#include "commands/compare/next_step.hpp"
#include "numerics/compare.hpp"
#include "numerics/number_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct CompareArguments {
  std::string reference, candidate;
  std::string rtol, atol, ulp, l2, time_tolerance;
  std::string dtype, decimal, spike_columns, html;
  Strings noise, ignore;
  bool nan_equal = false;
  bool spikes = false;
  bool json = false;
};

Result<Tolerance> parse_tolerance(const CompareArguments& arguments) {
  std::optional<Error> error;
  const auto limit = [&](std::string_view option, const std::string& text, bool is_for_spikes = false) {
    if (text.empty()) return std::optional<double>();
    const auto [number, length] = scan_number(text);
    if (length != text.size() || !std::isfinite(number.value) || number.value < 0) {
      error = {format("{} takes a number that is not negative, such as 1e-6, not \"{}\"", option, text)};
    } else if (is_for_spikes != arguments.spikes) {
      error = {format("{} {}", option,
                      is_for_spikes ? "needs --spikes" : "does not apply to --spikes; use --time-tolerance")};
    }
    return std::optional(number.value);
  };
  Tolerance tolerance{.absolute = limit("--atol", arguments.atol).value_or(0),
                      .relative = limit("--rtol", arguments.rtol).value_or(0),
                      .l2 = limit("--l2", arguments.l2),
                      .nan_equal = arguments.nan_equal,
                      .time = limit("--time-tolerance", arguments.time_tolerance, true).value_or(0)};
  const auto ulps = limit("--ulp", arguments.ulp);
  if (error) return fail(*error);
  if (ulps && (*ulps != std::floor(*ulps) || *ulps > 1e18))
    return fail(format("--ulp takes a whole number up to 1e18, not \"{}\"", arguments.ulp));
  if (ulps) tolerance.ulps = static_cast<std::uint64_t>(*ulps);
  return tolerance;
}

Result<SpikeColumns> parse_spike_columns(const CompareArguments& arguments) {
  const auto names = split(lower(arguments.spike_columns), ",");
  const auto place_of = [&](std::string_view name) -> std::size_t {
    return std::ranges::find(names, name) - names.begin();
  };
  if (!arguments.spikes) return fail("--spike-columns needs --spikes");
  if (!has(names, "time") || !has(names, "cell"))
    return fail("--spike-columns names the columns in order, such as cell,time or rank,time,cell");
  return SpikeColumns{place_of("time"), place_of("cell"), names.size()};
}

Result<CompareOptions> parse_options(const CompareArguments& arguments) {
  const auto tolerance = parse_tolerance(arguments);
  if (!tolerance) return fail(tolerance.error());
  CompareOptions options{.tolerance = *tolerance,
                         .noise = {arguments.noise.begin(), arguments.noise.end()},
                         .type = ElementType::parse(arguments.dtype),
                         .spikes = arguments.spikes,
                         .allows_titles = true};
  if (!arguments.dtype.empty() && !options.type)
    return fail(
        format("--dtype takes f16, bf16, f32, f64, i8 to i64 or u8 to u64, not \"{}\"", arguments.dtype));
  if (arguments.decimal == "point") options.decimal = DecimalMark::point;
  if (arguments.decimal == "comma") options.decimal = DecimalMark::comma;
  if (!arguments.decimal.empty() && options.decimal == DecimalMark::unknown)
    return fail(format("--decimal takes point or comma, not \"{}\"", arguments.decimal));
  for (const auto& expression : arguments.ignore) {
    const auto pattern = Pattern::compile(expression);
    if (!pattern) return fail("--ignore: " + pattern.error().message);
    options.ignore.push_back(*pattern);
  }
  if (!arguments.spike_columns.empty()) {
    const auto columns = parse_spike_columns(arguments);
    if (!columns) return fail(columns.error());
    options.spike_columns = *columns;
  }
  return options;
}

Result<ExitStatus> run_compare(const CompareArguments& arguments, const Environment& environment) {
  const auto options = parse_options(arguments);
  if (!options) return fail(options.error());
  auto inputs = options->noise;
  append(inputs, {arguments.reference, arguments.candidate});
  if (const auto checked = check_output_file(arguments.html, inputs); !checked) return fail(checked.error());

  const auto comparison = compare_results(arguments.reference, arguments.candidate, *options);
  if (!comparison) return fail(comparison.error());
  // First, because a pipe that closes early ends this process.
  const auto page =
      arguments.html.empty() ? Result<>() : write_output_file(arguments.html, comparison_html(*comparison));
  const auto style = Style::for_stream(Stream::out, environment);
  auto status = finish_with(
      arguments.json ? comparison_json(*comparison)
                     : with_next_step(comparison_screen(*comparison, style), step_after(*comparison), style),
      comparison->agreement == Agreement::different ? ExitStatus::problem : ExitStatus::fine);
  return page.and_then([&] { return status; });
}

}  // namespace

Subcommand compare_command() {
  const auto given = std::make_shared<CompareArguments>();
  return {.name = "compare",
          .summary = "Tell whether two results differ by rounding or by a bug",
          .example = "warpmend compare --rtol 1e-6 cpu.csv gpu.csv",
          .options = {{"reference", &given->reference,
                       "Text, CSV, .npy, .npz, raw binary, or a folder of these", "PATH", true},
                      {"candidate", &given->candidate, "What to compare with it", "PATH", true},
                      {"--rtol", &given->rtol, "Allow this error relative to the reference", "X"},
                      {"--atol", &given->atol, "Allow this absolute error, added to --rtol's", "X"},
                      {"--ulp", &given->ulp, "Allow this many units in the last place", "N"},
                      {"--l2", &given->l2, "Allow this relative L2 error over each file or array", "X"},
                      {"--nan-equal", &given->nan_equal, "Let NaN equal NaN"},
                      {.name = "--noise",
                       .value = &given->noise,
                       .help = "Take the tolerance from further runs of the reference",
                       .placeholder = "RUN",
                       .takes_several = true},
                      {"--ignore", &given->ignore, "Drop the lines that match. May repeat", "REGEX"},
                      {"--spikes", &given->spikes, "Match lines of `time cell` cell by cell, in any order"},
                      {"--time-tolerance", &given->time_tolerance, "Allow a spike to shift this far", "T"},
                      {"--spike-columns", &given->spike_columns, "Their order, if not time,cell", "NAMES"},
                      {"--dtype", &given->dtype,
                       "The type in raw binary files, and of ULPs in text: f32, bf16, i64", "TYPE"},
                      {.name = "--decimal",
                       .value = &given->decimal,
                       .help = "The decimal mark in text: point or comma",
                       .placeholder = "MARK",
                       .choices = {"point", "comma"}},
                      {"--html", &given->html, "Also write a page with plots", "FILE"},
                      json_option(given->json)},
          .run = [given](const Environment& environment) { return run_compare(*given, environment); }};
}

}  // namespace warpmend
