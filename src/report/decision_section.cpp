#include <fmt/format.h>

#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"
#include "results/decision_text.hpp"

namespace gradex {

Section decision_section(const RunRecords& run) {
  Section section;
  for (const Record& judged : run.of("acceptance")) {
    section.verdicts.push_back(
        fmt::format("{} is {}: {} of {} checks missed.", run.file,
                    judged.at("accepted") == true ? "accepted" : "NOT accepted",
                    judged.at("misses").dump(), judged.at("checks").dump()));
  }
  for (const Record& miss : run.of("miss"))
    section.verdicts.push_back(fmt::format("Missed: {}.", miss.at("reason").get<std::string>()));
  const std::vector<Record> candidates = run.of("candidate");
  const std::vector<Record> verdicts = run.of("verdict");
  if (candidates.size() < 2 || verdicts.empty()) return section;

  const Decision decision{candidates, verdicts.front()};
  const std::string kind = decision.verdict.at("kind");
  section.verdicts = decision.paragraphs();
  std::vector<Bar> bars;
  std::vector<PlotSeries> priced;
  for (const Record& each : candidates) {
    bars.push_back({each.at("name"), {each.at("compute_us"), each.at("exposed_us")}});
    if (each.at("cost").is_null()) continue;
    priced.push_back({each.at("name"),
                      {{each.at("cost"), each.at("step_us"),
                        each.value("error_low_us", each.at("step_low_us").get<double>()),
                        each.value("error_high_us", each.at("step_high_us").get<double>())}}});
  }
  section.figures = html_figure("Candidates, best first", kind, html_table(decision.table(), 2)) +
                    html_figure("Where a step's time goes", kind, step_bars(bars));
  if (!priced.empty()) {
    section.figures += html_figure(
        "Cost against step time", kind,
        line_plot(priced, {"price of the network", false, format_money},
                  {"step", true, format_microseconds}),
        "Lower left is better. Bars show a prediction's error, or a measurement's 95% interval.");
  }
  if (const TextTable what_if = decision.what_if_table(); !what_if.empty())
    section.figures += html_figure("If something is otherwise", kind, html_table(what_if, 2));
  return section;
}

}  // namespace gradex
