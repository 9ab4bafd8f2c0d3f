// Two rows of gradex's own match if they have the same identity. Another tool's log says less about
// a row, so where either row is imported, only what both state has to agree.
#include "analyze/accept/baseline.hpp"

#include <algorithm>
#include <map>

#include "analyze/import/test_names.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

struct EarlierRow : JudgedRow {
  std::string file;
};

/// The part of an identity that every tool states.
records::NamedValues<std::string> common_identity(const JudgedRow& row) {
  return identity_of(row, {"kind", "nodes", "dtype", "buffers"}).flattened();
}

bool has_same_identity(const JudgedRow& a, const JudgedRow& b) {
  return identity_of(a).flattened() == identity_of(b).flattened();
}

/// The type matters only to a reduction. OSU sums i32 by default, which costs about as much as f32.
bool has_similar_type(const JudgedRow& a, const JudgedRow& b) {
  const std::set<std::string> types{a.dtype, b.dtype};
  return !is_reduction(a.collective) || types.contains("unknown") ||
         types == std::set<std::string>{"f32", "i32"};
}

/// Whether one row is imported, and the other imported or measured.
bool may_match_loosely(const JudgedRow& a, const JudgedRow& b) {
  const std::set kinds{a.kind, b.kind, records::Kind::measured};
  return kinds == std::set{records::Kind::measured, records::Kind::imported};
}

/// What keeps two rows from matching, as in "nodes (2 there, 1 here)".
std::vector<std::string> differences_between(const JudgedRow& earlier, const JudgedRow& later) {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (const auto& [key, value] : identity_of(earlier).flattened()) values[key].first = value;
  for (const auto& [key, value] : identity_of(later).flattened()) values[key].second = value;
  if (values.contains("operation")) values["operation"] = {earlier.operation, later.operation};
  if (values.contains("buffer_location"))
    values["buffer_location"] = {earlier.buffer_location, later.buffer_location};
  if (may_match_loosely(earlier, later)) {
    values.erase("kind");
    values.erase("buffers");
    if (!earlier.nodes || !later.nodes) values.erase("nodes");
    if (has_similar_type(earlier, later)) values.erase("dtype");
  }
  std::vector<std::string> differences;
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const auto& [key, pair] : values) {
    if (pair.first != pair.second)
      differences.push_back(
          fmt::format("{} ({} there, {} here)", key, shown(pair.first), shown(pair.second)));
  }
  return differences;
}

/// Zero if the rows did not measure the same thing; otherwise higher for a closer match.
int closeness(const JudgedRow& a, const JudgedRow& b) {
  if (has_same_identity(a, b)) return 3;
  if (!may_match_loosely(a, b) || (a.nodes && b.nodes && a.nodes != b.nodes)) return 0;
  if (a.dtype == b.dtype) return 2;
  return has_similar_type(a, b) ? 1 : 0;
}

class EarlierRows {
 public:
  void add(const records::ResultFile& file, std::vector<std::string>& notes) {
    int failed = 0;
    long long repeated = 0;
    for (const records::RecordedRun& run : file.runs) {
      for (const JudgedRow& row : judged_rows(run.records)) {
        failed += row.status == records::Status::failed ? 1 : 0;
        if (!row.time_us) continue;
        if (!(row.time_us->median > 0)) fail("{}: the time is not above 0", row.record.place());
        commands.insert(row.command);
        std::vector<EarlierRow>& similar = rows_[common_identity(row)];
        const std::size_t replaced = std::erase_if(
            similar, [&](const EarlierRow& other) { return has_same_identity(row, other); });
        count -= replaced;
        repeated += static_cast<long long>(replaced);
        similar.push_back({row, file.name});
        similar.back().run = {};
        ++count;
      }
    }
    if (repeated > 0)
      notes.push_back(
          fmt::format("{} repeats {} of the baseline, and only the last time of each counts",
                      file.name, counted(repeated, "row")));
    if (failed > 0)
      notes.push_back(fmt::format("the baseline leaves out {} that failed in {}",
                                  counted(failed, "row"), file.name));
  }

  /// Null if there is none.
  const EarlierRow* match(const JudgedRow& later) const {
    const auto similar = rows_.find(common_identity(later));
    if (similar == rows_.end()) return nullptr;
    const EarlierRow* best = nullptr;
    int best_closeness = 1;
    for (const EarlierRow& row : similar->second) {
      const int own = closeness(row, later);
      if (own < best_closeness) continue;
      best = &row;
      best_closeness = own;
    }
    return best;
  }

  /// How the closest two rows differ, among as many pairs as can be compared quickly.
  std::string least_difference(std::span<const JudgedRow> later) const {
    constexpr std::size_t most_pairs = 5000;
    std::vector<std::string> least;
    std::size_t pairs = 0;
    for (const JudgedRow& row : later) {
      for (const auto& [identity, similar] : rows_) {
        if (++pairs > most_pairs) break;
        std::vector<std::string> own = differences_between(similar.back(), row);
        if (least.empty() || own.size() < least.size()) least = std::move(own);
      }
    }
    return least.empty() ? "" : ", and its closest row differs in " + list_of(least, "and");
  }

  std::size_t count = 0;
  std::set<std::string> commands;

 private:
  std::map<records::NamedValues<std::string>, std::vector<EarlierRow>> rows_;
};

void note_differences(const JudgedRow& row, const EarlierRow& earlier,
                      std::set<std::string>& notes) {
  if (earlier.kind == records::Kind::imported && row.kind != records::Kind::imported)
    notes.insert(fmt::format(
        "the times in {} are the tool's ({}), and gradex's are medians of the slowest rank",
        earlier.file, earlier.statistic));

  if (is_reduction(row.collective) && earlier.dtype != row.dtype)
    notes.insert(fmt::format("reductions of {} are compared with reductions of {} in {}", row.dtype,
                             earlier.dtype, earlier.file));
  if (row.nodes && !earlier.nodes)
    notes.insert(fmt::format("{} does not say how many nodes it ran on", earlier.file));
}

void judge_against(const JudgedRow& row, const EarlierRow& earlier, double tolerance,
                   Judgement& verdict) {
  const char* key = row.time_key();
  if (!row.time_us)
    return verdict.miss({earlier.file,
                         fmt::format("{} no longer runs: {}", row_text(row), row.reason),
                         identity_of(row), key});
  const records::Summary& before = *earlier.time_us;
  const records::Summary& now = *row.time_us;
  const double limit = before.ci_high * (1 + tolerance);
  if (now.ci_low <= limit) return verdict.pass();
  verdict.miss({earlier.file,
                fmt::format("{}: {} is {:.0f}% over the baseline's {}, and {:g}% is tolerated",
                            row_text(row), figure_text(key, now.median),
                            100 * (now.median / before.median - 1), figure_text(key, before.median),
                            100 * tolerance),
                identity_of(row), key, now.median, limit});
}

}  // namespace

records::ResultFile Baseline::Log::results(int assumed_ranks,
                                           std::vector<std::string>& warnings) const {
  ImportOptions completed = options;
  completed.assumed_ranks = assumed_ranks;
  const ImportedLog log = import_log(file, completed);
  warnings.insert(warnings.end(), log.warnings.begin(), log.warnings.end());
  return to_result_file(log);
}

void Baseline::add(TextFile file, const ImportOptions& options) {
  // Reading the rows once here refuses a bad file before anything is measured.
  EarlierRows rows;
  std::vector<std::string> notes;
  if (is_result_file(file)) {
    rows.add(std::get<records::ResultFile>(files_.emplace_back(records::ResultFile{file})), notes);
  } else {
    rows.add(std::get<Log>(files_.emplace_back(Log{std::move(file), options})).results(2, notes),
             notes);
  }
  commands_.merge(rows.commands);
}

void Baseline::judge(std::span<const JudgedRow> rows, double tolerance, Judgement& verdict) const {
  int ranks = 1;
  for (const JudgedRow& row : rows) ranks = std::max(ranks, row.ranks);
  EarlierRows earlier;
  for (const auto& file : files_) {
    if (const Log* log = std::get_if<Log>(&file)) {
      earlier.add(log->results(ranks, verdict.summary.notes), verdict.summary.notes);
    } else {
      earlier.add(std::get<records::ResultFile>(file), verdict.summary.notes);
    }
  }
  std::set<const EarlierRow*> matched;
  std::set<std::string> notes;
  for (const JudgedRow& row : rows) {
    const EarlierRow* match = earlier.match(row);
    if (match == nullptr) {
      verdict.summary.rows_without_baseline += row.time_us ? 1 : 0;
      continue;
    }
    matched.insert(match);
    note_differences(row, *match, notes);
    judge_against(row, *match, tolerance, verdict);
  }
  verdict.summary.notes.insert(verdict.summary.notes.end(), notes.begin(), notes.end());
  verdict.summary.rows_only_in_baseline = static_cast<int>(earlier.count - matched.size());
  if (!matched.empty()) return;
  verdict.miss(
      {"baseline",
       fmt::format(
           "it has none of these rows{}; repeat its command, with the same algorithm, sizes and "
           "data type, on as many ranks and nodes",
           earlier.least_difference(rows))});
}

}  // namespace gradex::analyze
