#include "render/plot.hpp"

#include <algorithm>
#include <cmath>

#include "render/html_page.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr double plot_width = 1000;
constexpr double left_margin = 84;
constexpr double right_margin = 24;
constexpr double top = 10;
constexpr double bottom = 42;

PlotAxis with_room(PlotAxis axis) {
  const double room =
      axis.high > axis.low ? (axis.high - axis.low) / 100 : std::max(1.0, std::abs(axis.low) / 10);
  axis.low -= room;
  axis.high += room;
  return axis;
}

std::vector<double> ticks_of(const PlotAxis& axis, int most) {
  const double rough = (axis.high - axis.low) / most;
  const double unit = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * unit;
  for (const double factor : {5, 2, 1}) {
    if (factor * unit >= rough) step = factor * unit;
  }
  if (axis.is_logarithmic || axis.is_whole) step = std::max(step, 1.0);
  std::vector<double> ticks;
  for (int i = 0; i <= most; ++i) {
    const double tick = (std::ceil(axis.low / step) + i) * step;
    if (tick <= axis.high) ticks.push_back(tick == 0 ? 0 : tick);
  }
  return ticks;
}

std::string label_of(const PlotAxis& axis, double tick) {
  if (!axis.is_logarithmic) return format("{:.8g}", tick);
  return tick >= 0 && tick < 4 ? format("{:g}", std::pow(10, tick)) : format("1e{:g}", tick);
}

Markup label_at(double x, double y, std::string anchor, std::string_view text, int turn = 0) {
  return Markup::element("text",
                         {{"transform", format("translate({:.1f} {:.1f}) rotate({})", x, y, turn)},
                          {"text-anchor", std::move(anchor)}},
                         Markup::text(text));
}

}  // namespace

Plot::Plot(PlotAxis across, PlotAxis up, double height)
    : across_(with_room(std::move(across))), up_(with_room(std::move(up))), height_(height) {}

double Plot::pixels_across(double span) const {
  return span / (across_.high - across_.low) * (plot_width - left_margin - right_margin);
}
double Plot::x_of(double value) const { return left_margin + pixels_across(value - across_.low); }

double Plot::y_of(double value) const {
  return top +
         (up_.high - std::clamp(value, up_.low, up_.high)) / (up_.high - up_.low) * (height_ - top - bottom);
}

void Plot::stroke(double x, double low, double high, Tone tone, double least) {
  const double length = std::max(y_of(low) - y_of(high), least);
  paths_[tone] += format("M{:.1f} {:.1f}v{:.1f}", x_of(x), (y_of(low) + y_of(high) - length) / 2, length);
}

Markup Plot::axes() const {
  const double floor = height_ - bottom;
  auto grid = format("M{} {}H{}", left_margin, floor, plot_width - right_margin);
  auto labels =
      label_at((left_margin + plot_width - right_margin) / 2, height_ - 4, "middle", across_.title) +
      label_at(12, (top + floor) / 2, "middle", up_.title, -90);
  for (const double tick : ticks_of(across_, 12)) {
    grid += format("M{:.1f} {}v5", x_of(tick), floor);
    labels += label_at(x_of(tick), floor + 18, "middle", label_of(across_, tick));
  }
  for (const double tick : ticks_of(up_, 7)) {
    grid += format("M{} {:.1f}H{}", left_margin, y_of(tick), plot_width - right_margin);
    labels += label_at(left_margin - 6, y_of(tick) + 4, "end", label_of(up_, tick));
  }
  return Markup::element("path", {{"class", "grid"}, {"d", grid}}, {}) + labels;
}

Markup Plot::figure(std::string_view caption, const std::vector<Series>& series) const {
  auto drawing = axes();
  auto legend = Markup::text(caption);
  for (const auto& [tone, name, stroke_width] : series) {
    const auto path = paths_.find(tone);
    if (path == paths_.end()) continue;
    drawing += html_marks(path->second, tone, stroke_width);
    if (!name.empty()) legend += html_badge(name, tone);
  }
  const auto svg = Markup::element("svg",
                                   {{"viewBox", format("0 0 {} {}", plot_width, height_)},
                                    {"role", "img"},
                                    {"aria-label", std::string(caption)}},
                                   drawing);
  return Markup::element("figure", Markup::element("figcaption", legend) + svg) + Markup::trusted("\n");
}

}  // namespace warpmend
