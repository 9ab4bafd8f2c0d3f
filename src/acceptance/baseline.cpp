#include "acceptance/baseline.hpp"

namespace gradex {
namespace {

bool is_timed(const Record& record) {
  return !command_of(record).empty() && record.contains(time_key(record));
}

std::string baseline_key(const Record& record) { return identity_of(record).dump(); }

}  // namespace

void Baseline::add(const ResultFile& file) {
  file.for_each([&](const Record& record, const Record& /*run*/) {
    if (!is_timed(record)) return;
    const Summary time = summary_from(record);
    if (!(time.median > 0)) fail("the time is not above 0");
    by_identity_[baseline_key(record)] = {file.name(), time};
    commands_.insert(command_of(record));
  });
}

void Baseline::judge(std::span<const JudgedRow> rows, double tolerance, Judgement& verdict) const {
  std::set<std::string> matched;
  for (const JudgedRow& row : rows) {
    const Record& record = row.record;
    const auto found = by_identity_.find(baseline_key(record));
    if (found == by_identity_.end()) {
      verdict.without_baseline += is_timed(record) ? 1 : 0;
      continue;
    }
    ++verdict.checks;
    matched.insert(found->first);
    const auto& [file, before] = found->second;
    const char* key = time_key(record);
    Record facts{{"row", identity_of(record)}, {"key", key}};
    if (!is_timed(record)) {
      verdict.miss(
          file, fmt::format("{} no longer runs: {}", row_text(record), record.value("reason", "")),
          facts);
      continue;
    }
    const Summary now = summary_from(record);
    const double limit = before.ci_high * (1 + tolerance);
    if (now.ci_low <= limit) continue;
    facts.update({{"value", now.median}, {"limit", rounded(limit)}});
    verdict.miss(file,
                 fmt::format("{}: {} is {:.0f}% over the baseline's {}, and {:g}% is tolerated",
                             row_text(record), figure_text(key, now.median),
                             100 * (now.median / before.median - 1),
                             figure_text(key, before.median), 100 * tolerance),
                 facts);
  }
  verdict.only_in_baseline = static_cast<int>(by_identity_.size() - matched.size());
  if (!matched.empty()) return;
  ++verdict.checks;
  verdict.miss("baseline",
               "it has none of these rows; repeat its command on as many ranks and nodes");
}

}  // namespace gradex
