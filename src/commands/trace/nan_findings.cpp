#include "commands/trace/nan_findings.hpp"

#include <algorithm>
#include <cmath>

#include "commands/trace/kernel_lint.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

std::string degeneracy_in_words(Degeneracy degeneracy, double least) {
  switch (degeneracy) {
    case Degeneracy::none: return "";
    case Degeneracy::all_zero: return "is all zeros";
    case Degeneracy::all_equal: return format("is {:g} throughout", least);
    case Degeneracy::same_point: return "holds the same point throughout";
  }
  unreachable();
}

std::string source_in_words(TypeSource source) {
  switch (source) {
    case TypeSource::signature: return "its signature";
    case TypeSource::device_code: return "its device code";
    case TypeSource::contents: return "the contents";
    case TypeSource::option: return "--type";
  }
  unreachable();
}

class NanExplainer {
 public:
  NanExplainer(const FindingContext& context, CulpritCopies copies, bool poisoned)
      : context_(context),
        history_(context.process.history),
        nan_(*history_.first_nan()),
        kernel_(context.process.kernel(nan_.step.kernel)),
        place_(context.element_of(nan_)),
        poisoned_(poisoned) {
    for (std::size_t i = 0; i < buffers_of(nan_.step).size(); ++i) {
      const bool has_nan = i == nan_.buffer_index();
      if (nan_.step.buffers.at(i).slot.reads)
        add_buffer(i, copies.before != nullptr || has_nan ? copies.before : copies.after, true);
      if (has_nan) add_buffer(i, copies.after, false);
    }
  }

  TraceFindings explain() {
    if (nan_.kind == wire::from_host) return {from_host(nan_.buffer(), place_)};
    for (const auto& input : inputs_) {
      const auto& summary = input.shown.summary;
      if (!input.buffer->host_visible || !holds_nan(input) || history_.last_writer(nan_.step, *input.buffer))
        continue;
      return {from_host(*input.buffer, element_of(input, *summary.first_nan))};
    }
    findings_.push_back(from_kernel());
    for (const auto& input : inputs_) blame_poison(input);
    const auto lint = lint_kernels_behind(context_.process, nan_.step.kernel);
    for (const auto& finding : lint.feeding) findings_.push_back({finding});
    for (const auto& input : inputs_) blame_earlier_nan(input);
    blame_infinity();
    for (const auto& input : inputs_) blame_degeneracy(input);
    for (const auto& finding : lint.others) findings_.push_back({finding});
    advise();
    return std::move(findings_);
  }

 private:
  struct Input {
    const wire::Buffer* buffer;
    LaunchBuffer shown;
  };

  void add_buffer(std::size_t index, const BufferCopies* copies, bool is_input) {
    if (copies == nullptr || index >= buffers_of(copies->step).size()) return;
    const auto& buffer = nan_.step.buffers.at(index);
    const auto data =
        context_.typed(*copies, index, index == nan_.buffer_index() ? place_.type : Type::unknown);
    if (!is_floating(data.layout.type) || data.count() == 0) return;
    const auto start = context_.element_at(nan_.step, buffer, buffer.begin, data.layout.type);
    LaunchBuffer shown{kernel_.place_in_words(buffer.slot),
                       start.argument,
                       start.type,
                       start.type_source,
                       is_input,
                       buffer.pooled || data.bytes.size() + 4 <= buffer.end - buffer.begin,
                       summarise(data)};
    if (!poisoned_) {
      shown.summary.nans += std::exchange(shown.summary.poisoned, 0);
      if (!shown.summary.first_nan) shown.summary.first_nan = shown.summary.first_poisoned;
    }
    const auto there =
        (static_cast<std::size_t>(place_.index) * data.lanes) + std::min(place_.component, data.lanes - 1);
    if (is_input && there < data.count() && data.is_number(there)) shown.value_there = data.at(there);
    // Without knowing what the kernel reads, the old contents of its output say nothing.
    const bool may_be_mere_output = index == nan_.buffer_index() && !kernel_.about(buffer.slot).role_is_known;
    if (is_input && (!may_be_mere_output || buffers_of(nan_.step).size() == 1))
      inputs_.push_back({&buffer, shown});
    buffers_.push_back(std::move(shown));
  }

  /// In a pool, only at the same index: elsewhere it may be another array's.
  static bool holds_nan(const Input& input) {
    const auto& shown = input.shown;
    return shown.summary.nans != 0 && (!input.buffer->pooled || std::isnan(shown.value_there.value_or(0)));
  }

  ElementPlace element_of(const Input& input, std::size_t number) const {
    return context_.element_at(nan_.step, *input.buffer,
                               input.buffer->begin + (number * bytes_of(input.shown.type)), input.shown.type);
  }

  TraceFinding about_launch(Finding finding, const Input& input, std::size_t number) const {
    finding.kernel = kernel_.name;
    finding.evidence.push_back({format("{}: {}", input.shown.name, summary_in_words(input.shown.summary))});
    return {std::move(finding), nan_.step.launch, element_of(input, number)};
  }

  static Evidence type_evidence(const ElementPlace& place) {
    return {format("{}, by {}", id_of(place.type), source_in_words(place.type_source))};
  }

  TraceFinding from_host(const wire::Buffer& buffer, ElementPlace place) const {
    const auto site = context_.process.sites.find(buffer.copy_site);
    const bool copied = site != context_.process.sites.end();
    const auto how = copied ? format("came in a copy from the host ({})", site->second.function)
                            : "was put there by the host";
    TraceFinding found{
        {.cause = Cause::non_finite_result,
         .rule = "nan-from-host",
         .summary = format(
             "The first NaN {}; no kernel made it. It is in {}, of {}, the first to be given that memory.",
             how, place.words, context_.launch_in_words(nan_.step)),
         .evidence = {type_evidence(place)},
         .remedies = {{"Look at the host code or the file that fills this buffer."}}}};
    if (place.argument) {
      const auto choice = shell_quote(format("{}:{}=int", kernel_.symbol, *place.argument));
      found.finding.remedies.push_back({"If it stands for a missing value, pass over that buffer:",
                                        format("warpmend trace --type {} -- {}", choice, context_.command)});
    }
    place.argument.reset();
    found.element = std::move(place);
    found.stack = call_stack(context_.process, buffer.copy_site, "", context_.environment);
    return found;
  }

  TraceFinding from_kernel() const {
    const auto& step = nan_.step;
    auto found = context_.about(
        step,
        {.cause = Cause::non_finite_result,
         .confidence = place_.type_source == TypeSource::contents ? Confidence::medium : Confidence::high,
         .rule = "first-nan",
         .summary =
             format("The first NaN was written by {}, to {}.", context_.launch_in_words(step), place_.words),
         .evidence = {type_evidence(place_),
                      {format("grid {}x{}x{}, block {}x{}x{}", step.grid[0], step.grid[1], step.grid[2],
                              step.block[0], step.block[1], step.block[2])}}});
    found.element = place_;
    found.buffers = buffers_;
    return found;
  }

  void blame_poison(const Input& input) {
    const auto& summary = input.shown.summary;
    if (summary.poisoned == 0 || (input.buffer->pooled && !std::isnan(input.shown.value_there.value_or(0))))
      return;
    const auto place = element_of(input, *summary.first_poisoned);
    findings_.push_back(about_launch(
        {.cause = Cause::uninitialised_value,
         .rule = "read-of-unwritten-memory",
         .summary = format("That launch was given memory that nothing had written: {} still held the poison.",
                           place.words),
         .remedies = {{"Fill the buffer before it is read, or make the kernel or copy that should fill it "
                       "cover all of it."}}},
        input, *summary.first_poisoned));
  }

  void blame_earlier_nan(const Input& input) {
    if (!holds_nan(input)) return;
    const auto* writer = history_.last_writer(nan_.step, *input.buffer);
    const auto origin = writer ? format("It was last written by {}, where its type could not be told.",
                                        context_.launch_in_words(*writer))
                               : "No watched launch wrote it, so it is left over in the memory or came from "
                                 "a launch that was not watched.";
    findings_.push_back(
        about_launch({.cause = Cause::non_finite_result,
                      .severity = Severity::warning,
                      .confidence = Confidence::medium,
                      .rule = "nan-in-input",
                      .summary = format("Its {} held a NaN already. {}", input.shown.name, origin)},
                     input, *input.shown.summary.first_nan));
  }

  void blame_infinity() {
    std::optional<Sighted> origin;
    for (const auto& buffer : buffers_of(nan_.step)) {
      const auto seen = std::ranges::find(inputs_, &buffer, &Input::buffer);
      if (seen != inputs_.end() && seen->shown.summary.infinities == 0) continue;
      const auto found = history_.origin_of_infinity(nan_.step, buffer);
      if (found && (!origin || found->step.launch < origin->step.launch)) origin = found;
    }
    if (!origin) return;
    const auto place = context_.element_of(*origin);
    const auto words =
        format("{} wrote an infinity to {}", context_.launch_in_words(origin->step), place.words);
    findings_.front().finding.evidence.push_back({"before that, " + words});
    findings_.push_back(context_.about(
        origin->step, {.cause = Cause::non_finite_result,
                       .severity = Severity::warning,
                       .confidence = Confidence::medium,
                       .rule = "infinity-before-nan",
                       .summary = format("Its likely origin: {}, and that reached this launch.", words),
                       .evidence = {type_evidence(place)},
                       .remedies = {{"Look there for an overflow, a division by zero or a logarithm of zero. "
                                     "If it is a mask, look for a row that is masked whole."}}}));
    findings_.back().element = place;
  }

  void blame_degeneracy(const Input& input) {
    const auto& summary = input.shown.summary;
    // What a kernel adds to starts as zeros.
    const bool is_accumulator =
        input.buffer->slot.writes && inputs_.size() > 1 && summary.degeneracy == Degeneracy::all_zero;
    if (summary.degeneracy == Degeneracy::none || is_accumulator) return;
    findings_.push_back(about_launch(
        {.cause = Cause::degenerate_input,
         .severity = Severity::warning,
         .confidence = summary.degeneracy == Degeneracy::all_equal ? Confidence::low : Confidence::medium,
         .rule = "degenerate-input",
         .summary = format("Its {} {}. A length, distance or variance of such data is zero, and dividing by "
                           "that gives NaN.",
                           input.shown.name, degeneracy_in_words(summary.degeneracy, *summary.least)),
         .remedies = {{"Check that this buffer was filled as intended, and guard the division."}}},
        input, 0));
  }

  void advise() {
    auto& remedies = findings_.front().finding.remedies;
    if (findings_.size() > 1) {
      remedies.push_back({"See what follows for its likely cause."});
      return;
    }
    remedies.push_back(
        {"Look in that kernel for 0/0, inf - inf, 0 * inf, or a root or logarithm of a negative number."});
    if (!poisoned_)
      remedies.push_back({"Find out whether it reads memory that nothing wrote:",
                          "warpmend trace --poison -- " + context_.command});
  }

  const FindingContext& context_;
  const StepHistory& history_;
  const Sighted& nan_;
  const KernelPlan& kernel_;
  ElementPlace place_;
  bool poisoned_;
  std::vector<LaunchBuffer> buffers_;
  std::vector<Input> inputs_;
  TraceFindings findings_;
};

}  // namespace

bool overwrote_input(const ProcessRecord& process) {
  const auto& nan = *process.history.first_nan();
  return nan.kind != wire::from_host && nan.buffer().slot.reads;
}

TraceFindings explain_nan(const FindingContext& context, CulpritCopies copies, bool poisoned) {
  return NanExplainer(context, copies, poisoned).explain();
}

}  // namespace warpmend
