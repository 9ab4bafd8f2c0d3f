#include "results/io_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"
#include "results/table.hpp"

namespace gradex {
namespace {

/// Past this share of a rank's CPUs, its readers may be waiting for a CPU and not for storage.
constexpr double crowded_cpus = 0.85;
constexpr int fewest_telling_steps = 5;

std::string rate_cell(const Record& row, const char* key) {
  return row.value(key, Record{}).is_null() ? "-"
                                            : format_byte_rate(1e9 * row.at(key).get<double>());
}

std::string whole_cell(const Record& row, const char* key) {
  return with_thousands(std::llround(row.at(key).get<double>()));
}

std::string share_of_step(const Record& row, const char* key) {
  return format_percent(row.at(key).get<double>() / row.at("step_us").get<double>());
}

std::string meaning_of_bound(const Record& row) {
  const std::string bound = row.at("bound");
  if (bound == "compute")
    return "Compute bounds the step, so faster storage or a faster network gains little";
  if (bound == "storage") return "Storage bounds the step, so a faster network gains little";
  if (bound == "memory")
    return "Taking samples from memory bounds the step, so a faster network gains little";
  const double floor_us =
      std::max(row.at("work_us").get<double>(), row.at("storage_step_us").get<double>());
  return "The exchange bounds the step, so a faster network would help" +
         (floor_us > 0 ? ", by up to " + format_ratio(row.at("step_us").get<double>() / floor_us)
                       : "");
}

/// What may lift a step that storage bounds, short of other storage.
std::string advice_for(const Record& row) {
  if (row.at("bound") != "storage") return "";
  if (2 * row.at("storage_step_us").get<double>() < row.at("step_us").get<double>())
    return " Storage had time to spare, so readers lacked a CPU or ran too little ahead; raise "
           "--prefetch.";
  const Record& cap = row.at("bandwidth_cap_gbs");
  const bool at_cap = !cap.is_null() && row.at("read_gbs") > 0.9 * cap.get<double>();
  if (at_cap || row.at("read_cpu_share") > crowded_cpus) return "";
  return fmt::format(" It may give more to more --readers than {}.", row.at("readers").dump());
}

std::string answer_for(const Record& row) {
  std::string text = fmt::format("{} ({}).", meaning_of_bound(row), io_case_text(row));
  if (!row.contains("needed_gbs")) return text + advice_for(row);
  text += fmt::format(" Accelerators are {} busy, which {} MLPerf Storage's {}.",
                      format_percent(row.at("accelerator_utilization")),
                      row.at("passes") == true ? "meets" : "misses",
                      format_percent(row.at("passing_utilization")));
  if (row.at("needed_gbs") > 0)
    text += fmt::format(" For 90% storage must give {}, and alone it gave {}.",
                        rate_cell(row, "needed_gbs"), rate_cell(row, "read_gbs"));
  text += advice_for(row);
  if (9 * row.at("exposed_us").get<double>() <= row.at("work_us").get<double>()) return text;
  return text +
         (row.at("model") == "none"
              ? " No storage reaches 90% in steps so short that starting them takes over a tenth."
              : " No storage reaches 90% while this much of the exchange is exposed.");
}

std::vector<std::string> remarks_on(const Record& row) {
  std::vector<std::string> remarks;
  if (row.at("method") == "compose")
    remarks.emplace_back(
        "composed used the store's compose call: each group of up to 32 samples is composed, read "
        "and removed.");
  if (row.at("method") == "packed") {
    remarks.push_back(
        row.at("packing_bytes") == 0
            ? "The samples are too large to be fetched together, so composed is as single."
            : fmt::format(
                  "The store has no compose call, so composed read packs made ahead of time. "
                  "Packing took {}, {} requests and {} of room, which the rows leave out.",
                  format_microseconds(row.at("packing_us")), whole_cell(row, "packing_requests"),
                  format_size(row.at("packing_bytes"))));
  }
  if (row.at("page_cache") == "in-memory")
    remarks.emplace_back("The folder lies in memory, so these figures are of no disk.");
  if (row.at("page_cache") == "dropped")
    remarks.emplace_back(
        "The file system refuses direct reads, so each file was dropped from the page cache before "
        "it was read. A cache of the file system's own may still have served it.");
  if (row.at("read_cpu_share") > crowded_cpus)
    remarks.emplace_back(
        "Reading alone filled a rank's CPUs, so storage may be faster than shown; give ranks more "
        "with --bind-to none or --cpus-per-task.");
  if (row.at("iterations") < fewest_telling_steps)
    remarks.emplace_back(
        "Too few steps were timed to trust samples/s, since readers start ahead; raise --epochs.");
  if (row.at("retries") > 0) remarks.emplace_back("Some requests failed and were tried again.");
  return remarks;
}

}  // namespace

std::string format_byte_rate(double bytes_per_second) {
  for (const auto& [unit, name] :
       {std::pair{1e12, "TB/s"}, {1e9, "GB/s"}, {1e6, "MB/s"}, {1e3, "kB/s"}}) {
    if (bytes_per_second >= 0.9995 * unit)
      return fmt::format("{:.3g} {}", bytes_per_second / unit, name);
  }
  return fmt::format("{:.3g} B/s", bytes_per_second);
}

CsvLayout io_columns(const std::string& type) {
  const std::map<std::string, std::string> own{
      {"io",
       "method workload samples sample_bytes cache cached_share bandwidth_cap_gbs batch readers "
       "samples_per_s "
       "accelerator_utilization bound step_us work_us input_wait_us exposed_us storage_step_us "
       "read_samples_per_s "
       "read_gbs "
       "needed_gbs page_cache packing_us"},
      {"listing", "mode workers keys pages time_us keys_per_s speedup"},
      {"checkpoint", "mode bytes bandwidth_cap_gbs time_us bandwidth_gbs generation page_cache"}};
  return {type,
          split(fmt::format("kind strategy backend ranks status first_byte_us {} verified reason",
                            own.at(type)),
                ' ')};
}

std::vector<std::string> io_heading(const std::string& type) {
  if (type == "listing")
    return {"listing", "workers", "keys", "pages", "time", "keys/s", "speedup"};
  if (type == "checkpoint") return {"checkpoint", "cap", "size", "time", "bandwidth"};
  return {"strategy", "cache",   "cap",   "batch",     "samples/s", "busy",
          "input",    "exposed", "alone", "90% needs", "bound"};
}

std::vector<std::string> io_cells(const Record& row) {
  if (row.at("record") == "io") {
    return {row.at("strategy"),
            row.at("cache"),
            rate_cell(row, "bandwidth_cap_gbs"),
            row.at("batch").dump(),
            format_figure(row.at("samples_per_s")),
            format_percent(row.at("accelerator_utilization")),
            share_of_step(row, "input_wait_us"),
            share_of_step(row, "exposed_us"),
            rate_cell(row, "read_gbs"),
            rate_cell(row, "needed_gbs"),
            row.at("bound")};
  }
  const std::string time = format_microseconds(row.at("time_us"));
  if (row.at("record") == "checkpoint")
    return {row.at("mode"), rate_cell(row, "bandwidth_cap_gbs"), format_size(row.at("bytes")), time,
            rate_cell(row, "bandwidth_gbs")};
  return {row.at("mode"),
          row.at("workers").dump(),
          whole_cell(row, "keys"),
          whole_cell(row, "pages"),
          time,
          whole_cell(row, "keys_per_s"),
          format_ratio(row.at("speedup"))};
}

std::string io_case_text(const Record& row) {
  std::string text = row.at("strategy");
  if (row.contains("mode")) text += " " + row.at("mode").get<std::string>();
  if (row.contains("cache")) text += ", cache " + row.at("cache").get<std::string>();
  if (rate_cell(row, "bandwidth_cap_gbs") != "-")
    text += ", capped at " + rate_cell(row, "bandwidth_cap_gbs");
  if (row.contains("batch")) text += ", batch " + row.at("batch").dump();
  return text;
}

std::vector<std::string> io_verdict(std::span<const Record> rows) {
  std::map<std::string, const Record*> best_strategy;
  std::vector<std::string> remarks;
  for (const Record& row : rows) {
    if (row.at("record") != "io" || row.at("status") != "ok") continue;
    const Record*& best =
        best_strategy[Record{row.at("cache"), row.at("bandwidth_cap_gbs"), row.at("batch")}.dump()];
    if (!best || row.at("samples_per_s") > best->at("samples_per_s")) best = &row;
    for (std::string& remark : remarks_on(row)) {
      if (std::find(remarks.begin(), remarks.end(), remark) == remarks.end())
        remarks.push_back(std::move(remark));
    }
  }
  // The slowest case of each kind speaks for it.
  std::map<std::string, const Record*, std::greater<>> slowest;
  for (const auto& [setting, row] : best_strategy) {
    const Record*& known = slowest[row->at("bound")];
    if (!known || row->at("samples_per_s") < known->at("samples_per_s")) known = row;
  }
  std::vector<std::string> paragraphs;
  paragraphs.reserve(slowest.size() + remarks.size());
  for (const auto& [bound, row] : slowest) paragraphs.push_back(answer_for(*row));
  paragraphs.insert(paragraphs.end(), remarks.begin(), remarks.end());
  return paragraphs;
}

std::string IoTable::rows(std::span<const Record> rows) {
  const auto line = [](const std::string& type, const std::vector<std::string>& cells) {
    constexpr std::array<int, 11> of_steps{8, 7, 10, 6, 10, 5, 6, 8, 10, 10, 9};
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const int width = type == "io" ? of_steps.at(i) : 11;
      text +=
          i == 0 ? fmt::format("{:<{}}", cells[i], width) : fmt::format(" {:>{}}", cells[i], width);
    }
    return text + "\n";
  };
  std::string text;
  for (const Record& row : rows) {
    const std::string type = row.at("record");
    if (row.at("status") != "ok") {
      text += "\n" + wrap_text(fmt::format("{} is skipped: {}.", io_case_text(row),
                                           row.value("reason", "")),
                               page_width);
      continue;
    }
    if (headed_.insert(type).second) text += "\n" + line(type, io_heading(type));
    text += line(type, io_cells(row));
  }
  return text;
}

}  // namespace gradex
