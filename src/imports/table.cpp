#include <algorithm>
#include <map>

#include "core/delimited.hpp"
#include "core/errors.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "imports/rows.hpp"

namespace gradex {
namespace {

using ColumnPlaces = std::map<std::string, std::size_t>;

/// Empty unless the row is a heading.
ColumnPlaces result_columns_in(const DelimitedRow& row) {
  ColumnPlaces places;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    std::string letters = lower(row.cells[i]);
    std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; });
    places.try_emplace(letters, i);
  }
  return places.contains("bytes") && places.contains("timeus") ? places : ColumnPlaces{};
}

/// With either mark for decimals, and the other for thousands.
double decimal_in(std::string text, char delimiter) {
  const std::string given = text;
  std::erase_if(text, [](char c) { return c == ' ' || c == '\''; });
  const auto comma = text.rfind(',');
  const auto point = text.rfind('.');
  const bool lone_comma = comma != npos && point == npos && text.find(',') == comma;
  if (lone_comma && text.size() - comma == 4 && comma <= 3 && text[0] != '0' && delimiter != ';')
    fail(
        "'{}' could have a decimal comma or a thousands separator; save numbers without separators",
        given);
  const bool decimal_comma = lone_comma || (comma != npos && point != npos && comma > point);
  std::erase(text, decimal_comma ? '.' : ',');
  std::replace(text.begin(), text.end(), ',', '.');
  const auto value = figure_in(text);
  if (!value) fail("'{}' is no time in microseconds", excerpt(given));
  return *value;
}

std::string known_collective(const std::string& name) {
  static const std::vector<std::string> names = split(
      "allreduce reduce-scatter allgather broadcast alltoall pingpong bandwidth bibandwidth "
      "multi-bandwidth "
      "multi-bibandwidth reduce gather scatter sendrecv barrier",
      ' ');
  return names[find_name(usual_collective(name), names, "collective")];
}

std::optional<ImportedRow> table_row(const DelimitedRow& row, const ColumnPlaces& places,
                                     char delimiter, const ImportOptions& options) {
  const auto cell = [&](const std::string& title, const std::string& otherwise = "") {
    const bool has = places.contains(title) && places.at(title) < row.cells.size() &&
                     !row.cells[places.at(title)].empty();
    return has ? row.cells[places.at(title)] : otherwise;
  };
  if (lower(cell("status", "ok")) != "ok" || lower(row.cells.front()) == "total")
    return std::nullopt;
  if (cell("timeus").empty() || cell("bytes").empty())
    fail("the row lacks its bytes or its time_us");
  if (cell("collective").empty() && !options.collective)
    fail("the row names no collective; add that column, or give --collective NAME");
  const auto count = [&](const std::string& title) {
    return cell(title).empty()
               ? std::nullopt
               : std::optional{
                     parse_int(std::to_string(parse_count(cell(title), delimiter)), 1, 1 << 24)};
  };
  const bool has_unit = std::isalpha(static_cast<unsigned char>(cell("bytes").back())) != 0;
  return ImportedRow{
      .line = row.line,
      .tool = "csv",
      .collective = known_collective(cell("collective", options.collective.value_or(""))),
      .algorithm = lower(cell("algorithm", "mpi")),
      .ranks = count("ranks"),
      .nodes = count("nodes"),
      .bytes = static_cast<double>(has_unit ? parse_size(cell("bytes"))
                                            : parse_count(cell("bytes"), delimiter)),
      .dtype = usual_type(cell("dtype", "unknown")),
      .time_us = decimal_in(cell("timeus"), delimiter),
      .statistic = cell("statistic", "not stated")};
}

}  // namespace

void read_table(const TextFile& file, ImportedRows& rows) {
  if (lower(file.text()).find("bytes") == npos) return;
  const DelimitedTable table = parse_delimited(file);
  ColumnPlaces places;
  std::size_t width = 0;
  for (const DelimitedRow& row : table.rows) {
    if (ColumnPlaces heading = result_columns_in(row); !heading.empty()) {
      places = std::move(heading);
      width = row.cells.size();
    } else if (!places.empty()) {
      const auto read = blame(file.place(row.line), [&] {
        if (row.cells.size() > width)
          fail("the row has more cells than the heading; quote any that holds a '{}'",
               table.delimiter);
        return table_row(row, places, table.delimiter, rows.options);
      });
      if (read) rows.add(*read);
    }
  }
}

}  // namespace gradex
