#include "results/decision_text.hpp"

#include <fmt/format.h>
#include <cmath>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"

namespace gradex {
namespace {

std::string names_in(const Record& names) {
  return list_of(names.get<std::vector<std::string>>(), "and");
}
std::string time_in(const Record& record, const char* key) {
  return record.contains(key) ? format_microseconds(record.at(key)) : "-";
}
std::string money_in(const Record& record, const char* key) {
  return record.value(key, Record{}).is_null() ? "-" : format_money(record.at(key));
}

std::string answer_of(const Decision& decision) {
  const Record& verdict = decision.verdict;
  const Record& best = decision.candidates.front();
  const bool priced = verdict.contains("accelerator_price");
  const std::string merit = priced ? "the most throughput for the money" : "the shortest step";
  if (verdict.at("winners").size() > 1)
    return fmt::format("{} tie for {}.", names_in(verdict.at("winners")), merit);
  std::string text =
      fmt::format("{} gives {}: {} with {}, of which {} is exposed communication.",
                  best.at("name").get<std::string>(), merit, time_in(best, "step_us"),
                  best.at("algorithm").get<std::string>(), time_in(best, "exposed_us"));
  if (!priced) return text;
  const Record& next = decision.candidates[1];
  text += fmt::format(" It is {:.1f}% ahead of {}, and stays ahead up to a network price of {}.",
                      100 / next.at("relative_value").get<double>() - 100,
                      next.at("name").get<std::string>(), money_in(best, "break_even_price"));
  if (verdict.at("fastest").front() != best.at("name"))
    text += fmt::format(" The shortest step is on {}.", names_in(verdict.at("fastest")));
  return text;
}

std::string equality_of(const Record& verdict) {
  const bool bandwidth = verdict.at("bandwidth_equal") == true;
  const bool cost = verdict.at("cost_equal") == true;
  if (bandwidth)
    return cost ? "Both bandwidth into an endpoint and cost are held equal."
                : "Bandwidth into an endpoint is held equal, and cost is not.";
  if (cost) return "Cost is held equal, and bandwidth is not.";
  if (verdict.at("bandwidth_equal").is_null())
    return "Neither bandwidth nor cost is known to be equal.";
  return "Neither bandwidth into an endpoint nor cost is held equal; bw= and planes= set the "
         "first.";
}

std::string robustness_of(const Decision& decision) {
  const Record& best = decision.candidates.front();
  std::string text;
  for (const auto& [key, change] :
       {std::pair<const char*, std::string>{"survives_routing", "the other routing"},
        {"survives_error",
         fmt::format("the {} error of {:.0f}% in message times", best.value("error_basis", ""),
                     100 * best.value("error", 0.0))},
        {"survives_failures",
         fmt::format("{} failed at random",
                     counted(decision.verdict.value("failed_links", 0), "link"))}}) {
    const Record& outcome = decision.verdict.at(key);
    if (outcome == "ranking") text += fmt::format(" The ranking survives {}.", change);
    if (outcome == "winner")
      text += fmt::format(" The winner survives {}, and the rest of the ranking does not.", change);
    if (outcome == "neither") text += fmt::format(" The winner does NOT survive {}.", change);
  }
  if (decision.verdict.value("storage_keeps_up", false))
    text += fmt::format(" Storage ({}) keeps up with every candidate.",
                        decision.verdict.at("storage").get<std::string>());
  return text;
}

std::string basis_of(const Decision& decision) {
  const Record& verdict = decision.verdict;
  std::string text =
      fmt::format("Times are {} for {} on {} ({}, {}), with {} of compute{}.",
                  verdict.at("kind").get<std::string>(), verdict.at("model").get<std::string>(),
                  counted(verdict.at("ranks"), "rank"), verdict.at("layout").get<std::string>(),
                  verdict.at("dtype").get<std::string>(), time_in(verdict, "work_us"),
                  verdict.contains("compute_basis")
                      ? " (" + verdict.at("compute_basis").get<std::string>() + ")"
                      : "");
  const bool emulated = verdict.at("kind") == "emulated" || verdict.value("emulated", false);
  if (verdict.value("oversubscribed", false) && !emulated)
    text += " Ranks took turns on CPUs, so the times say little about a network.";
  if (!verdict.contains("accelerator_price"))
    return text + " Without a price for each candidate, cost is left out.";
  text += fmt::format(" Throughput per cost counts each accelerator at {}{}{}.",
                      trim(money_in(verdict, "accelerator_price") + " " +
                           verdict.at("currency").get<std::string>()),
                      verdict.value("example_accelerator_price", false) ? ", an example price" : "",
                      verdict.at("years") > 0 ? fmt::format(", and {:g} years of energy",
                                                            verdict.at("years").get<double>())
                                              : "");
  if (verdict.value("example_prices", false))
    text += " Networks are at example prices, which were not checked against any source.";
  return text +
         " Break-even is the network price at which a candidate matches the best of the others.";
}

}  // namespace

std::string format_money(double amount) {
  for (const auto& [unit, letter] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    if (std::abs(amount) >= unit) return fmt::format("{:.4g}{}", amount / unit, letter);
  }
  return fmt::format("{:.4g}", amount);
}

std::vector<std::string> Decision::paragraphs() const {
  std::vector<std::string> text{answer_of(*this), equality_of(verdict) + robustness_of(*this),
                                basis_of(*this)};
  for (const Record& caution : verdict.value("cautions", Record::array())) text.push_back(caution);
  return text;
}

TextTable Decision::table() const {
  TextTable rows{
      {"candidate", "algorithm", "step", "exposed", "network", "per cost", "break-even", ""}};
  for (const Record& each : candidates) {
    const std::string mapping = each.value("mapping", "aware");
    rows.push_back(
        {each.at("name"),
         each.at("algorithm").get<std::string>() + (mapping == "aware" ? "" : ", " + mapping),
         time_in(each, "step_us"), time_in(each, "exposed_us"), money_in(each, "cost"),
         each.contains("relative_value")
             ? fmt::format("{:.1f}%", 100 * each.at("relative_value").get<double>())
             : "-",
         each.value("break_even_price", 0.0) < 0 ? "never" : money_in(each, "break_even_price"),
         each.at("standing") == "behind" ? "" : each.at("standing")});
  }
  return rows;
}

TextTable Decision::what_if_table() const {
  if (verdict.at("survives_error").is_null()) return {};
  TextTable rows{
      {"step under", "method", "injection", "-error", "+error", "other routing", "failures"}};
  for (const Record& each : candidates) {
    rows.push_back(
        {each.at("name"), each.value("method", ""),
         each.contains("injection_gbs") ? format_rate(1e9 * each.at("injection_gbs").get<double>())
                                        : "-",
         time_in(each, "error_low_us"), time_in(each, "error_high_us"),
         time_in(each, "other_routing_us"),
         each.contains("cut_by_failures") ? "cut apart" : time_in(each, "with_failures_us")});
  }
  return rows;
}

std::string Decision::page() const {
  constexpr std::size_t longest_name = 24;
  std::string text;
  for (const std::string& paragraph : paragraphs()) text += wrap_text(paragraph, page_width) + "\n";
  std::string key;
  for (TextTable rows : {table(), what_if_table()}) {
    key = rows.empty() ? key : "";
    for (std::size_t i = 1; i < rows.size(); ++i) {
      if (rows[i][0].size() > longest_name)
        key += fmt::format(
            "[{}] {}\n", i,
            std::exchange(rows[i][0],
                          fmt::format("[{}] {}", i, excerpt(rows[i][0], longest_name - 7))));
    }
    if (!rows.empty())
      text += format_table("<<" + std::string(rows[0].size() - 2, '>'), rows) + "\n";
  }
  return text + key;
}

}  // namespace gradex
