#include "predict/compare/storage_limit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "core/text.hpp"
#include "core/units.hpp"
#include "records/cells.hpp"
#include "records/result.hpp"
#include "records/step_result.hpp"

namespace gradex::predict {
namespace {

std::string storage_caution(const std::vector<const Assessment*>& by_speed,
                            const StorageLimit& limit) {
  const Assessment& fastest = *by_speed.front();
  const double read_us = 1e6 * fastest.samples / limit.samples_per_s;
  std::vector<std::string> alike;
  for (const Assessment* each : by_speed) {
    if (each->step_us <= read_us) alike.push_back(each->name);
  }
  const Assessment& next = *by_speed[1];
  const std::string hidden = alike.size() > 1
                                 ? "the difference between " + list_of(alike, "and")
                                 : fmt::format("{} of the difference between {} and {}",
                                               format_percent((read_us - fastest.step_us) /
                                                              (next.step_us - fastest.step_us)),
                                               fastest.name, next.name);
  return fmt::format(
      "Storage ({}) would hide {}: it takes {} to read a step's samples. To keep up with {} it "
      "must give {}{}.",
      limit.source, hidden, format_microseconds(read_us), fastest.name,
      format_byte_rate(1e6 * limit.stored_bytes_per_sample * fastest.samples / fastest.step_us),
      limit.ranks > 0 && limit.ranks < fastest.ranks
          ? "; it may give more to more ranks than were measured"
          : "");
}

}  // namespace

bool has_only_storage_rows(const records::ResultFile& file) {
  std::set<std::string_view> types;
  for (const records::RecordedRun& run : file.runs) {
    for (const records::Record& record : run.records) types.insert(record.type());
  }
  return types.contains(records::IoResult::type) && !types.contains(records::StepResult::type) &&
         !types.contains(records::Result::type);
}

std::vector<StorageLimit> storage_limits_in(const records::ResultFile& file) {
  std::map<std::pair<std::string, std::optional<double>>, StorageLimit> by_setting;
  for (const records::RecordedRun& run : file.runs) {
    run.for_each<records::IoResult>([&](records::IoResult row) {
      if (!row.ok()) return;
      const double uncached = 1 - row.cached_share;
      if (!(row.read_samples_per_s > 0)) fail("the rate is not above 0");
      row.training.batch.reset();
      const StorageLimit limit{fmt::format("{} on {}: {}", file.name, counted(row.ranks, "rank"),
                                           records::io_case_text(row)),
                               uncached > 0 ? row.read_samples_per_s / uncached : HUGE_VAL,
                               uncached * static_cast<double>(row.data.sample_bytes), row.ranks};
      StorageLimit& best = by_setting[{row.cache, row.bandwidth_cap_gbs}];
      if (limit.samples_per_s > best.samples_per_s) best = limit;
    });
  }
  if (by_setting.empty())
    fail("{} has no reads; measure with 'gradex io --strategy single,composed'", file.name);
  std::vector<StorageLimit> limits;
  limits.reserve(by_setting.size());
  for (const auto& [setting, limit] : by_setting) limits.push_back(limit);
  return limits;
}

void add_storage_verdict(const std::vector<Assessment>& candidates,
                         std::vector<StorageLimit> limits, records::VerdictRecord& verdict) {
  if (limits.empty()) return;
  std::vector<const Assessment*> by_speed;
  by_speed.reserve(candidates.size());
  for (const Assessment& candidate : candidates) by_speed.push_back(&candidate);
  std::ranges::stable_sort(by_speed, {}, &Assessment::step_us);
  const Assessment& fastest = *by_speed.front();
  if (fastest.samples == 0)
    fail("{} has a scaled-down step, whose number of samples is not known; leave storage out",
         fastest.name);

  // Report the fastest setting that is still too slow, since the slower ones then are too.
  std::ranges::sort(limits, std::greater{}, &StorageLimit::samples_per_s);
  const auto too_slow = std::find_if(limits.begin(), limits.end(), [&](const StorageLimit& limit) {
    return 1e6 * fastest.samples / limit.samples_per_s > fastest.step_us;
  });
  const StorageLimit& reported = too_slow == limits.end() ? limits.back() : *too_slow;
  verdict.storage = reported.source;
  verdict.storage_step_us = 1e6 * fastest.samples / reported.samples_per_s;
  verdict.storage_keeps_up = too_slow == limits.end();
  if (too_slow != limits.end())
    verdict.cautions.insert(verdict.cautions.begin(), storage_caution(by_speed, reported));
}

}  // namespace gradex::predict
