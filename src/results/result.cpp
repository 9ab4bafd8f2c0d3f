#include "results/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gradex {
namespace {

void award(const std::vector<Result*>& contenders) {
  const auto has_interval = [](const Result* result) { return result->time_us.is_confident(); };
  if (contenders.size() < 2 || !std::all_of(contenders.begin(), contenders.end(), has_interval))
    return;
  Result& fastest = *contenders.front();
  fastest.standing = Standing::winner;
  for (Result* other : std::span{contenders}.subspan(1)) {
    const bool behind = other->time_us.ci_low > fastest.time_us.ci_high;
    other->standing = behind ? Standing::behind : Standing::tie;
    if (!behind) fastest.standing = Standing::tie;
  }
}

}  // namespace

double Result::algbw_gbs() const {
  return time_us.median > 0 ? static_cast<double>(bytes) / time_us.median / 1e3 : 0;
}

double bus_factor(std::string_view collective, int ranks) {
  const double others = (ranks - 1.0) / ranks;
  if (collective == "allreduce") return 2 * others;
  // These also cover the variants that other tools time, such as allgatherv.
  constexpr std::array blocked{"allgather", "reduce-scatter", "alltoall",
                               "gather",    "scatter",        "hypercube"};
  const auto is_it = [&](std::string_view name) { return collective.starts_with(name); };
  return std::any_of(blocked.begin(), blocked.end(), is_it) ? others : 1;
}

double Result::busbw_gbs() const {
  return algbw_gbs() * bus_factor(collective_names[collective], workers());
}

void rank_results(std::vector<Result>& results, std::string_view baseline) {
  std::stable_sort(results.begin(), results.end(), [](const Result& a, const Result& b) {
    return std::tuple{a.status, a.dedicated_servers, a.time_us.median} <
           std::tuple{b.status, b.dedicated_servers, b.time_us.median};
  });
  const auto is_wrong = [](const Result& result) { return result.status == Status::failed; };
  if (std::any_of(results.begin(), results.end(), is_wrong)) return;

  const auto library = std::find_if(results.begin(), results.end(), [&](const Result& result) {
    return result.algorithm == baseline && result.status == Status::ok;
  });
  std::vector<Result*> contenders;
  for (Result& result : results) {
    if (result.status != Status::ok) continue;
    if (library != results.end() && result.time_us.median > 0) {
      result.speedup = library->time_us.median / result.time_us.median;
    }
    if (result.workers() == results.front().workers()) contenders.push_back(&result);
  }
  award(contenders);
}

Record to_record(const Result& result) {
  Record record{{"record", "result"},
                {"kind", result.kind},
                {"collective", collective_names[result.collective]},
                {"algorithm", result.algorithm},
                {"ranks", result.ranks},
                {"bytes", result.bytes},
                {"dtype", result.dtype},
                {"status", status_names[result.status]}};
  if (result.status != Status::ok) {
    record["reason"] = result.reason;
    record.update(result.details);
    if (result.status == Status::failed) record["verified"] = false;
    return record;
  }
  record.update({{"time_us", rounded(result.time_us.median)},
                 {"algbw_gbs", rounded(result.algbw_gbs())},
                 {"busbw_gbs", rounded(result.busbw_gbs())},
                 {"verified", result.verified}});
  record.update(spread_keys(result.time_us));
  record.update({{"skew_us", rounded(result.skew_us)},
                 {"standing", standing_names[result.standing]},
                 {"workers", result.workers()},
                 {"dedicated_servers", result.dedicated_servers}});
  if (result.speedup) record["speedup"] = rounded(*result.speedup);
  if (!result.chosen.empty()) record["chosen"] = result.chosen;
  if (result.group_bytes) record["group_bytes"] = std::llround(*result.group_bytes);
  if (result.link_bytes) record["max_link_bytes"] = std::llround(*result.link_bytes);
  record.update(result.details);
  if (!result.note.empty()) record["note"] = result.note;
  return record;
}

Result result_from(const Record& record) {
  Result result{.kind = record.at("kind"),
                .collective = collective_names(record.value("collective", "allreduce")),
                .algorithm = record.at("algorithm"),
                .ranks = record.at("ranks"),
                .bytes = record.value("bytes", std::size_t{0}),
                .dtype = record.at("dtype"),
                .status = status_names(record.at("status").get<std::string>()),
                .reason = record.value("reason", ""),
                .chosen = record.value("chosen", ""),
                .note = record.value("note", ""),
                .dedicated_servers = record.value("dedicated_servers", 0),
                .verified = record.value("verified", false),
                .skew_us = record.value("skew_us", 0.0),
                .details = record,
                .standing = standing_names(record.value("standing", "unranked"))};
  if (result.status == Status::ok) result.time_us = summary_from(record);
  result.group_bytes = number_in(record, "group_bytes");
  result.link_bytes = number_in(record, "max_link_bytes");
  result.speedup = number_in(record, "speedup");
  return result;
}

CsvLayout result_columns() {
  return {"result", {"kind",           "collective", "algorithm", "ranks",     "bytes",
                     "dtype",          "status",     "time_us",   "algbw_gbs", "busbw_gbs",
                     "verified",       "min_us",     "p99_us",    "ci_low_us", "ci_high_us",
                     "skew_us",        "iterations", "speedup",   "standing",  "chosen",
                     "transport",      "buffers",    "workers",   "servers",   "groups",
                     "group_bytes",    "node_bytes", "fabric",    "mapping",   "max_link_bytes",
                     "oversubscribed", "reason",     "note"}};
}

}  // namespace gradex
