#include <algorithm>
#include <cctype>
#include <map>

#include "analyze/import/readers.hpp"
#include "analyze/import/test_names.hpp"
#include "core/delimited.hpp"
#include "core/errors.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::analyze {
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
  return value->value;
}

class CsvRow {
 public:
  CsvRow(const DelimitedRow& row, const ColumnPlaces& places, char delimiter)
      : row_{row}, places_{places}, delimiter_{delimiter} {}

  std::string cell(const std::string& title, const std::string& otherwise = "") const {
    const auto place = places_.find(title);
    const bool has = place != places_.end() && place->second < row_.cells.size() &&
                     !row_.cells[place->second].empty();
    return has ? row_.cells[place->second] : otherwise;
  }

  ImportedTest test(const ImportOptions& options) const {
    const std::string name = cell("collective", options.collective.value_or(""));
    if (name.empty())
      fail("the row names no collective; add that column, or give --collective NAME");
    const std::vector<std::string>& names = imported_test_names();
    // A row that names its tool was written by `gradex import`, and may be of any test.
    return {.tool = "csv",
            .collective = cell("tool").empty()
                              ? names[find_name(usual_collective(name), names, "collective")]
                              : usual_collective(name),
            .algorithm = lower(cell("algorithm", "mpi")),
            .ranks = count("ranks"),
            .nodes = count("nodes"),
            .concurrent_groups = std::max(count("concurrentgroups"), 1),
            .dtype = usual_type(cell("dtype", "unknown")),
            .operation = lower(cell("operation", cell("redop"))),
            .buffer_location = lower(cell("bufferlocation")),
            .statistic = cell("statistic", "not stated")};
  }

  ImportedRow figures(bool failed) const {
    const std::string bytes = cell("bytes");
    if (bytes.empty() || (!failed && cell("timeus").empty()))
      fail("the row lacks its bytes or its time_us");
    const bool has_unit = std::isalpha(static_cast<unsigned char>(bytes.back())) != 0;
    return {
        .line = row_.line,
        .bytes = static_cast<double>(has_unit ? parse_size(bytes) : parse_count(bytes, delimiter_)),
        .time_us = failed ? 0 : decimal_in(cell("timeus"), delimiter_),
        .validation = failed ? Validation::row_failed : Validation::no_error};
  }

 private:
  int count(const std::string& title) const {
    if (cell(title).empty()) return 0;
    return parse_int(std::to_string(parse_count(cell(title), delimiter_)), 1, 1 << 24);
  }

  const DelimitedRow& row_;
  const ColumnPlaces& places_;
  char delimiter_;
};

}  // namespace

bool read_csv(const TextFile& file, LogBuilder& log) {
  if (lower(file.text()).find("bytes") == npos) return false;
  const DelimitedTable table = parse_delimited(file);
  ColumnPlaces places;
  std::size_t width = 0;
  ImportedTest last_test;
  for (const DelimitedRow& row : table.rows) {
    if (ColumnPlaces heading = result_columns_in(row); !heading.empty()) {
      places = std::move(heading);
      width = row.cells.size();
      continue;
    }
    if (places.empty()) continue;
    const CsvRow cells{row, places, table.delimiter};
    const std::string status = lower(cells.cell("status", "ok"));
    const bool failed = status.starts_with("fail");
    if ((status != "ok" && !failed) || lower(row.cells.front()) == "total") {
      log.warn(row.line,
               "the row is a total, or its status is neither ok nor failed, so it is left out");
      continue;
    }
    const auto [figures, test] = with_context(file.place(row.line), [&] {
      if (row.cells.size() > width)
        fail("the row has more cells than the heading; quote any that holds a '{}'",
             table.delimiter);
      return std::pair{cells.figures(failed), cells.test(log.options())};
    });
    if (test != std::exchange(last_test, test)) log.begin_table({test});
    log.add(figures);
  }
  return !places.empty();
}

}  // namespace gradex::analyze
