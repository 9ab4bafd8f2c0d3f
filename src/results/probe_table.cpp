#include "results/probe_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

constexpr std::size_t widest_matrix = 10;
constexpr std::size_t slowest_shown = 5;
constexpr int findings_shown = 20;

std::vector<std::string> ends_of(const Record& record) { return record.at("ends"); }
std::string paragraph(const std::string& text) { return "\n" + wrap_text(text, page_width); }

class ProbePage {
 public:
  ProbePage(std::span<const Record> records, bool slow_links)
      : records_{records}, unit_{slow_links ? "MB/s" : "GB/s"}, scale_{slow_links ? 1e3 : 1} {}

  std::string curves() const {
    TextTable rows{{"size"}, {""}};
    std::map<std::size_t, std::size_t> row_of_size;
    std::vector<std::string> paths;
    for (const Record& record : records_) {
      const std::size_t bytes = record.at("bytes");
      if (row_of_size.try_emplace(bytes, rows.size()).second)
        rows.push_back({format_exact_size(bytes)});
      const bool latency = record.at("test") == "latency";
      const std::string path = record.at("path");
      if (bytes == records_.front().at("bytes")) {
        rows[0].insert(rows[0].end(), {latency ? path : "", ""});
        rows[1].insert(rows[1].end(), {latency ? "us" : unit_, "+-"});
        if (latency) paths.push_back(fmt::format("{} is {}", path, list_of(ends_of(record), "to")));
      }
      auto& row = rows[row_of_size[bytes]];
      row.push_back(latency ? format_figure(record.at("time_us")) : rate(record));
      row.push_back(format_margin(summary_from(record)));
    }
    return paragraph(fmt::format("Latency (half a round trip) and streaming bandwidth; {}:",
                                 list_of(paths, "and"))) +
           format_table(std::string(rows[0].size(), '>'), rows);
  }

  std::string pairs() const {
    std::vector<const Record*> flows;
    std::string findings;
    int found = 0;
    for (const Record& record : records_) {
      if (record.at("record") == "probe") flows.push_back(&record);
      if (record.at("record") == "finding" && ++found <= findings_shown)
        findings += finding_line(record);
    }
    if (found > findings_shown)
      findings += fmt::format("The records have {} more.\n", found - findings_shown);
    const Record& search = records_.back();
    if (search.at("status") != "ok") {
      findings = wrap_text(
          "Slow parts were not looked for: " + search.at("reason").get<std::string>() + ".",
          page_width);
    } else if (found == 0) {
      findings = fmt::format("No part is {:g} times slower than the fastest tenth of the flows.\n",
                             search.at("least_slowdown").get<double>());
    }
    std::stable_sort(flows.begin(), flows.end(), [](const Record* a, const Record* b) {
      return a->at("time_us") > b->at("time_us");
    });
    return paragraph(fmt::format(
               "{}{} in {}, each way in turn with {}: from {} to {} {}, median {}.",
               search.at("sampled") == true ? "A sample of " : "",
               counted(std::ssize(flows) / 2, "pair"), counted(search.at("rounds"), "round"),
               format_size(flows.front()->at("bytes")), rate(*flows.front()), rate(*flows.back()),
               unit_, rate(*flows[flows.size() / 2]))) +
           pair_table(flows) + "\n" + findings;
  }

  std::string bisection() const {
    const Record& record = records_.front();
    return paragraph(fmt::format(
        "Bisection, with all exchanging {} at once in {}: each sends {} {} +- {} on average, which "
        "makes {} {} each way "
        "across the cut. The slowest flow had {}.",
        format_size(record.at("bytes")), counted(record.at("iterations"), "random pairing"),
        rate(record), unit_, format_margin(summary_from(record)), rate(record, "bisection_gbs"),
        unit_, rate(record, "slowest_gbs")));
  }

  std::string interference() const {
    TextTable rows{{"background", "its " + unit_, "median us", "+-", "p99 us", "median over idle",
                    "p99 over idle"}};
    const Record& idle = records_.front();
    for (const Record& record : records_) {
      const Summary time = summary_from(record);
      rows.push_back(
          {record.at("background"), &record == &idle ? "-" : rate(record, "background_gbs"),
           format_figure(time.median), format_margin(time), format_figure(time.p99),
           format_ratio(record.at("slowdown")), format_ratio(record.at("p99_slowdown"))});
    }
    return paragraph(fmt::format("An allreduce of {} by {} on {}, while the rest make traffic:",
                                 format_size(idle.at("bytes")),
                                 idle.at("algorithm").get<std::string>(),
                                 counted(idle.at("workers"), "rank"))) +
           format_table("<>>>>>>", rows);
  }

 private:
  std::string rate(const Record& record, const char* key = "bandwidth_gbs") const {
    return format_figure(scale_ * record.at(key).get<double>());
  }

  static std::string finding_line(const Record& finding) {
    std::vector<std::string> parts = finding.at("alternatives");
    parts.insert(parts.begin(), finding.at("part"));
    const std::string direction = finding.at("direction");
    const std::string subject = finding.at("subject");
    return wrap_text(
        fmt::format("SLOW {}: {}{}, {} on {}. {}", subject, list_of(parts, "or"),
                    direction == "both" ? "" : " (" + direction + ")",
                    format_ratio(finding.at("slowdown")), counted(finding.at("flows"), "flow"),
                    finding.at("advice").get<std::string>()),
        page_width, 2);
  }

  /// `flows` start with the slowest.
  std::string pair_table(std::span<const Record* const> flows) const {
    const auto shorter_first = [](const std::string& a, const std::string& b) {
      return std::pair{a.size(), a} < std::pair{b.size(), b};
    };
    std::map<std::string, std::size_t, decltype(shorter_first)> places;
    for (const Record* flow : flows) places[ends_of(*flow).front()];
    std::size_t width = 10;
    for (const auto& entry : places) width += std::max<std::size_t>(entry.first.size(), 5) + 2;
    if (places.size() > widest_matrix || width + places.rbegin()->first.size() > page_width) {
      TextTable rows{{"slowest flows", unit_, "+-"}};
      for (const Record* flow : flows.first(std::min(slowest_shown, flows.size())))
        rows.push_back(
            {list_of(ends_of(*flow), "to"), rate(*flow), format_margin(summary_from(*flow))});
      return format_table("<>>", rows);
    }
    TextTable rows{{"from \\ to"}};
    for (auto& [name, place] : places) {
      place = rows.size();
      rows[0].push_back(name);
      rows.emplace_back(places.size() + 1, "-").front() = name;
    }
    for (const Record* flow : flows)
      rows[places[ends_of(*flow)[0]]][places[ends_of(*flow)[1]]] = rate(*flow);
    return format_table("<" + std::string(places.size(), '>'), rows);
  }

  std::span<const Record> records_;
  std::string unit_;
  double scale_;
};

}  // namespace

std::string probe_text(ProbePart part, std::span<const Record> records, bool slow_links) {
  if (const Record& first = records.front(); first.at("status") != "ok") {
    return paragraph(fmt::format("{} {}: {}.", probe_part_names[part],
                                 first.at("status").get<std::string>(),
                                 first.at("reason").get<std::string>()));
  }
  constexpr std::array writers{&ProbePage::curves, &ProbePage::pairs, &ProbePage::bisection,
                               &ProbePage::interference};
  return (ProbePage{records, slow_links}.*writers[static_cast<std::size_t>(part)])();
}

}  // namespace gradex
