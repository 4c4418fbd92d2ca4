#include "render/status_line.hpp"

#include "os/console.hpp"
#include "os/own_process.hpp"
#include "util/environment.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

constexpr std::string_view start_over = "\r\x1b[K";
constexpr std::size_t longest_line = 65536;

std::string without_colour(std::string_view text) {
  static const Pattern colour(R"(\x1b\[[0-9;]*[mK])");
  return printable(colour.replace(text, [](const Match&) { return ""; }));
}

}  // namespace

StatusLine::StatusLine(bool verbose) : verbose_(verbose) {
  if (!verbose && own_environment().get("TERM") != "dumb") width_ = terminal_width(Stream::err);
}

void StatusLine::step(std::string_view activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = printable(activity);
  compiles_ = 0;
  last_line_.clear();
  if (verbose_)
    write_to(Stream::err, format("warpmend [{:.1f} s] {}\n", running_.elapsed().count(), activity_));
  draw();
}

void StatusLine::child_output(std::string_view bytes) {
  if (!verbose_ && !width_) return;
  const std::scoped_lock lock(mutex_);
  std::string shown;
  for (const char c : bytes) {
    if (c != '\n' && c != '\r' && partial_line_.size() < longest_line) {
      partial_line_ += c;
    } else if (!partial_line_.empty()) {
      last_line_ = std::exchange(partial_line_, {});
      if (verbose_) shown += without_colour(last_line_) + "\n";
    }
  }
  write_to(Stream::err, shown);
}

void StatusLine::count_compiles(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  compiles_ = count;
}

void StatusLine::tick() {
  const std::scoped_lock lock(mutex_);
  if (since_drawn_.elapsed() > Seconds(0.2)) draw();
}

bool StatusLine::ask(std::string_view question) {
  erase();
  return confirm(join(mapped(lines_of(question), printable), "\n"));
}

void StatusLine::draw() {
  since_drawn_ = {};
  if (!width_ || activity_.empty()) return;
  const auto line = format("[{:.0f} s{}] {}  {}", running_.elapsed().count(),
                           compiles_ == 0 ? "" : ", " + counted(compiles_, "compile"), activity_,
                           without_colour(trim(last_line_)));
  write_to(Stream::err, std::string(start_over) + shortened(line, *width_ - 1));
}

void StatusLine::erase() {
  const std::scoped_lock lock(mutex_);
  if (width_ && !activity_.empty()) write_to(Stream::err, start_over);
  activity_.clear();
}

}  // namespace warpmend
