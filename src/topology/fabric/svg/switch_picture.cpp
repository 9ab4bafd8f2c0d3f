#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "core/random.hpp"
#include "core/text_file.hpp"
#include "topology/fabric/svg/canvas.hpp"

namespace gradex::topology::svg {
namespace {

constexpr std::size_t max_drawn_endpoints = 1024;
constexpr std::size_t max_drawn_bundles = 4096;
constexpr double min_named_pitch = 11;

struct Spot {
  Point at{};
  double pitch = 0;  ///< The space for the vertex, or 0 if it is not drawn.
  Point label{};
  double label_degrees = 0;
};

using Levels = std::vector<std::vector<int>>;

Levels levels_of(const Fabric& fabric) {
  Levels levels(2);
  for (int vertex = 0; vertex < fabric.vertices(); ++vertex) {
    const std::size_t level = fabric.is_endpoint(vertex) ? 0 : std::max(1, fabric.level(vertex));
    if (level >= levels.size()) levels.resize(level + 1);
    levels[level].push_back(vertex);
  }
  if (levels[0].size() > max_drawn_endpoints) levels[0].clear();
  return levels;
}

double size_of(const Spot& spot) { return std::clamp(spot.pitch * 0.7, 1.0, 16.0); }

std::vector<Spot> in_rows(const Fabric& fabric, const Levels& levels) {
  double width = 480;
  for (const auto& level : levels)
    width = std::max(width, 16.0 * static_cast<double>(level.size()));
  width = std::min(width, 1600.0);
  std::vector<Spot> spots(fabric.vertices());
  double y = 0;
  for (const auto& level : levels) {
    double x = 0;
    for (const int vertex : level) {
      const double pitch = width / static_cast<double>(level.size());
      const Point at{x + pitch / 2, y};
      const bool fits_beside =
          pitch > 30 + 7 * static_cast<double>(excerpt(fabric.name(vertex)).size());
      if (fabric.is_endpoint(vertex)) {
        spots[vertex] = {at, pitch, {at.x, at.y + 12}, 90};
      } else {
        spots[vertex] = fits_beside ? Spot{at, pitch, {at.x + 12, at.y}, 0}
                                    : Spot{at, pitch, {at.x, at.y - 12}, -90};
      }
      x += pitch;
    }
    if (!level.empty()) y -= width / (y == 0 && !levels[0].empty() ? 10 : 5) + 30;
  }
  return spots;
}

std::vector<Spot> in_circles(const Fabric& fabric, const Levels& levels) {
  const double inner = std::clamp(8.0 * static_cast<double>(levels[1].size()), 160.0, 440.0);
  std::vector<Spot> spots(fabric.vertices());
  for (int level = 0; level < 2; ++level) {
    const double radius = level == 0 ? inner + 80 : inner;
    const double step =
        2 * std::numbers::pi / std::max(1.0, static_cast<double>(levels[level].size()));
    double angle = step / 2 - std::numbers::pi / 2;
    for (const int vertex : levels[level]) {
      const auto out = [&](double r) { return Point{r * std::cos(angle), r * std::sin(angle)}; };
      spots[vertex] = {out(radius), radius * step, out(radius + 13),
                       angle * 180 / std::numbers::pi};
      angle += step;
    }
  }
  return spots;
}

/// Parallel cables share a line. Failed ones go on top, and are never thinned out.
void draw_cables(Canvas& canvas, const Fabric& fabric, const std::vector<Spot>& spots) {
  std::vector<const Cable*> bundles;
  for (const Cable& cable : fabric.cables()) {
    if (spots[cable.a].pitch > 0 && spots[cable.b].pitch > 0) bundles.push_back(&cable);
  }
  const auto key = [](const Cable* cable) { return std::tuple{cable->failed, cable->a, cable->b}; };
  std::sort(bundles.begin(), bundles.end(), [&](auto* a, auto* b) {
    return std::pair{key(a), -canvas.load_of(fabric, *a)} <
           std::pair{key(b), -canvas.load_of(fabric, *b)};
  });
  const auto end = std::unique(bundles.begin(), bundles.end(),
                               [&](auto* a, auto* b) { return key(a) == key(b); });
  if (end != bundles.end()) canvas.caption("Parallel cables are drawn as one line.");
  bundles.erase(end, bundles.end());

  const std::size_t every = bundles.size() / max_drawn_bundles + 1;
  if (every > 1) canvas.caption(fmt::format("About one working line in {} is drawn.", every));
  const auto drawn = static_cast<double>(std::min(bundles.size(), max_drawn_bundles));
  const double width = std::clamp(300 / (drawn + 1), 0.2, 1.2);
  for (std::size_t i = 0; i < bundles.size(); ++i) {
    const Cable& cable = *bundles[i];
    if (!cable.failed && mix64(i) % every != 0) continue;
    canvas.line(spots[cable.a].at, spots[cable.b].at, canvas.colour_of(fabric, cable),
                cable.failed ? 1.5 : width);
  }
}

}  // namespace

void draw_switches(Canvas& canvas, const Fabric& fabric) {
  const Levels levels = levels_of(fabric);
  const bool flat = levels.size() == 2 && levels[1].size() > 1;
  const auto spots = flat ? in_circles(fabric, levels) : in_rows(fabric, levels);
  draw_cables(canvas, fabric, spots);
  for (int vertex = 0; vertex < fabric.vertices(); ++vertex) {
    const Spot& spot = spots[vertex];
    if (spot.pitch == 0) continue;
    const auto colour = fabric.is_endpoint(vertex) ? endpoint_colour : switch_colour;
    canvas.box(spot.at, {size_of(spot), flat ? size_of(spot) : std::max(size_of(spot), 10.0)},
               fabric.ports(vertex).empty() ? failure_colour : colour, fabric.name(vertex));
    if (spot.pitch >= min_named_pitch) {
      canvas.text(spot.label, excerpt(fabric.name(vertex)), 10, Canvas::Anchor::start,
                  spot.label_degrees);
    }
  }
  if (levels[0].empty()) canvas.caption("Endpoints and their cables are left out at this size.");
}

}  // namespace gradex::topology::svg
