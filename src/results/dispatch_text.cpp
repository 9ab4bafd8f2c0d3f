#include "results/dispatch_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"

namespace gradex {
namespace {

std::string tenths_of_percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string hiding_cell(const Record& row) {
  if (!row.contains("hidden_from_us")) return "-";
  const Record& shortest = row.at("hidden_from_us");
  if (shortest.is_null()) return "never";
  return (shortest <= 1 ? "<=" : "") + format_microseconds(shortest);
}

/// How much of the gain is not from free placement, which both controllers have.
std::string gain_text(std::span<const Record> rows) {
  const auto speed_of = [&](std::string_view policy) {
    const auto row = std::find_if(rows.begin(), rows.end(),
                                  [&](const Record& each) { return each.at("policy") == policy; });
    return row == rows.end() ? 0 : row->at("runs_per_s").get<double>();
  };
  std::string text =
      "A controller may run a component on any slice, as if its weights were on all.";
  if (speed_of("pathways") > 0 && speed_of("sequential") > 0)
    text += fmt::format(" Enqueuing ahead alone gives {} the throughput of sequential.",
                        format_ratio(speed_of("pathways") / speed_of("sequential")));
  return text;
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
  return {"dispatch",
          split("kind graph policy ranks status utilization runs_per_s time_us "
                "ci_low_us ci_high_us iterations "
                "speedup standing hidden_from_us waiting.dispatch waiting.input waiting.collective "
                "waiting.finished waiting.cpu tasks verified digest fabric "
                "oversubscribed reason",
                ' ')};
}

std::vector<std::string> wait_causes_of(const Record& row) {
  std::vector<std::string> causes = wait_cause_names.list();
  if (row.at("compute_kind") != "cpu") causes.pop_back();
  return causes;
}

TextTable policy_table(std::span<const Record> rows) {
  TextTable table{{"policy", "pass", "+-", "runs/s", "busy"}};
  const std::vector<std::string> causes = wait_causes_of(rows.front());
  table[0].insert(table[0].end(), causes.begin(), causes.end());
  table[0].emplace_back("hidden from");
  for (const Record& row : rows) {
    table.push_back({row.at("policy"), format_microseconds(row.at("time_us")),
                     format_margin(summary_from(row)), format_figure(row.at("runs_per_s")),
                     tenths_of_percent(row.at("utilization"))});
    for (const std::string& cause : causes)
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
      fmt::format("{} keeps {} {} busy on {}", best.at("policy").get<std::string>(),
                  counted(best.at("ranks"), "accelerator"), format_percent(best.at("utilization")),
                  best.at("graph").get<std::string>());
  const bool gains = best.contains("speedup") && best.at("policy") != "static" &&
                     std::find(tied.begin(), tied.end(), "static") == tied.end();
  if (gains)
    answer += fmt::format(", at {} the throughput of static", format_ratio(best.at("speedup")));
  if (!tied.empty()) answer += fmt::format("; {} tie", list_of(tied, "and"));
  std::vector<std::string> paragraphs{answer + (gains ? ". " + gain_text(rows) : ".")};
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
