// Two rows of gradex's own match if they have the same identity. Another tool's log says less about
// a row, so where either row is imported, only what both state has to agree.
#include "acceptance/baseline.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "imports/test_names.hpp"

namespace gradex {
namespace {

bool is_timed(const Record& record) {
  return !command_of(record).empty() && record.contains(time_key(record));
}

bool is_imported(const Record& record) { return record.value("kind", "") == "imported"; }

struct EarlierRow {
  std::string file;
  Record identity;
  Summary time_us;
  std::string statistic;
};

/// The part of an identity that every tool states.
std::string common_identity(Record identity) {
  for (const char* key : {"kind", "nodes", "dtype", "buffers"}) identity.erase(key);
  return identity.dump();
}

/// Zero if the rows did not measure the same thing; otherwise higher for a closer match.
int closeness(const Record& a, const Record& b) {
  if (a == b) return 3;
  const auto is_real = [](const Record& row) {
    return is_imported(row) || row.value("kind", "") == "measured";
  };
  if (!(is_imported(a) || is_imported(b)) || !is_real(a) || !is_real(b)) return 0;
  if (a.contains("nodes") && b.contains("nodes") && a.at("nodes") != b.at("nodes")) return 0;
  const std::set<std::string> types{a.value("dtype", ""), b.value("dtype", "")};
  if (types.size() == 1) return 2;
  // The type matters only to a reduction. OSU sums i32 by default, which costs about as much as
  // f32.
  const bool is_alike = !is_reduction(a.value("collective", "")) || types.contains("unknown") ||
                        types == std::set<std::string>{"f32", "i32"};
  return is_alike ? 1 : 0;
}

class EarlierRows {
 public:
  void add(const ResultFile& file, std::vector<std::string>& notes) {
    int failed = 0;
    file.for_each([&](const Record& record, const Record& /*run*/) {
      failed += !command_of(record).empty() && record.value("status", "") == "failed" ? 1 : 0;
      if (!is_timed(record)) return;
      const EarlierRow row{file.name(), identity_of(record), summary_from(record),
                           record.value("statistic", "")};
      if (!(row.time_us.median > 0)) fail("the time is not above 0");
      commands.insert(command_of(record));
      std::vector<EarlierRow>& similar = rows_[common_identity(row.identity)];
      count -= std::erase_if(
          similar, [&](const EarlierRow& other) { return other.identity == row.identity; });
      similar.push_back(row);
      ++count;
    });
    if (failed > 0)
      notes.push_back(fmt::format("the baseline leaves out {} that failed in {}",
                                  counted(failed, "row"), file.name()));
  }

  /// Null if there is none.
  const EarlierRow* match(const Record& identity) const {
    const auto similar = rows_.find(common_identity(identity));
    if (similar == rows_.end()) return nullptr;
    const EarlierRow* best = nullptr;
    int best_closeness = 1;
    for (const EarlierRow& row : similar->second) {
      const int own = closeness(row.identity, identity);
      if (own < best_closeness) continue;
      best = &row;
      best_closeness = own;
    }
    return best;
  }

  std::size_t count = 0;
  std::set<std::string> commands;

 private:
  std::map<std::string, std::vector<EarlierRow>> rows_;
};

void note_differences(const Record& record, const EarlierRow& earlier,
                      std::set<std::string>& notes) {
  if (is_imported(earlier.identity) && !is_imported(record))
    notes.insert(fmt::format(
        "the times in {} are the tool's ({}), and gradex's are medians of the slowest rank",
        earlier.file, earlier.statistic));
  const std::string type = earlier.identity.value("dtype", "");
  if (is_reduction(record.value("collective", "")) && type != record.value("dtype", ""))
    notes.insert(fmt::format("reductions of {} are compared with reductions of {} in {}",
                             record.value("dtype", ""), type, earlier.file));
  if (record.contains("nodes") && !earlier.identity.contains("nodes"))
    notes.insert(fmt::format("{} does not say how many nodes it ran on", earlier.file));
}

void judge_against(const Record& record, const EarlierRow& earlier, double tolerance,
                   Judgement& verdict) {
  ++verdict.checks;
  const char* key = time_key(record);
  Record facts{{"row", identity_of(record)}, {"key", key}};
  if (!is_timed(record))
    return verdict.miss(
        earlier.file,
        fmt::format("{} no longer runs: {}", row_text(record), record.value("reason", "")), facts);
  const Summary& before = earlier.time_us;
  const Summary now = summary_from(record);
  const double limit = before.ci_high * (1 + tolerance);
  if (now.ci_low <= limit) return;
  facts.update({{"value", now.median}, {"limit", rounded(limit)}});
  verdict.miss(earlier.file,
               fmt::format("{}: {} is {:.0f}% over the baseline's {}, and {:g}% is tolerated",
                           row_text(record), figure_text(key, now.median),
                           100 * (now.median / before.median - 1), figure_text(key, before.median),
                           100 * tolerance),
               facts);
}

}  // namespace

ResultFile Baseline::Log::results(int assumed_ranks, std::vector<std::string>& warnings) const {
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
    rows.add(std::get<ResultFile>(files_.emplace_back(ResultFile{file})), notes);
  } else {
    rows.add(std::get<Log>(files_.emplace_back(Log{std::move(file), options})).results(2, notes),
             notes);
  }
  commands_.merge(rows.commands);
}

void Baseline::judge(std::span<const JudgedRow> rows, double tolerance, Judgement& verdict) const {
  int ranks = 1;
  for (const JudgedRow& row : rows) ranks = std::max(ranks, row.record.value("ranks", 1));
  EarlierRows earlier;
  for (const auto& file : files_) {
    if (const Log* log = std::get_if<Log>(&file)) {
      earlier.add(log->results(ranks, verdict.notes), verdict.notes);
    } else {
      earlier.add(std::get<ResultFile>(file), verdict.notes);
    }
  }
  std::set<const EarlierRow*> matched;
  std::set<std::string> notes;
  for (const JudgedRow& row : rows) {
    const EarlierRow* match = earlier.match(identity_of(row.record));
    if (match == nullptr) {
      verdict.without_baseline += is_timed(row.record) ? 1 : 0;
      continue;
    }
    matched.insert(match);
    note_differences(row.record, *match, notes);
    judge_against(row.record, *match, tolerance, verdict);
  }
  verdict.notes.insert(verdict.notes.end(), notes.begin(), notes.end());
  verdict.only_in_baseline = static_cast<int>(earlier.count - matched.size());
  if (!matched.empty()) return;
  ++verdict.checks;
  verdict.miss("baseline",
               "it has none of these rows; repeat its command, with the same algorithm, sizes and "
               "data type, on as many ranks and nodes");
}

}  // namespace gradex
