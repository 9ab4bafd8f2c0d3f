#include <fmt/format.h>

#include "analyze/report/html.hpp"
#include "analyze/report/plot.hpp"
#include "analyze/report/sections.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "measure/io/io_table.hpp"
#include "records/cells.hpp"

namespace gradex::analyze {

Section storage_section(const records::RecordedRun& run) {
  const std::vector<records::IoResult> steps = run.timed<records::IoResult>();
  Section section{measure::io_verdict(steps)};
  for (const auto& [type, title] : {std::pair{records::IoResult::type, "Input pipeline"},
                                    {records::ListingResult::type, "Listing"},
                                    {records::CheckpointResult::type, "Checkpoint"}}) {
    TextTable table;
    records::StorageRow labels;
    for (const records::Record& row : run.records) {
      if (row.type() != type || !row.as<records::Row>().ok()) continue;
      if (table.empty()) table.push_back(measure::io_heading(row));
      table.push_back(measure::io_cells(row));
      labels = row.as<records::StorageRow>();
    }
    if (table.empty()) continue;
    const double first_byte = labels.data.first_byte_us;
    section.figures += html_figure(
        fmt::format("{} on {}", title, counted(labels.ranks, "rank")), labels.kind,
        html_table(table, 1),
        first_byte > 0 ? format_microseconds(first_byte) + " was added to each request." : "");
  }
  std::vector<Bar> bars;
  bars.reserve(steps.size());
  for (const records::IoResult& row : steps)
    bars.push_back({records::io_case_text(row),
                    {row.training.work_us.value_or(0), row.exposed_us, row.input_wait_us}});
  if (!bars.empty()) {
    section.figures +=
        html_figure("Where a step's time goes", steps.front().kind,
                    stacked_bars(bars, {"compute", "exposed communication", "waiting for input"}));
  }
  return section;
}

}  // namespace gradex::analyze
