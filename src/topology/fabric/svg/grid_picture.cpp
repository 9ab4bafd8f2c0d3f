#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "topology/fabric/svg/canvas.hpp"

namespace gradex::topology::svg {
namespace {

constexpr int max_named_endpoints = 256;
constexpr int max_wired_endpoints = 4096;

/// Hues a golden angle apart stay distinct for many jobs. Red is kept for failures.
std::string job_colour(int job) {
  const double hue = 0.6 + std::fmod(job * 0.618034, 1.0) * 5.0;
  const auto channel = [&](double offset) {
    return static_cast<int>((job % 3 == 0 ? 150 : 175) + 75 * std::cos(hue - offset));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(2.094), channel(4.189));
}

/// Draws the last two dimensions as rows and columns, and the others as a sheet of such slices.
class GridPicture {
 public:
  GridPicture(Canvas& canvas, const Fabric& fabric)
      : canvas_{canvas},
        fabric_{fabric},
        across_{dimensions_of(fabric.grid()) - 1},
        columns_{fabric.grid()[across_]},
        rows_{across_ > 0 ? fabric.grid()[across_ - 1] : 1},
        board_columns_{columns_ / fabric.units().grid[across_]},
        board_rows_{across_ > 0 ? rows_ / fabric.units().grid[across_ - 1] : 1},
        slices_{fabric.endpoints() / (rows_ * columns_)},
        slices_across_{across_ > 2 ? fabric.grid()[across_ - 2]
                                   : static_cast<int>(std::ceil(std::sqrt(slices_)))},
        named_{fabric.endpoints() <= max_named_endpoints},
        wired_{fabric.endpoints() <= max_wired_endpoints},
        pitch_{named_ ? 48 : std::max(4.0, 800 / std::sqrt(fabric.endpoints()))},
        gap_{board_rows_ * board_columns_ > 1 || has_switches() ? pitch_ * (wired_ ? 0.5 : 0.25)
                                                                : 0} {}

  void draw(std::span<const int> job_of_endpoint) {
    if (board_rows_ * board_columns_ > 1) draw_boards();
    if (wired_ && has_switches()) draw_line_switches();
    for (const Cable& cable : fabric_.cables()) {
      if (wired_ || cable.failed) draw_cable(cable);
    }
    for (int endpoint = 0; endpoint < fabric_.endpoints(); ++endpoint) {
      draw_endpoint(endpoint, job_of_endpoint.empty() ? -1 : job_of_endpoint[endpoint]);
    }
    if (!wired_) {
      canvas_.caption("Working cables and switches are left out at this size.");
    } else if (has_switches()) {
      canvas_.caption(
          "A grey line stands for the cables to its row's or column's switch or fat tree.");
    } else {
      canvas_.caption("Links that leave an edge come back at the opposite one.");
    }
    if (slices_ > 1) canvas_.caption("Each slice shows the last two dimensions and their links.");
    if (!job_of_endpoint.empty()) canvas_.caption("Each job has a colour of its own.");
  }

 private:
  bool has_switches() const { return fabric_.vertices() > fabric_.endpoints(); }

  /// A long ring is wrapped over several rows.
  Point position(int endpoint) const {
    constexpr int longest_row = 128;
    const auto offset = [&](int cell, int side) {
      const int boards_before = cell / side;
      return cell * pitch_ + boards_before * gap_;
    };
    const bool wraps = across_ == 0 && !has_switches() && board_columns_ == 1;
    const int width = wraps ? std::min(columns_, named_ ? 32 : longest_row) : columns_;
    const int cell = endpoint % (rows_ * columns_);
    const int slice = endpoint / (rows_ * columns_);
    const int slice_row = slice / slices_across_;
    return {slice % slices_across_ * (offset(columns_, board_columns_) + 1.5 * pitch_) +
                offset(cell % width, board_columns_),
            slice_row * (offset(rows_, board_rows_) + 1.5 * pitch_) +
                offset(cell / width, board_rows_)};
  }

  /// The endpoint's position, offset `along` the dimension and `aside` from it, in grid spacings.
  Point moved(int endpoint, int dimension, double along, double aside = 0) const {
    const Point at = position(endpoint);
    if (dimension != across_) std::swap(along, aside);
    return {at.x + along * pitch_, at.y + aside * pitch_};
  }

  void draw_boards() {
    const Point size{(board_columns_ - 0.1) * pitch_, (board_rows_ - 0.1) * pitch_};
    for (int endpoint = 0; endpoint < fabric_.endpoints(); ++endpoint) {
      if (endpoint % board_columns_ != 0 || endpoint / columns_ % board_rows_ != 0) continue;
      const Point first = position(endpoint);
      canvas_.box(
          {first.x + (board_columns_ - 1) * pitch_ / 2, first.y + (board_rows_ - 1) * pitch_ / 2},
          size, board_colour);
    }
  }

  void draw_line_switches() {
    for (int dimension = std::max(0, across_ - 1); dimension <= across_; ++dimension) {
      const int length = (fabric_.grid()[dimension] - 1) * stride_along(fabric_.grid(), dimension);
      if (length == 0) continue;
      for (const int start : line_starts(fabric_.grid(), dimension)) {
        const Point end = moved(start + length, dimension, 1.1, bus_offset);
        canvas_.line(moved(start, dimension, -stub, bus_offset), end, "#9aa5b1", pitch_ / 48);
        canvas_.box(end, {pitch_ * 0.35, pitch_ * 0.35}, switch_colour);
      }
    }
  }

  void draw_cable(const Cable& cable) {
    if (cable.dimension + 1 < across_) return;
    const double width =
        cable.failed ? std::max(1.5, pitch_ / 16) : pitch_ / (canvas_.shows_loads() ? 8 : 24);
    const auto draw = [&](Point from, Point to) {
      canvas_.line(from, to, canvas_.colour_of(fabric_, cable), width);
    };
    const bool direct = fabric_.is_endpoint(cable.a) && fabric_.is_endpoint(cable.b);
    if (direct && cable.a < cable.b && position(cable.a).x <= position(cable.b).x) {
      draw(position(cable.a), position(cable.b));
      return;
    }
    for (const auto& [vertex, reach] : {std::pair{cable.a, stub}, std::pair{cable.b, -stub}}) {
      if (!fabric_.is_endpoint(vertex)) continue;
      const Point bend = moved(vertex, cable.dimension, reach);
      draw(position(vertex), bend);
      if (!direct && wired_) draw(bend, moved(vertex, cable.dimension, reach, bus_offset));
    }
  }

  void draw_endpoint(int endpoint, int job) {
    const Point at = position(endpoint);
    const double size = pitch_ * (wired_ ? 0.58 : 0.8);
    std::string colour{fabric_.usable(endpoint) ? endpoint_colour : failure_colour};
    if (job >= 0) colour = job_colour(job);
    canvas_.box(at, {size, size}, colour, wired_ ? fabric_.name(endpoint) : "");
    if (named_) canvas_.text(at, fabric_.name(endpoint), 10, Canvas::Anchor::middle);
  }

  static constexpr double stub = 0.6;
  static constexpr double bus_offset = 0.4;

  Canvas& canvas_;
  const Fabric& fabric_;
  int across_;  ///< The dimension that runs from left to right.
  int columns_;
  int rows_;
  int board_columns_;
  int board_rows_;
  int slices_;
  int slices_across_;
  bool named_;
  bool wired_;
  double pitch_;
  double gap_;
};

}  // namespace

void draw_grid(Canvas& canvas, const Fabric& fabric, std::span<const int> job_of_endpoint) {
  GridPicture{canvas, fabric}.draw(job_of_endpoint);
  const auto hidden =
      std::count_if(fabric.cables().begin(), fabric.cables().end(), [&](const Cable& cable) {
        return cable.failed && (cable.dimension + 2 < dimensions_of(fabric.grid()) ||
                                !fabric.is_endpoint(std::min(cable.a, cable.b)));
      });
  if (hidden > 0) canvas.caption(fmt::format("Failed cables that are not drawn: {}.", hidden));
}

}  // namespace gradex::topology::svg
