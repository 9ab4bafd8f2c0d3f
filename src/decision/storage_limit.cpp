#include "decision/storage_limit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "core/units.hpp"
#include "results/cells.hpp"
#include "results/io_text.hpp"

namespace gradex {
namespace {

std::string storage_caution(const std::vector<const Candidate*>& by_speed,
                            const StorageLimit& limit) {
  const Candidate& fastest = *by_speed.front();
  const double feeding = fastest.samples / limit.samples_per_s;
  std::vector<std::string> alike;
  for (const Candidate* each : by_speed) {
    if (each->step <= feeding) alike.push_back(each->name);
  }
  const Candidate& next = *by_speed[1];
  const std::string hidden =
      alike.size() > 1
          ? "the difference between " + list_of(alike, "and")
          : fmt::format("{} of the difference between {} and {}",
                        format_percent((feeding - fastest.step) / (next.step - fastest.step)),
                        fastest.name, next.name);
  return fmt::format(
      "Storage ({}) would hide {}: it takes {} to feed a step. To keep up with {} it must give "
      "{}{}.",
      limit.source, hidden, format_time(Seconds{feeding}), fastest.name,
      format_byte_rate(limit.stored_bytes_per_sample * fastest.samples / fastest.step),
      limit.ranks > 0 && limit.ranks < fastest.ranks
          ? "; it may give more to more ranks than were measured"
          : "");
}

}  // namespace

bool is_of_storage_alone(const ResultFile& file) {
  const auto has = [&](std::string_view type) {
    return std::any_of(file.lines().begin(), file.lines().end(),
                       [&](const ResultFile::Line& line) { return line.type() == type; });
  };
  return has("io") && !has("step") && !has("result");
}

std::vector<StorageLimit> storage_limits_in(const ResultFile& file) {
  std::map<std::string, StorageLimit> by_setting;
  file.for_each([&](Record row, const Record& /*run*/) {
    if (row.at("record") != "io" || row.at("status") != "ok") return;
    const double uncached = 1 - row.at("cached_share").get<double>();
    const double rate = row.at("read_samples_per_s");
    if (!(rate > 0)) fail("the rate is not above 0");
    row.erase("batch");
    const StorageLimit limit{fmt::format("{} on {}: {}", file.name(),
                                         counted(row.at("ranks"), "rank"), io_case_text(row)),
                             uncached > 0 ? rate / uncached : HUGE_VAL,
                             uncached * row.at("sample_bytes").get<double>(), row.at("ranks")};
    StorageLimit& best = by_setting[Record{row.at("cache"), row.at("bandwidth_cap_gbs")}.dump()];
    if (limit.samples_per_s > best.samples_per_s) best = limit;
  });
  if (by_setting.empty())
    fail("{} has no reads; measure with 'gradex io --strategy single,composed'", file.name());
  std::vector<StorageLimit> limits;
  limits.reserve(by_setting.size());
  for (const auto& [setting, limit] : by_setting) limits.push_back(limit);
  return limits;
}

void weigh_storage(const std::vector<Candidate>& candidates, std::vector<StorageLimit> limits,
                   Record& verdict) {
  if (limits.empty()) return;
  std::vector<const Candidate*> by_speed;
  by_speed.reserve(candidates.size());
  for (const Candidate& candidate : candidates) by_speed.push_back(&candidate);
  std::stable_sort(by_speed.begin(), by_speed.end(),
                   [](const Candidate* a, const Candidate* b) { return a->step < b->step; });
  const Candidate& fastest = *by_speed.front();
  if (fastest.samples == 0)
    fail("{} has a shrunken step, which takes no known number of samples; leave storage out",
         fastest.name);

  // The most generous setting that falls short says the most.
  std::sort(limits.begin(), limits.end(), [](const StorageLimit& a, const StorageLimit& b) {
    return a.samples_per_s > b.samples_per_s;
  });
  const auto short_one = std::find_if(limits.begin(), limits.end(), [&](const StorageLimit& limit) {
    return fastest.samples / limit.samples_per_s > fastest.step;
  });
  const StorageLimit& telling = short_one == limits.end() ? limits.back() : *short_one;
  verdict.update({{"storage", telling.source},
                  {"storage_step_us", rounded(1e6 * fastest.samples / telling.samples_per_s)},
                  {"storage_keeps_up", short_one == limits.end()}});
  if (short_one != limits.end())
    verdict["cautions"].insert(verdict["cautions"].begin(), storage_caution(by_speed, telling));
}

}  // namespace gradex
