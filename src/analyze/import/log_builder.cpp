// The number of ranks, and of nodes, has three possible sources. What the tool printed comes first,
// then the user's flag, and then what gradex infers. A disagreement between them is reported.
#include "analyze/import/log_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analyze/import/test_names.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::analyze {
namespace {

constexpr std::size_t most_repeated_warnings = 5;
constexpr std::size_t longest_command = 64 * KiB;

}  // namespace

LogBuilder::LogBuilder(const TextFile& file, const ImportOptions& options)
    : file_{file}, options_{options}, log_{.source = file.name()} {}

void LogBuilder::note_command(const LogLine& line) {
  if (command_.empty() && !line.has("run") && !line.has("mpiexec")) return;
  command_.append(line.original).append(" ");
  if (line.text.ends_with('\\') && command_.size() < longest_command) return;
  if (const auto job = launched_job(std::exchange(command_, {}))) {
    launch_is_ambiguous_ = launch_is_ambiguous_ || (launch_ && launch_ != job);
    launch_ = job;
  }
}

JobSize LogBuilder::take_launch(int line) {
  if (std::exchange(launch_is_ambiguous_, false))
    warn(line, "launcher commands of different sizes precede this test, and the last one is used");
  return std::exchange(launch_, std::nullopt).value_or(JobSize{});
}

void LogBuilder::begin_table(TableSetup setup) {
  table_ = std::move(setup);
  table_is_settled_ = false;
  table_has_rows_ = false;
}

int LogBuilder::settle_ranks(int line) {
  const ImportedTest& test = table_.test;
  const int given = options_.ranks.value_or(0);
  const int inferred = table_.inferred.ranks;
  if (test.ranks > 0) {
    if (given > 0 && given != test.ranks && is_collective(test.collective))
      warn(line, "the log states {}, so --ranks {} does not apply to this table",
           counted(test.ranks, "rank"), given);
    return test.ranks;
  }
  if (given > 0 && inferred > 0 && given != inferred)
    warn(line, "the log suggests {}, but --ranks {} is used", counted(inferred, "rank"), given);
  if (given > 0 || inferred > 0) return given > 0 ? given : inferred;
  if (options_.assumed_ranks) {
    warn(line, "the log does not say how many ranks ran this {}, and {} are assumed",
         test.collective, *options_.assumed_ranks);
    return *options_.assumed_ranks;
  }
  if (!table_.skip_without_ranks)
    fail("{}: the log does not say how many ranks ran this {}; give --ranks N", file_.place(line),
         test.collective);
  warn(line, "the log does not say how many ranks ran this {}, so it is left out; give --ranks N",
       test.collective);
  return 0;
}

int LogBuilder::settle_nodes(int line) {
  const ImportedTest& test = table_.test;
  const JobSize& job = table_.inferred;
  const bool of_pair = test.ranks == 2 && !is_collective(test.collective);
  // More than two nodes describe the log's collectives, and say nothing about a pair of ranks.
  const int given =
      of_pair && options_.nodes > 2 ? 0 : std::min(options_.nodes.value_or(0), test.ranks);
  if (test.nodes == 0 && !of_pair && options_.nodes > test.ranks)
    warn(line, "this test has only {}, so its nodes are taken as {} and not as --nodes {}",
         counted(test.ranks, "rank"), given, options_.nodes.value_or(0));
  if (test.nodes > 0) {
    if (given > 0 && given != test.nodes)
      warn(line, "the log states {}, so --nodes does not apply to this table",
           counted(test.nodes, "node"));
    return test.nodes;
  }
  // A test on some of a job's ranks may have used any number of its nodes.
  const bool is_known = job.nodes <= 1 || job.ranks <= test.ranks || job.ranks == job.nodes;
  const int inferred = is_known ? std::min(job.nodes, test.ranks) : 0;
  if (given > 0 && inferred > 0 && given != inferred)
    warn(line, "the log suggests {}, but --nodes {} is used", counted(inferred, "node"), given);
  if (given == 0 && !is_known && of_pair)
    warn(line, "this test used 2 of {} ranks, which may share a node; give --nodes 1 or 2",
         job.ranks);
  return given > 0 ? given : inferred;
}

void LogBuilder::settle_table(int line) {
  table_is_settled_ = true;
  ImportedTest& test = table_.test;
  if (options_.collective && usual_collective(*options_.collective) != test.collective)
    warn(line, "the log states {}, so --collective {} does not apply to this table",
         test.collective, *options_.collective);
  test.ranks = settle_ranks(line);
  if (test.ranks == 0) return;
  test.nodes = std::min(settle_nodes(line), test.ranks);
  if (!is_reduction(test.collective)) test.operation.clear();
  const auto [entry, is_new] = test_indices_.try_emplace(test, static_cast<int>(log_.tests.size()));
  if (is_new) log_.tests.push_back(test);
  test_index_ = entry->second;
}

void LogBuilder::add(ImportedRow row) {
  if (!table_is_settled_) settle_table(row.line);
  if (table_.test.ranks == 0) return;
  const double printed_bytes = row.bytes;
  if (table_.sizes_are_per_rank) row.bytes *= table_.test.ranks;
  if (row.bytes > 0x1p50 || row.bytes != std::floor(row.bytes))
    fail("{}: {:g} is no size in bytes", file_.place(row.line), printed_bytes);
  if (row.failed()) {
    warn(row.line, "the tool found wrong results, so this row is marked as failed");
  } else if (row.skip_reason != nullptr) {
    warn(row.line, "{}, so this row is marked as skipped", row.skip_reason);
  } else if (!(row.time_us > 1e-9 && row.time_us < 1e15)) {
    return warn(row.line, "the row has no time, and is left out");
  }
  row.test = test_index_;
  row.starts_table = !std::exchange(table_has_rows_, true);
  log_.rows.push_back(row);
}

void LogBuilder::fail_rows_from(std::size_t first) {
  const auto begin = log_.rows.begin() + static_cast<std::ptrdiff_t>(first);
  // Searching from the end finds at once a row that an earlier call has marked.
  if (begin == log_.rows.end() || std::any_of(log_.rows.rbegin(), std::make_reverse_iterator(begin),
                                              [](const ImportedRow& row) { return row.failed(); }))
    return;
  warn(begin->line,
       "the tool found wrong results but names no row, so all of the test's rows are "
       "marked as failed");
  for (auto row = begin; row != log_.rows.end(); ++row) row->validation = Validation::test_failed;
}

void LogBuilder::warn_of_empty_test(int line, bool is_cut) {
  if (is_cut) return fault(line, "this test ends before its first row");
  warn(line, "this test has no rows that gradex can import");
}

void LogBuilder::warn_of_missing_footer(int line) {
  warn(line, "the test has no footer, so it may not have finished");
  if (log_.doubt.empty()) log_.doubt = log_.warnings.back();
}

void LogBuilder::end_test(int first_line) {
  if (first_line > 0 && last_fault_line_ >= first_line && !log_.rows.empty() &&
      log_.rows.back().line >= first_line)
    log_.rows.back().ends_unfinished_test = true;
}

double LogBuilder::streaming_time(int line, double bytes, PrintedNumber bandwidth,
                                  double bytes_per_us, std::optional<PrintedNumber> rate) {
  const double time_us = bytes / (bandwidth.value * bytes_per_us);
  if (!rate || rate->value == 0) return time_us;
  const double size = bytes / bytes_per_us;
  if (size * rate->low() > 1.01 * bandwidth.high() ||
      size * rate->high() < 0.99 * bandwidth.low()) {
    warn(line, "the bandwidth disagrees with the message rate, and the bandwidth is used");
    return time_us;
  }
  const bool is_coarse = bandwidth.rounding > 0.005 * bandwidth.value;
  const bool rate_is_finer = rate->rounding * bandwidth.value < bandwidth.rounding * rate->value;
  return is_coarse && rate_is_finer ? 1 / rate->value : time_us;
}

bool LogBuilder::is_shown(std::string_view kind, int line) {
  Repeats& repeats = repeats_[kind];
  repeats.last_line = line;
  if (++repeats.count > most_repeated_warnings) return false;
  repeats.last_shown = log_.warnings.size();
  return true;
}

void LogBuilder::add_warning(int line, std::string_view message) {
  log_.warnings.push_back(fmt::format("{}: {}", file_.place(line), message));
}

ImportedLog LogBuilder::finish() {
  for (const auto& [kind, repeats] : repeats_) {
    if (repeats.count <= most_repeated_warnings) continue;
    log_.warnings[repeats.last_shown] +=
        fmt::format(" (and {} more like this, up to line {})",
                    with_thousands(repeats.count - most_repeated_warnings), repeats.last_line);
  }
  return std::move(log_);
}

}  // namespace gradex::analyze
