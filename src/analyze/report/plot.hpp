#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace gradex::analyze {

struct PlotAxis {
  std::string title;
  bool logarithmic;
  std::function<std::string(double)> label;
  double base = 10;  ///< The base of a logarithmic axis.
};

std::string bytes_label(double bytes);

struct PlotPoint {
  double x;
  double y;
  double low;  ///< `low` and `high` bound the confidence interval of y.
  double high;
};

struct PlotSeries {
  std::string name;
  std::vector<PlotPoint> points;  ///< In the order of x.
};

/// Lines with their intervals, as SVG and a legend. Points that an axis cannot show are left out.
std::string line_plot(std::vector<PlotSeries> series, const PlotAxis& x, const PlotAxis& y);

struct Bar {
  std::string name;
  std::vector<double> parts_us;
};

/// `parts` names each bar's parts.
std::string stacked_bars(const std::vector<Bar>& bars, const std::vector<std::string>& parts);
inline std::string step_bars(const std::vector<Bar>& bars) {
  return stacked_bars(bars, {"compute", "exposed communication"});
}

}  // namespace gradex::analyze
