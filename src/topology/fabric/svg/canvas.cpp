#include "topology/fabric/svg/canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "topology/fabric/picture.hpp"

namespace gradex::topology {
namespace svg {
namespace {

constexpr std::array<std::string_view, 3> medium_colours{"#4d9a5b", "#d98a2b", "#3b7dc4"};
constexpr std::array<std::string_view, 3> medium_labels{"board trace", "copper", "optical"};
constexpr double margin = 24;
constexpr double caption_height = 18;
/// A character's width as a fraction of the font size, generous for most sans-serif fonts.
constexpr double character_width = 0.62;

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

/// From light grey through orange to dark purple. Red is kept for failures.
std::string load_colour(double load) {
  constexpr std::array<std::array<double, 3>, 3> stops{
      {{214, 218, 224}, {245, 160, 40}, {90, 20, 110}}};
  const std::size_t half = load < 0.5 ? 0 : 1;
  const double along = std::clamp(2 * load - static_cast<double>(half), 0.0, 1.0);
  const auto channel = [&](std::size_t i) {
    return std::lround(std::lerp(stops[half][i], stops[half + 1][i], along));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

void draw_legend(Canvas& canvas, const Fabric& fabric, Point at) {
  const auto label = [&](std::string_view text) {
    canvas.text({at.x + 22, at.y}, text, 12, Canvas::Anchor::start);
    at.x += 40 + 7 * static_cast<double>(text.size());
  };
  const auto box = [&](std::string_view colour, double height, std::string_view text) {
    canvas.box({at.x + 8, at.y}, {16, height}, colour);
    label(text);
  };
  box(endpoint_colour, 12, "endpoint");
  if (fabric.vertices() > fabric.endpoints()) box(switch_colour, 12, "switch");
  if (canvas.shows_loads()) {
    box(load_colour(0), 3, "idle");
    box(load_colour(0.5), 3, "half");
    box(load_colour(1), 3, "busiest");
  }
  for (std::size_t medium = 0; !canvas.shows_loads() && medium < medium_labels.size(); ++medium) {
    if (std::ranges::count(fabric.cables(), static_cast<Medium>(medium), &Cable::medium) > 0) {
      box(medium_colours[medium], 3, medium_labels[medium]);
    }
  }
  if (fabric.has_failures()) box(failure_colour, 3, "failed");
}

}  // namespace

double Canvas::load_of(const Fabric& fabric, const Cable& cable) const {
  return shows_loads() ? loads_[&cable - fabric.cables().data()] : 0;
}

std::string Canvas::colour_of(const Fabric& fabric, const Cable& cable) const {
  if (cable.failed) return std::string{failure_colour};
  return shows_loads() ? load_colour(load_of(fabric, cable))
                       : std::string{medium_colours[static_cast<std::size_t>(cable.medium)]};
}

void Canvas::cover(Point point) {
  min_ = {std::min(min_.x, point.x), std::min(min_.y, point.y)};
  max_ = {std::max(max_.x, point.x), std::max(max_.y, point.y)};
}

void Canvas::line(Point from, Point to, std::string_view colour, double width) {
  shapes_ +=
      fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' stroke-width='{:.2f}'/>\n",
                  from.x, from.y, to.x, to.y, colour, width);
  cover(from);
  cover(to);
}

void Canvas::box(Point centre, Point size, std::string_view colour, std::string_view name) {
  const Point corner{centre.x - size.x / 2, centre.y - size.y / 2};
  shapes_ +=
      fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'{}\n",
                  corner.x, corner.y, size.x, size.y, colour,
                  name.empty() ? "/>" : fmt::format("><title>{}</title></rect>", escaped(name)));
  cover(corner);
  cover({corner.x + size.x, corner.y + size.y});
}

void Canvas::text(Point at, std::string_view text, double size, Anchor anchor, double degrees) {
  shapes_ += fmt::format(
      "<text transform='translate({:.1f} {:.1f}) rotate({:.0f})' y='{:.1f}' font-size='{:.1f}' "
      "text-anchor='{}'>{}</text>\n",
      at.x, at.y, degrees, size * 0.35, size, anchor == Anchor::start ? "start" : "middle",
      escaped(text));
  const double length = static_cast<double>(text.size()) * size * character_width;
  const double radians = degrees * std::numbers::pi / 180;
  const double ahead = anchor == Anchor::start ? length : length / 2;
  for (const double along : {ahead - length, ahead}) {
    cover({at.x + along * std::cos(radians), at.y + along * std::sin(radians)});
  }
}

std::string Canvas::document(const Fabric& fabric) const {
  // A path need not be UTF-8, which XML must be.
  const std::string title = excerpt(TextFile{"", fabric.spec()}.text());
  Canvas page = *this;
  page.text({min_.x, min_.y - margin}, title, 16, Anchor::start);
  Point at{min_.x, max_.y + margin};
  draw_legend(page, fabric, at);
  at.y += caption_height / 3;
  for (const auto& sentence : captions_) {
    at.y += caption_height;
    page.text(at, sentence, 12, Anchor::start);
  }
  const Point size{page.max_.x - page.min_.x + 2 * margin, page.max_.y - page.min_.y + 2 * margin};
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' "
      "viewBox='0 0 {0:.0f} {1:.0f}' font-family='sans-serif'>\n<title>{2}</title>\n"
      "<rect width='100%' height='100%' fill='white'/>\n"
      "<g transform='translate({3:.1f} {4:.1f})'>\n{5}</g>\n</svg>\n",
      size.x, size.y, escaped(title), margin - page.min_.x, margin - page.min_.y, page.shapes_);
}

}  // namespace svg

static std::string drawn_on(svg::Canvas canvas, const Fabric& fabric,
                            std::span<const int> job_of_endpoint) {
  canvas.caption(
      fmt::format("{}{}.", counted(fabric.endpoints(), "endpoint"),
                  fabric.planes() > 1 ? fmt::format("; one of {} planes", fabric.planes()) : ""));
  if (fabric.wiring().endpoints_forward) {
    svg::draw_grid(canvas, fabric, job_of_endpoint);
  } else {
    svg::draw_switches(canvas, fabric);
  }
  return canvas.document(fabric);
}

std::string fabric_svg(const Fabric& fabric, std::span<const int> job_of_endpoint) {
  return drawn_on(svg::Canvas{}, fabric, job_of_endpoint);
}

std::string fabric_load_svg(const Fabric& fabric, std::span<const double> load_of_cable) {
  return drawn_on(svg::Canvas{load_of_cable}, fabric, {});
}

}  // namespace gradex::topology
