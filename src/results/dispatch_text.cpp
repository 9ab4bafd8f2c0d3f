#include "results/dispatch_text.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"

namespace gradex {
namespace {

std::string tenths_of_percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string hiding_cell(const Record& row) {
  if (!row.contains("hidden_from_us")) return "-";
  return row.at("hidden_from_us").is_null() ? "never"
                                            : format_microseconds(row.at("hidden_from_us"));
}

std::string assignment_text(const Record& row) {
  std::vector<std::string> places;
  for (const Record& each : row.at("assignment")) {
    const int first = each.at("first_rank");
    const int last = first + each.at("ranks").get<int>() - 1;
    places.push_back(fmt::format("{} on {}{}", each.at("component").get<std::string>(), first,
                                 last > first ? fmt::format("-{}", last) : ""));
  }
  constexpr std::size_t most_named = 8;
  if (places.size() > most_named) {
    places.resize(most_named);
    places.emplace_back("more");
  }
  return fmt::format("static has {}: {}. Its plan is {} busy.",
                     row.at("assignment_is_best") == true
                         ? "the best fixed assignment"
                         : "the best fixed assignment that a bounded search found",
                     list_of(places, "and"), format_percent(row.at("planned_utilization")));
}

}  // namespace

CsvLayout dispatch_columns() {
  return {"dispatch", split("kind graph policy ranks status utilization runs_per_s time_us "
                            "ci_low_us ci_high_us iterations "
                            "speedup standing hidden_from_us waiting tasks verified digest fabric "
                            "oversubscribed reason",
                            ' ')};
}

TextTable policy_table(std::span<const Record> rows) {
  TextTable table{{"policy", "pass", "+-", "runs/s", "busy"}};
  for (const std::string_view cause : wait_cause_names.names) table[0].emplace_back(cause);
  table[0].emplace_back("hidden from");
  for (const Record& row : rows) {
    table.push_back({row.at("policy"), format_microseconds(row.at("time_us")),
                     format_margin(summary_from(row)), format_figure(row.at("runs_per_s")),
                     tenths_of_percent(row.at("utilization"))});
    for (const std::string& cause : wait_cause_names.list())
      table.back().push_back(tenths_of_percent(row.at("waiting").at(cause)));
    table.back().push_back(hiding_cell(row));
  }
  return table;
}

TextTable share_table(std::span<const Record> rows) {
  const Record& tasks = rows.front().at("tasks");
  if (tasks.size() < 2) return {};
  TextTable table{{"share of", "wanted"}};
  for (const Record& task : tasks)
    table.push_back({task.at("name"), tenths_of_percent(task.at("wanted_share"))});
  for (const Record& row : rows) {
    table[0].push_back(row.at("policy"));
    for (std::size_t i = 0; i < tasks.size(); ++i)
      table[i + 1].push_back(tenths_of_percent(row.at("tasks").at(i).at("achieved_share")));
  }
  return table;
}

std::vector<std::string> dispatch_verdict(std::span<const Record> rows) {
  const Record& best = rows.front();
  std::vector<std::string> tied;
  for (const Record& row : rows) {
    if (row.at("standing") == "tie") tied.push_back(row.at("policy"));
  }
  std::string answer =
      fmt::format("{} keeps accelerators {} busy on {}", best.at("policy").get<std::string>(),
                  format_percent(best.at("utilization")), best.at("graph").get<std::string>());
  if (best.contains("speedup") && best.at("policy") != "static")
    answer += fmt::format(", at {} the throughput of static", format_ratio(best.at("speedup")));
  if (!tied.empty()) answer += fmt::format("; {} tie", list_of(tied, "and"));
  std::vector<std::string> paragraphs{answer + "."};
  for (const Record& row : rows) {
    if (row.contains("assignment")) paragraphs.push_back(assignment_text(row));
  }
  return paragraphs;
}

std::string dispatch_page(std::span<const Record> rows) {
  if (rows.back().at("status") != "ok") return "";
  std::string text;
  for (const TextTable& table : {policy_table(rows), share_table(rows)}) {
    if (!table.empty())
      text += "\n" + format_table("<" + std::string(table[0].size() - 1, '>'), table);
  }
  text += "\n";
  for (const std::string& paragraph : dispatch_verdict(rows))
    text += wrap_text(paragraph, page_width);
  return text + wrap_text(
                    "Idle time is by cause: no node was handed out yet, an input was missing, a "
                    "collective ran, or the rank had "
                    "finished. From nodes as long as 'hidden from', dispatch costs under 10%.",
                    page_width);
}

}  // namespace gradex
