#include <fmt/format.h>

#include "core/text.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"
#include "results/io_text.hpp"

namespace gradex {

Section storage_section(const RunRecords& run) {
  Section section{io_verdict(run.records)};
  for (const auto& [type, title] :
       {std::pair{"io", "Input pipeline"}, {"listing", "Listing"}, {"checkpoint", "Checkpoint"}}) {
    const std::vector<Record> rows = run.of(type);
    if (rows.empty()) continue;
    TextTable table{io_heading(type)};
    for (const Record& row : rows) table.push_back(io_cells(row));
    const Record& first = rows.front();
    const double first_byte = first.at("first_byte_us");
    section.figures += html_figure(
        fmt::format("{} on {}", title, counted(first.at("ranks"), "rank")),
        first.at("kind").get<std::string>(), html_table(table, 1),
        first_byte > 0 ? format_microseconds(first_byte) + " was added to each request." : "");
  }
  std::vector<Bar> bars;
  const std::vector<Record> steps = run.of("io");
  bars.reserve(steps.size());
  for (const Record& row : steps)
    bars.push_back(
        {io_case_text(row), {row.at("work_us"), row.at("exposed_us"), row.at("input_wait_us")}});
  if (!bars.empty()) {
    section.figures +=
        html_figure("Where a step's time goes", steps.front().at("kind").get<std::string>(),
                    stacked_bars(bars, {"compute", "exposed communication", "waiting for input"}));
  }
  return section;
}

}  // namespace gradex
