#include "acceptance/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "collectives/catalogue.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "results/io_text.hpp"
#include "results/step_table.hpp"

namespace gradex {
namespace {

/// The interval of the library's time in the same comparison, as shares of its median.
Figure library_noise(const JudgedRow& row) {
  Record wanted = identity_of(row.record);
  const std::string baseline{baseline_algorithm().name};
  wanted["algorithm"] = baseline;
  for (const Record& other : row.run) {
    if (other.value("algorithm", "") != baseline || identity_of(other) != wanted) continue;
    const Summary time = summary_from(other);
    return {1, time.ci_low / time.median, time.ci_high / time.median};
  }
  return {1, 1, 1};
}

}  // namespace

std::string command_of(const Record& record) {
  static const std::map<std::string, std::string> commands{
      {"result", "run"},  {"step", "step"},       {"training", "train"},
      {"probe", "probe"}, {"diagnosis", "probe"}, {"io", "io"},
      {"listing", "io"},  {"checkpoint", "io"},   {"dispatch", "dispatch"}};
  const auto found = commands.find(record.at("record"));
  return found == commands.end() ? "" : found->second;
}

std::vector<std::string> figure_keys(std::string_view command) {
  if (command == "run") return {"time_us", "p99_us", "algbw_gbs", "busbw_gbs", "speedup"};
  if (command == "step")
    return {"step_us", "p99_us", "exposed_us", "scaling_efficiency", "samples_per_s", "speedup"};
  if (command == "train") return {"updates_per_s", "loss"};
  if (command == "io")
    return {"step_us",  "samples_per_s", "accelerator_utilization",
            "read_gbs", "keys_per_s",    "bandwidth_gbs"};
  if (command == "dispatch") return {"time_us", "utilization", "runs_per_s"};
  return {"time_us", "p99_us", "bandwidth_gbs", "findings"};
}

std::optional<Figure> figure_of(const JudgedRow& row, const std::string& key) {
  const auto value = number_in(row.record, key.c_str());
  if (!value) return std::nullopt;
  if (!row.record.contains("ci_low_us")) return Figure{*value, *value, *value};
  const Summary time = summary_from(row.record);
  if (key == "p99_us") return Figure{*value, time.p99_low, *value};
  if (key.ends_with("_us")) {
    return Figure{*value, *value + time.ci_low - time.median, *value + time.ci_high - time.median};
  }
  if (key == "samples_per_s" || key == "scaling_efficiency") {
    return Figure{*value, *value * time.mean / (time.mean + time.mean_margin),
                  *value * time.mean / std::max(time.mean - time.mean_margin, time.min)};
  }
  // The rest are inverse to the time.
  const Figure other = key == "speedup" ? library_noise(row) : Figure{1, 1, 1};
  return Figure{*value, *value * other.low * time.median / time.ci_high,
                *value * other.high * time.median / time.ci_low};
}

Record identity_of(const Record& record) {
  static const std::vector<std::string> keys = split(
      "record kind test collective algorithm mode ranks nodes bytes dtype buffers model layout "
      "bucket_cap_bytes scale work_us compute_kind stragglers batch microbatches steps parameters "
      "path background strategy backend workload samples sample_bytes cache bandwidth_cap_gbs "
      "first_byte_us readers policy graph runs concurrent_groups",
      ' ');
  Record identity = Record::object();
  for (const std::string& key : keys) {
    if (record.contains(key)) identity[key] = record.at(key);
  }
  // Rows without these keys are sums in host memory.
  if (record.value("operation", "sum") != "sum") identity["operation"] = record.at("operation");
  if (record.value("buffer_location", "host") != "host" &&
      !record.value("algorithm", "").ends_with("ccl"))
    identity["buffer_location"] = record.at("buffer_location");
  if (record.value("dedicated_servers", 0) > 0) identity["workers"] = record.at("workers");
  if (record.value("test", "") == "pair") identity["ends"] = record.value("ends", Record{});
  return identity;
}

std::string row_text(const Record& record) {
  if (record.at("record") == "diagnosis") return "the search for slow parts";
  if (record.contains("strategy")) return io_case_text(record);
  if (record.contains("policy"))
    return fmt::format("the {} policy", record.at("policy").get<std::string>());
  std::string text = record.value("test", record.value("model", record.value("collective", "")));
  const auto add = [&](const char* key, std::string_view before) {
    if (record.contains(key))
      text += fmt::format("{}{}", before, record.at(key).get<std::string>());
  };
  if (record.value("operation", "sum") != "sum") add("operation", " with ");
  add("path", ", path ");
  add("algorithm", " by ");
  add("mode", ", ");
  add("background", ", background ");
  if (record.value("test", "") == "pair")
    text += " " + list_of(record.at("ends").get<std::vector<std::string>>(), "to");
  if (record.contains("bytes")) text += " at " + format_exact_size(record.at("bytes"));
  if (record.contains("bucket_cap_bytes"))
    text += " in buckets of " + bucket_text(record.at("bucket_cap_bytes"));
  if (!record.contains("test")) text += " on " + counted(record.value("ranks", 0), "rank");
  return text;
}

std::string figure_text(const std::string& key, double value) {
  if (key.ends_with("_us")) return format_microseconds(value);
  return fmt::format("{:.4g}{}", value, key.ends_with("_gbs") ? " GB/s" : "");
}

void Judgement::miss(const std::string& source, const std::string& reason, const Record& facts) {
  misses.push_back({{"record", "miss"}, {"source", source}, {"reason", reason}});
  misses.back().update(facts);
}

}  // namespace gradex
