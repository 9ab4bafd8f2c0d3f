#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topology/fabric/fabric.hpp"

namespace gradex::topology::svg {

struct Point {
  double x;
  double y;
};

inline constexpr std::string_view endpoint_colour = "#cfe0f3";
inline constexpr std::string_view switch_colour = "#39424e";
inline constexpr std::string_view board_colour = "#eceff1";
inline constexpr std::string_view failure_colour = "#d62728";

/// Collects shapes, which are drawn in order, and frames them with a title and a legend.
class Canvas {
 public:
  /// If loads are given, cables are coloured by load instead of by medium.
  explicit Canvas(std::span<const double> load_of_cable = {}) : loads_{load_of_cable} {}

  std::string colour_of(const Fabric& fabric, const Cable& cable) const;
  /// Parallel cables that are drawn as one line show the highest of their loads.
  double load_of(const Fabric& fabric, const Cable& cable) const;
  bool shows_loads() const { return !loads_.empty(); }

  void line(Point from, Point to, std::string_view colour, double width);
  /// `name` is the box's tooltip.
  void box(Point centre, Point size, std::string_view colour, std::string_view name = {});

  enum class Anchor { start, middle };
  void text(Point at, std::string_view text, double size, Anchor anchor, double degrees = 0);

  /// A sentence under the picture.
  void caption(std::string sentence) { captions_.push_back(std::move(sentence)); }

  std::string document(const Fabric& fabric) const;

 private:
  void cover(Point point);

  std::span<const double> loads_;
  std::string shapes_;
  std::vector<std::string> captions_;
  Point min_{0, 0};
  Point max_{0, 0};
};

/// Draws a grid of forwarding endpoints.
void draw_grid(Canvas& canvas, const Fabric& fabric, std::span<const int> job_of_endpoint);

/// Draws any other fabric, with its switches in levels, or on a circle if all are leaves.
void draw_switches(Canvas& canvas, const Fabric& fabric);

}  // namespace gradex::topology::svg
