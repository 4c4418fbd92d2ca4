#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "render/markup.hpp"
#include "render/screen.hpp"

namespace warpmend {

struct PlotAxis {
  std::string title;
  double low = 0;
  double high = 1;
  /// The values are exponents of ten.
  bool is_logarithmic = false;
  bool is_whole = false;
};

/// A chart of upright strokes, which serve as bars, points and the ticks of a raster, in inline SVG.
class Plot {
 public:
  Plot(PlotAxis across, PlotAxis up, double height);

  /// From `low` to `high`, but at least `least` pixels long.
  void stroke(double x, double low, double high, Tone tone, double least = 3);
  /// The pixels that `span` takes on the horizontal axis.
  double pixels_across(double span) const;

  struct Series {
    Tone tone;
    std::string name;
    double width;
  };
  /// Draws the strokes of each tone in this order. Those with a name and a stroke make the legend.
  Markup figure(std::string_view caption, const std::vector<Series>& series) const;

 private:
  double x_of(double value) const;
  double y_of(double value) const;
  Markup axes() const;

  PlotAxis across_;
  PlotAxis up_;
  double height_;
  std::map<Tone, std::string> paths_;
};

}  // namespace warpmend
