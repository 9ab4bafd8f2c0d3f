#include "analyze/report/plot.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyze/report/html.hpp"
#include "core/units.hpp"

namespace gradex::analyze {
namespace {

constexpr double plot_width = 560;
constexpr double plot_height = 330;
constexpr double plot_left = 72;
constexpr double plot_bottom = plot_height - 44;
constexpr int max_ticks = 7;

/// Maps an axis's values to pixels.
class Scale {
 public:
  Scale(const PlotAxis& axis, double least, double most, double from, double to)
      : axis_{axis}, from_{from}, to_{to} {
    const double margin =
        std::max((along(most) - along(least)) * 0.05, axis.logarithmic ? 0.005 : 0);
    low_ = axis.logarithmic ? along(least) - margin : 0;
    high_ = std::max(along(most) + (axis.logarithmic ? margin : 0.08 * most), low_ + 1e-9);
  }

  double operator()(double value) const {
    return std::lerp(from_, to_, (along(value) - low_) / (high_ - low_));
  }

  std::vector<double> ticks() const {
    double step = std::ceil((high_ - low_) / max_ticks);
    if (!axis_.logarithmic || high_ - low_ < 1.5) {
      const double span = axis_.logarithmic ? value_at(high_) - value_at(low_) : high_;
      step = std::pow(axis_.base, std::floor(std::log(span / 4) / std::log(axis_.base)));
      for (const double factor : {2.0, axis_.base == 10 ? 2.5 : 2.0, 2.0})
        step *= span / step > max_ticks ? factor : 1;
      return multiples(step, value_at(low_), value_at(high_));
    }
    std::vector<double> powers = multiples(step, low_, high_);
    for (double& power : powers) power = value_at(power);
    return powers;
  }

 private:
  static std::vector<double> multiples(double step, double least, double most) {
    std::vector<double> values;
    const double first = std::ceil(least / step);
    for (int i = 0; i < 3 * max_ticks && (first + i) * step <= most; ++i)
      values.push_back((first + i) * step);
    return values;
  }

  double along(double value) const {
    return axis_.logarithmic ? std::log(value) / std::log(axis_.base) : value;
  }
  double value_at(double place) const {
    return axis_.logarithmic ? std::pow(axis_.base, place) : place;
  }

  const PlotAxis& axis_;
  double from_;
  double to_;
  double low_;
  double high_;
};

std::string frame_of(const Scale& across, const PlotAxis& x, const Scale& up, const PlotAxis& y) {
  std::string svg;
  for (const double tick : across.ticks())
    svg += fmt::format(
        "<path class='grid' d='M{0:.1f} 8V{1}'/><text x='{0:.1f}' y='{2}' "
        "text-anchor='middle'>{3}</text>",
        across(tick), plot_bottom, plot_bottom + 16, escape_html(x.label(tick)));
  for (const double tick : up.ticks())
    svg += fmt::format(
        "<path class='grid' d='M{0} {1:.1f}H{2}'/><text x='{3}' y='{1:.1f}' dy='4' "
        "text-anchor='end'>{4}</text>",
        plot_left, up(tick), plot_width - 20, plot_left - 5, escape_html(y.label(tick)));
  return svg + fmt::format(
                   "<text x='{}' y='{}' text-anchor='middle'>{}</text><text "
                   "transform='translate(11 {}) rotate(-90)' text-anchor='middle'>{}</text>",
                   (plot_left + plot_width) / 2, plot_height - 6, escape_html(x.title),
                   plot_bottom / 2, escape_html(y.title));
}

}  // namespace

std::string bytes_label(double bytes) {
  return format_size(static_cast<std::size_t>(std::llround(bytes)));
}

std::string line_plot(std::vector<PlotSeries> series, const PlotAxis& x, const PlotAxis& y) {
  PlotPoint least{HUGE_VAL, HUGE_VAL};
  PlotPoint most{};
  for (PlotSeries& line : series) {
    std::erase_if(line.points, [&](const PlotPoint& at) {
      return !std::isfinite(at.x + at.low + at.high) || (x.logarithmic && at.x <= 0) ||
             (y.logarithmic && std::min(at.low, at.y) <= 0);
    });
    for (const PlotPoint& at : line.points) {
      least = {std::min(least.x, at.x), std::min({least.y, at.low, at.y})};
      most = {std::max(most.x, at.x), std::max({most.y, at.high, at.y})};
    }
  }
  if (least.x > most.x) return "";
  const Scale across{x, least.x, most.x, plot_left, plot_width - 20};
  const Scale up{y, least.y, most.y, plot_bottom, 8};
  std::string svg = frame_of(across, x, up, y);
  std::string legend;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const bool dashed = i >= series_colours;
    std::string path;
    std::string marks;
    for (const PlotPoint& at : series[i].points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', across(at.x), up(at.y));
      marks += fmt::format(
          "<path class='interval' d='M{0:.1f} {1:.1f}V{2:.1f}'/><circle cx='{0:.1f}' cy='{3:.1f}' "
          "r='{4}'><title>{5}</title></circle>",
          across(at.x), up(at.low), up(at.high), up(at.y), series[i].points.size() == 1 ? 5 : 2,
          escape_html(fmt::format("{}: {} at {}", series[i].name, y.label(at.y), x.label(at.x))));
    }
    svg += fmt::format(
        "<g stroke='{0}' fill='{1}'><path class='line' d='{2}' stroke-dasharray='{3}'/>{4}</g>\n",
        series_colour(i), dashed ? "white" : series_colour(i), path, dashed ? "5 3" : "none",
        marks);
    legend +=
        fmt::format("<span><i style='border-top:3px {} {}'></i>{}</span> ",
                    dashed ? "dotted" : "solid", series_colour(i), escape_html(series[i].name));
  }
  return fmt::format("<svg role='img' viewBox='0 0 {} {}'>{}</svg><p class='legend'>{}</p>",
                     plot_width, plot_height, svg, legend);
}

std::string stacked_bars(const std::vector<Bar>& bars, const std::vector<std::string>& parts) {
  const auto length_of = [](const Bar& bar) {
    return std::accumulate(bar.parts_us.begin(), bar.parts_us.end(), 0.0);
  };
  double longest = 1e-9;
  for (const Bar& bar : bars) longest = std::max(longest, length_of(bar));
  std::string html = "<div class='bars'>";
  for (const Bar& bar : bars) {
    html += fmt::format("<span>{}</span><div>", escape_html(bar.name));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      html += fmt::format("<b style='width:{:.2f}%;background:{}' title='{} {}'></b>",
                          100 * bar.parts_us[i] / longest, series_colour(i), parts[i],
                          format_microseconds(bar.parts_us[i]));
    }
    html += fmt::format("</div><span>{}</span>\n", format_microseconds(length_of(bar)));
  }
  html += "</div><p class='legend'>";
  for (std::size_t i = 0; i < parts.size(); ++i)
    html += fmt::format("<span><i style='border-top:8px solid {}'></i>{}</span> ", series_colour(i),
                        parts[i]);
  return html + "</p>";
}

}  // namespace gradex::analyze
