#include <fmt/format.h>

#include "core/text.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"
#include "results/dispatch_text.hpp"

namespace gradex {

Section dispatch_section(const RunRecords& run) {
  const std::vector<Record> rows = run.of("dispatch");
  if (rows.empty()) return {};
  const std::string kind = rows.front().at("kind");
  std::vector<std::string> parts = wait_causes_of(rows.front());
  std::vector<Bar> bars;
  for (const Record& row : rows) {
    Bar& bar = bars.emplace_back(Bar{row.at("policy"), {row.at("work_us").get<double>()}});
    for (const std::string& cause : parts)
      bar.parts_us.push_back(row.at("waiting").at(cause).get<double>() *
                             row.at("time_us").get<double>());
  }
  parts.insert(parts.begin(), "compute");
  const std::string title =
      fmt::format("Dispatch: {} on {}", rows.front().at("graph").get<std::string>(),
                  counted(rows.front().at("ranks"), "rank"));
  Section section{
      {dispatch_verdict(rows).front()},
      html_figure(title, kind, html_table(policy_table(rows), 1), dispatch_verdict(rows).back()) +
          html_figure("Where a rank's time goes", kind, stacked_bars(bars, parts))};
  if (const TextTable shares = share_table(rows); !shares.empty())
    section.figures +=
        html_figure("Shares of compute, until the first task is done", kind, html_table(shares, 1));
  return section;
}

}  // namespace gradex
