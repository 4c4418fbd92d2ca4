#include "cli/next_step.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"
#include "commands/fix/fix_output.hpp"

namespace warpmend {
namespace {

bool is_problem(const Finding& finding) { return finding.severity != Severity::note; }

bool names_a_command(const Finding& finding) {
  return std::ranges::any_of(finding.remedies,
                             [](const Remedy& remedy) { return remedy.command.starts_with("warpmend "); });
}

NextStep check_machine() { return {"Check the driver, the GPU and the toolkit:", "doctor"}; }

NextStep trace_program_step(std::string purpose) { return {std::move(purpose), "trace -- PROGRAM"}; }

/// For a fault that shows once the program is built; empty for a fault of the build.
NextStep step_for_run(Cause cause) {
  switch (cause) {
    case Cause::no_kernel_image:
      return {"See which GPUs the program, library or wheel has code for:", "inspect FILE"};
    case Cause::shared_library_missing:
    case Cause::library_version_mismatch:
      return {"See which libraries the program gets:", "inspect --deps PROGRAM"};
    case Cause::driver_too_old:
    case Cause::driver_mismatch:
    case Cause::no_device:
    case Cause::hardware_fault:
    case Cause::gpu_out_of_memory:
      return check_machine();
    case Cause::launch_config:
    case Cause::launch_timeout:
    case Cause::illegal_memory_access:
    case Cause::device_assert:
    case Cause::non_finite_result:
    case Cause::uninitialised_value:
    case Cause::degenerate_input:
      return trace_program_step("Find the launch where it begins:");
    case Cause::nondeterminism:
      return {"See whether one build differs from run to run:", "trace --repeat 3 -- PROGRAM"};
    case Cause::compiler_bug:
      return {"See which known bugs the compiler has:", "validate --only bugs"};
    default:
      return {};
  }
}

std::string usual_build(const std::string& system) {
  if (system == "make" || system == "ninja") return system;
  return system == "cmake" ? "cmake --build build" : "BUILD";
}

bool is_from_windows(const Diagnosis& diagnosis) {
  static const Pattern sign(R"(\b[A-Za-z]:[\\/]\w|\.(?:exe|dll|vcxproj)\b|error (?:MSB|LNK|C)\d{4})");
  const auto& context = diagnosis.context;
  return context.build_system == "msbuild" || (context.host && context.host->family == HostFamily::msvc) ||
         std::ranges::any_of(diagnosis.faults.front().finding.evidence,
                             [](const Evidence& line) { return sign.find(line.text).has_value(); });
}

/// The ends for `bisect`, where two cells differ in nothing but what it can search.
std::string ends_between(const MatrixCell& good, const MatrixCell& bad) {
  const auto only_flags = [](const MatrixCell& cell) {
    return std::ranges::all_of(cell.setup,
                               [](const AxisValue& each) { return each.axis == "flags" && !each.is_option; });
  };
  if (!only_flags(good) || !only_flags(bad)) return "";
  Strings words;
  if (good.toolchain != bad.toolchain) {
    words = {"--good", good.toolchain, "--bad", bad.toolchain};
  } else if (good.compilers) {
    words = {"--toolchain", good.toolchain};
  }
  if (!good.setup.empty() && !bad.setup.empty())
    append(words, {"--good-flags", good.setup.front().value, "--bad-flags", bad.setup.front().value});
  return shell_join(words);
}

}  // namespace

NextStep step_after(const Diagnosis& diagnosis) {
  if (diagnosis.outcome == LogOutcome::could_not_tell)
    return {"If it is a build that fails, get the compilers' own messages, and a fix:",
            "fix -- " + usual_build(diagnosis.context.build_system)};
  if (diagnosis.faults.empty() || diagnosis.faults.front().finding.severity != Severity::error) return {};
  const auto cause = diagnosis.faults.front().finding.cause;
  const auto& context = diagnosis.context;
  const bool is_windows = is_from_windows(diagnosis);
  // Of the other commands, only inspect is of use for a Windows machine.
  if (auto step = step_for_run(cause);
      !step.arguments.empty() && (!is_windows || step.arguments.starts_with("inspect")))
    return step;
  if (is_windows && cause == Cause::log_incomplete && !(context.cuda && context.host))
    return {"The versions alone may tell:", "explain --cuda VERSION --host msvc@VERSION LOG"};
  if (is_windows || cause == Cause::not_gpu_related)
    return {"To ask for help, make a report without private names:", "explain --format markdown LOG"};
  return {cause == Cause::log_incomplete ? "If it is a build, get the compilers' own messages, and a fix:"
                                         : "Where the build runs, find the best fix and prove it:",
          "fix -- " + usual_build(context.build_system)};
}

NextStep step_after(const FixReport& report, const FixRequest& request) {
  if (report.outcome != FixOutcome::no_fix)
    return trace_program_step("If the program then fails or prints NaN, find where:");
  if (report.findings.empty() || !is_project_fault(report.findings.back()))
    return {"Check the machine, and get a report to ask for help with:", "doctor --format markdown"};
  const auto& words = request.command;
  return {"If it used to build, find the commit that broke it:",
          "bisect --good COMMIT --build " + shell_quote(words.size() == 1 ? words[0] : shell_join(words))};
}

NextStep step_after(const Checkup& checkup) {
  if (std::ranges::any_of(checkup.findings, is_problem))
    return {"To ask for help, make a report without private names:", "doctor --format markdown"};
  if (checkup.proof.run.status == StepStatus::passed)
    return {"Test the compiler for known bugs, and on whole workloads:", "validate"};
  return {"If a project does not build here, find a fix:", "fix -- BUILD"};
}

NextStep step_after(const Toolchains& toolchains) {
  if (toolchains.toolkits.empty()) return {};
  return {"Test a toolkit for known bugs, and on whole workloads:",
          "validate --toolchain cuda@" + toolchains.toolkits.front().version.release().text()};
}

NextStep step_after(const Inspection& inspection, const Questions& questions, const Strings& paths) {
  const auto files = join(mapped(paths, shell_quote), " ");
  if (const auto found = std::ranges::find_if(inspection.findings, is_problem);
      found != inspection.findings.end()) {
    if (found->cause == Cause::uninitialised_value)
      return trace_program_step("On a GPU, see whether it ends in a NaN:");
    if (found->cause != Cause::no_kernel_image) return check_machine();
    Strings gpus;
    for (const auto gpu : questions.is_survey ? Archs() : questions.gpus) gpus.push_back(gpu.sm());
    return {"If you have the source, find the build that runs there:",
            format("fix --gpu {} -- BUILD", gpus.empty() ? "GPU" : join(gpus, " --gpu "))};
  }
  if (!questions.lint && !questions.dependencies)
    return {"Check its libraries and its device code too:", "inspect --deps --lint " + files};
  return trace_program_step("If it fails or prints NaN all the same, find where:");
}

NextStep step_after(const TraceReport& report, const TraceRequest& request) {
  const auto findings = mapped(report.findings, [](const TraceFinding& found) { return found.finding; });
  if (std::ranges::any_of(findings, names_a_command)) return {};
  if (report.could_not_tell) return check_machine();
  const auto program = shell_join(request.command);
  const auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
  if (error == findings.end() && !report.doubts.empty()) return {};
  if (error == findings.end() && request.runs > 1) {
    return {"Hold another build's results to the noise of this one's:",
            "compare REFERENCE CANDIDATE --noise RUN RUN RUN"};
  }
  if (error == findings.end()) return {"See whether its runs agree:", "trace --repeat 3 -- " + program};
  if (error->rule == "program-failed") return {"Find the cause in its output:", "explain LOG"};
  if (error->cause == Cause::no_kernel_image) return step_for_run(error->cause);
  if (step_for_run(error->cause).arguments == check_machine().arguments) return check_machine();
  if (!request.poison)
    return {"See whether it reads memory that nothing wrote:", "trace --poison -- " + program};
  return {"Once that is mended, see whether its runs agree:", "trace --repeat 3 -- " + program};
}

NextStep step_after(const Comparison& comparison) {
  const auto found = std::ranges::find_if(comparison.findings, is_problem);
  if (comparison.agreement != Agreement::different || found == comparison.findings.end()) {
    return {"Check further toolchains in the same way:",
            "matrix --toolchain OLD --toolchain NEW --build CMD --test CMD --output FILE"};
  }
  if (auto step = step_for_run(found->cause); !step.arguments.empty()) return step;
  return {"Find the toolchain or commit that changed it:",
          "bisect --good OLD --bad NEW --build CMD --test CMD --output FILE"};
}

NextStep step_after(const Validation& validation, const std::string& built_into) {
  if (!built_into.empty())
    return {"On a machine with the GPU, run what was built:",
            "validate --run-only " + shell_quote(built_into)};
  if (!validation.has_new_problem() && validation.is_incomplete()) return check_machine();
  std::string toolchains;
  for (const auto& toolchain : validation.toolchains) {
    // A merge of several GPUs' reports adds the GPU to the name.
    const auto option = " --toolchain " + shell_quote(toolchain.name.substr(0, toolchain.name.find(" on ")));
    if (!contains(toolchains + " ", option + " ")) toolchains += option;
  }
  return {"See how your own project fares:", format("matrix{} --build CMD --test CMD", toolchains)};
}

NextStep step_after(const Matrix& matrix, const std::string& shared, bool lists_setups) {
  for (const auto& bad : matrix.cells) {
    if (bad.status == CellStatus::pass || bad.status == CellStatus::skipped) continue;
    for (const auto& good : matrix.cells) {
      const auto ends = good.status == CellStatus::pass ? ends_between(good, bad) : "";
      if (!ends.empty()) return {"Narrow a failure to its files:", format("bisect {}{}", ends, shared)};
    }
    if (bad.status == CellStatus::test_failed)
      return trace_program_step("In a build of " + bad.title() + ", find where the test goes wrong:");
    return {"Find what makes it build:", "fix -- sh -c " + shell_quote(matrix.commands.build)};
  }
  for (const auto& cell : matrix.cells) {
    if (cell.not_run.kind == CellSkip::not_installed)
      return {"Get the toolchain that is absent:", "toolchain install " + shell_quote(cell.toolchain)};
  }
  if (matrix.is_incomplete()) return check_machine();
  if (lists_setups)
    return {"Before a release, check that a build has code for your users' GPUs:",
            "inspect --require LIST FILE"};
  return {"List the setups that work, with the same options and without building again:",
          "matrix OPTIONS --markdown setups.md"};
}

NextStep step_after(const Bisection& bisection, const BisectArguments& ends, const std::string& shared) {
  if (bisection.outcome == BisectOutcome::could_not_tell)
    return {"See which toolchains there are to search among:", "toolchain list"};
  const auto& culprit = bisection.culprit;
  const auto toolchain = culprit.toolchain.empty() ? ends.toolchain : culprit.toolchain;
  const auto option = toolchain.empty() ? "" : " --toolchain " + shell_quote(toolchain);
  if (bisection.outcome != BisectOutcome::found) {
    return {"See how often the project fails, and why:",
            format("matrix{}{}{}", option, shared, contains(shared, " --runs ") ? "" : " --runs 50")};
  }
  if (bisection.symptom == Symptom::build_failed) return {"At the bad end, find a fix:", "fix -- BUILD"};
  if (culprit.toolchain.empty())
    return {"Look in the bad build for values that were never set:", "inspect --lint PROGRAM"};
  return {"See whether it is a known bug of that compiler:", format("validate{} --only bugs", option)};
}

std::string with_next_step(const std::string& report, const NextStep& step, Style style) {
  const auto command = Screen(style).verbatim("  warpmend " + step.arguments, Tone::strong).text();
  if (report.empty() || step.arguments.empty() || contains(report, command)) return report;
  return report + Screen(style).label("Next").prose(step.purpose).text() + command;
}

}  // namespace warpmend
