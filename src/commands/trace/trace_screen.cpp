#include <algorithm>

#include "commands/trace/finding_context.hpp"
#include "commands/trace/trace_report.hpp"
#include "render/findings_screen.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_buffers = 8;

void add_details(Screen& screen, const TraceFinding& found) {
  if (!found.stack.empty()) screen.label("From").prose(stack_in_words(found.stack));
  if (found.process) screen.label("Process").prose(std::to_string(*found.process));
  std::size_t inputs = 0;
  for (const auto& buffer : found.buffers) {
    if (!buffer.is_input || ++inputs > most_buffers) continue;
    if (inputs == 1) screen.label("Inputs");
    screen.prose(format("{}, {}: {}{}{}", buffer.name, id_of(buffer.type),
                        buffer.length_is_estimated ? "the first " : "", summary_in_words(buffer.summary),
                        buffer.value_there ? format("; at that index {:g}", *buffer.value_there) : ""));
  }
  if (inputs > most_buffers) screen.prose(format("and {} more, which --json lists", inputs - most_buffers));
  for (const auto& buffer : found.buffers) {
    if (!buffer.is_input)
      screen.label("Output").prose((buffer.length_is_estimated ? "the first " : "") +
                                   summary_in_words(buffer.summary));
  }
}

std::string launches_in_words(const TraceReport& report) {
  const auto part =
      report.watched_launches == report.launches ? "" : format("{} of ", report.watched_launches);
  return format("{}{} launch{}{}", part, report.launches, report.launches == 1 ? "" : "es",
                report.processes > 1 ? format(" in {} processes", report.processes) : "");
}

/// An error finding is its own headline.
void add_headline(Screen& screen, const TraceReport& report) {
  if (std::ranges::any_of(report.findings, &TraceFinding::is_error)) return;
  const auto outcome = report.outcome();
  if (outcome == TraceOutcome::clean) {
    screen.label("Clean", Tone::good)
        .prose("No launch left a NaN in the buffers that it can reach, and no kernel failed.");
  } else if (outcome == TraceOutcome::partial) {
    screen.label("Partial", Tone::caution)
        .prose("No NaN was written to what was watched, and no kernel failed. Not everything was watched.");
  } else {
    screen.label("Unclear", Tone::caution)
        .prose(format("No NaN or failed kernel was found, but {}.", list_in_words(report.doubts)));
  }
  screen.blank();
}

}  // namespace

std::string trace_screen(const TraceReport& report, Style style) {
  Screen screen(style);
  add_headline(screen, report);
  for (const auto& found : report.findings) {
    add_finding(screen, found.finding, [&] { add_details(screen, found); });
    screen.blank();
  }
  if (report.runs != 0)
    screen.label("Watched").prose(
        format("{}. The program {}.", launches_in_words(report), report.program.describe()));
  for (const auto& gap : report.unwatched) screen.label("Not", Tone::caution).prose("watched: " + gap + ".");
  if (!report.dumped.empty()) screen.label("Saved");
  for (const auto& file : report.dumped) screen.verbatim(file.string());
  for (const auto& note : report.notes) screen.label("Note").prose(note);
  return screen.text();
}

}  // namespace warpmend
