#include "measure/dispatch/dispatch_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/units.hpp"
#include "records/cells.hpp"

namespace gradex::measure {
namespace {

std::string tenths_of_percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string hiding_cell(const records::DispatchResult& row) {
  if (!row.hidden_from_us) return row.hiding_searched ? "never" : "-";
  return (row.hidden_from_us <= 1 ? "<=" : "") + format_microseconds(*row.hidden_from_us);
}

/// Separates the gain of enqueuing ahead from that of free placement, which both controllers have.
std::string gain_text(std::span<const records::DispatchResult> rows) {
  const auto speed_of = [&](std::string_view policy) {
    const auto row =
        std::find_if(rows.begin(), rows.end(),
                     [&](const records::DispatchResult& each) { return each.policy() == policy; });
    return row == rows.end() ? 0 : row->runs_per_s();
  };
  std::string text =
      "A controller may run a component on any slice, as if its weights were on all.";
  if (speed_of("pathways") > 0 && speed_of("sequential") > 0)
    text += fmt::format(" Enqueuing ahead alone gives {} the throughput of sequential.",
                        format_ratio(speed_of("pathways") / speed_of("sequential")));
  return text;
}

std::string assignment_text(const records::StaticPlan& row) {
  std::vector<std::string> places;
  for (const records::ComponentRanks& each : row.assignment) {
    const int first = each.first_rank;
    const int last = first + each.ranks - 1;
    places.push_back(fmt::format("{} on {}{}", each.component, first,
                                 last > first ? fmt::format("-{}", last) : ""));
  }
  constexpr std::size_t max_named = 8;
  if (places.size() > max_named) {
    places.resize(max_named);
    places.emplace_back("more");
  }
  return fmt::format("static has {}: {}. Its planned utilization is {}.",
                     row.assignment_is_best
                         ? "the best fixed assignment"
                         : "the best fixed assignment that a bounded search found",
                     list_of(places, "and"), format_percent(row.planned_utilization));
}

}  // namespace

std::vector<std::string> wait_causes_of(const records::DispatchResult& row) {
  std::vector<std::string> causes = records::wait_cause_names.list();
  if (row.graph.compute_kind != "cpu") causes.pop_back();
  return causes;
}

TextTable policy_table(std::span<const records::DispatchResult> rows) {
  TextTable table{{"policy", "pass", "+-", "runs/s", "busy"}};
  const std::vector<std::string> causes = wait_causes_of(rows.front());
  table[0].insert(table[0].end(), causes.begin(), causes.end());
  table[0].emplace_back("hidden from");
  for (const records::DispatchResult& row : rows) {
    table.push_back({row.policy(), format_microseconds(row.time_us.median),
                     records::format_margin(row.time_us), format_figure(row.runs_per_s()),
                     tenths_of_percent(row.utilization())});
    for (std::size_t cause = 0; cause < causes.size(); ++cause)
      table.back().push_back(tenths_of_percent(row.waiting.shares[cause]));
    table.back().push_back(hiding_cell(row));
  }
  return table;
}

TextTable share_table(std::span<const records::DispatchResult> rows) {
  const std::vector<records::TaskShare>& tasks = rows.front().tasks;
  if (tasks.size() < 2) return {};
  TextTable table{{"share of", "wanted"}};
  for (const records::TaskShare& task : tasks)
    table.push_back({task.name, tenths_of_percent(task.wanted_share)});
  for (const records::DispatchResult& row : rows) {
    table[0].push_back(row.policy());
    for (std::size_t i = 0; i < std::min(tasks.size(), row.tasks.size()); ++i)
      table[i + 1].push_back(tenths_of_percent(row.tasks.at(i).achieved_share));
  }
  return table;
}

std::vector<std::string> dispatch_verdict(std::span<const records::DispatchResult> rows) {
  const records::DispatchResult& best = rows.front();
  std::vector<std::string> tied;
  for (const records::DispatchResult& row : rows) {
    if (row.standing == records::Standing::tie) tied.push_back(row.policy());
  }
  std::string answer =
      fmt::format("{} keeps {} {} busy on {}", best.policy(), counted(best.ranks, "accelerator"),
                  format_percent(best.utilization()), best.graph.graph);
  const bool gains = best.speedup && best.policy() != "static" &&
                     std::find(tied.begin(), tied.end(), "static") == tied.end();
  if (gains) answer += fmt::format(", at {} the throughput of static", format_ratio(*best.speedup));
  if (!tied.empty()) answer += fmt::format("; {} tie", list_of(tied, "and"));
  std::vector<std::string> paragraphs{answer + (gains ? ". " + gain_text(rows) : ".")};
  for (const records::DispatchResult& row : rows) {
    if (row.plan) paragraphs.push_back(assignment_text(*row.plan));
  }
  return paragraphs;
}

std::string dispatch_page(std::span<const records::DispatchResult> rows) {
  if (!rows.back().ok()) return "";
  std::string text;
  for (const TextTable& table : {policy_table(rows), share_table(rows)}) {
    if (!table.empty())
      text += "\n" + format_table("<" + std::string(table[0].size() - 1, '>'), table);
  }
  text += "\n";
  for (const std::string& paragraph : dispatch_verdict(rows))
    text += wrap_text(paragraph, page_width);
  return text + wrap_text(
                    "Idle time is split by cause: the rank had no invocation yet (dispatch), "
                    "waited for an input, ran a collective, or had finished. For invocations at "
                    "least as long as 'hidden from', dispatch costs under 10% of the throughput.",
                    page_width);
}

}  // namespace gradex::measure
