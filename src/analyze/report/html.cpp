#include "analyze/report/html.hpp"

#include <fmt/format.h>
#include <array>

namespace gradex::analyze {

std::string escape_html(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view{"<>&'\""}.find(c) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(c));
    } else {
      safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return safe;
}

std::string html_table(const TextTable& rows, std::size_t text_columns) {
  std::string html = "<div class='scrolls'><table>";
  for (const auto& row : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i)
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                          i < text_columns ? " class='text'" : "", escape_html(row[i]));
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string html_figure(std::string_view title, records::Kind kind, std::string_view body,
                        std::string_view note) {
  return fmt::format(
      "<figure><figcaption>{0} <span class='kind' "
      "data-kind='{1}'>{1}</span></figcaption>{2}{3}</figure>\n",
      escape_html(title), records::kind_names[kind], body,
      note.empty() ? "" : fmt::format("<p class='note'>{}</p>", escape_html(note)));
}

std::string_view series_colour(std::size_t index) {
  constexpr std::array<std::string_view, series_colours> colours{
      "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#777777"};
  return colours[index % colours.size()];
}

}  // namespace gradex::analyze
