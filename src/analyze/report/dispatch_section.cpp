#include <fmt/format.h>

#include "analyze/report/html.hpp"
#include "analyze/report/plot.hpp"
#include "analyze/report/sections.hpp"
#include "core/text.hpp"
#include "measure/dispatch/dispatch_table.hpp"

namespace gradex::analyze {

Section dispatch_section(const records::RecordedRun& run) {
  const auto rows = run.timed<records::DispatchResult>();
  if (rows.empty()) return {};
  const records::Kind kind = rows.front().kind;
  std::vector<std::string> parts = measure::wait_causes_of(rows.front());
  std::vector<Bar> bars;
  for (const records::DispatchResult& row : rows) {
    Bar& bar = bars.emplace_back(Bar{row.policy(), {row.graph.work_us}});
    for (std::size_t cause = 0; cause < parts.size(); ++cause)
      bar.parts_us.push_back(row.waiting.shares[cause] * row.time_us.median);
  }
  parts.insert(parts.begin(), "compute");
  const std::string title = fmt::format("Dispatch: {} on {}", rows.front().graph.graph,
                                        counted(rows.front().ranks, "rank"));
  Section section{{measure::dispatch_verdict(rows).front()},
                  html_figure(title, kind, html_table(measure::policy_table(rows), 1),
                              measure::dispatch_verdict(rows).back()) +
                      html_figure("Where a rank's time goes", kind, stacked_bars(bars, parts))};
  if (const TextTable shares = measure::share_table(rows); !shares.empty())
    section.figures +=
        html_figure("Shares of compute, until the first task is done", kind, html_table(shares, 1));
  return section;
}

}  // namespace gradex::analyze
