#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "imports/rows.hpp"

namespace gradex {
namespace {

/// "all_reduce" from any word that ends in "all_reduce_perf"; empty if there is none.
std::string program_in(const std::string& text) {
  const auto end = text.find("_perf");
  if (end == npos || end == 0) return "";
  const auto start = text.find_last_not_of("abcdefghijklmnopqrstuvwxyz_", end - 1) + 1;
  return usual_collective(text.substr(start, end - start));
}

struct NcclTiming {
  double time_us;
  double bus_ratio;
  bool wrong;
};

/// Columns differ between versions, so a time is known by the bandwidth beside it.
std::vector<NcclTiming> timings_in(const std::vector<std::string>& words, double bytes) {
  std::vector<NcclTiming> timings;
  for (std::size_t i = 2; i + 3 < words.size(); ++i) {
    const auto time = figure_in(words[i]);
    const auto algbw = figure_in(words[i + 1]);
    const auto busbw = figure_in(words[i + 2]);
    if (!time || !algbw || !busbw || *time <= 0 || words[i + 1].find('.') == npos ||
        words[i + 2].find('.') == npos)
      continue;
    if (std::abs(bytes / *time / 1e3 - *algbw) > 0.02 * *algbw + 0.011) continue;
    // Old versions give the largest error here, which rounding makes more than nothing.
    const bool counts_wrong = words[i + 3].find_first_not_of("0123456789") == npos;
    timings.push_back(
        {*time, *algbw >= 1 ? *busbw / *algbw : 0, counts_wrong && figure_in(words[i + 3]) > 0});
    i += 3;
  }
  return timings;
}

class NcclReader {
 public:
  explicit NcclReader(ImportedRows& rows) : rows_{rows} {}

  void read(const LogLine& line) {
    if (const std::string program = program_in(line.text);
        !program.empty() && !line.has("concluded"))
      named_ = program;
    if (line.has("nccl-tests version") && line.words.size() > 3)
      tool_ = "nccl-tests " + line.words[3];
    if (line.has("nthread") || (line.has("out-of-place") && !in_test_)) begin_test();
    if (!in_test_) return;
    if (line.has("out of bounds") || line.has("# osu ") || line.has("# benchmarking ")) end_test();
    const auto on = std::find(line.words.begin(), line.words.end(), "on");
    if (line.has("rank ") && line.has(" pid ") && std::distance(on, line.words.end()) > 1) {
      ranks_ = std::max(ranks_,
                        1 + std::atoi(line.text.c_str() + line.text.find("rank ") + 5) % (1 << 24));
      ++devices_listed_;
      hosts_.insert(*(on + 1));
    } else if (!line.text.starts_with('#')) {
      read_row(line);
    }
  }

  void end_test() {
    if (!pending_.empty()) rows_.warn(pending_line_, "the row is cut short, and is left out");
    const std::string collective = test_.empty() ? "" : collective_of_test();
    for (ImportedRow& row : test_) {
      row.collective = collective;
      if (ranks_ > 0) row.ranks = ranks_;
      if (ranks_ > 0 && devices_listed_ >= ranks_) row.nodes = static_cast<int>(hosts_.size());
      // An all-to-all in place is not defined, and not checked.
      if (collective == "alltoall") row.time_us = row.details.at("out_of_place_us");
      rows_.add(row);
    }
    test_.clear();
    pending_.clear();
    in_test_ = false;
  }

 private:
  void begin_test() {
    end_test();
    collective_ = std::exchange(named_, "");
    ranks_ = 0;
    devices_listed_ = 0;
    hosts_.clear();
    bus_ratio_ = 0;
    in_test_ = true;
  }

  /// Debug output can land in the middle of a row, whose rest then comes on a later line.
  void read_row(const LogLine& line) {
    std::vector<std::string> words = line.words;
    words.erase(std::find_if(words.begin(), words.end(),
                             [](const std::string& word) {
                               return std::count(word.begin(), word.end(), ':') > 1;
                             }),
                words.end());
    const bool starts_row = words.size() > 2 && figure_in(words[0]) && figure_in(words[1]) &&
                            std::isalpha(static_cast<unsigned char>(words[2][0])) != 0;
    if (starts_row) {
      if (!pending_.empty()) rows_.warn(pending_line_, "the row is cut short, and is left out");
      pending_ = words;
      pending_line_ = line.number;
    } else if (!pending_.empty() && !words.empty() && figure_in(words[0])) {
      pending_.insert(pending_.end(), words.begin(), words.end());
    }
    if (pending_.empty()) return;
    const double bytes = *figure_in(pending_[0]);
    const std::vector<NcclTiming> timings = timings_in(pending_, bytes);
    if (timings.size() < 2) return;
    if (timings[0].bus_ratio > 0) bus_ratio_ = timings[0].bus_ratio;
    test_.push_back({.line = pending_line_,
                     .tool = tool_,
                     .algorithm = "nccl",
                     .bytes = bytes,
                     .dtype = usual_type(pending_[2]),
                     .time_us = timings[1].time_us,
                     .statistic = "mean over ranks and iterations",
                     .wrong = timings[0].wrong || timings[1].wrong,
                     .details = {{"out_of_place_us", timings[0].time_us}}});
    pending_.clear();
  }

  std::string collective_of_test() const {
    if (!collective_.empty()) return collective_;
    // Only an allreduce has a bus bandwidth above its algorithm's.
    if (bus_ratio_ > 1.2) return "allreduce";
    if (rows_.options.collective) return usual_collective(*rows_.options.collective);
    if (std::string by_name = program_in(lower(rows_.file_name())); !by_name.empty())
      return by_name;
    fail("{}: this version of nccl-tests does not say what it ran; give --collective NAME",
         rows_.place(test_.front().line));
  }

  ImportedRows& rows_;
  std::string tool_ = "nccl-tests";
  std::string named_;  ///< Since the last test began.
  std::string collective_;
  bool in_test_ = false;
  int ranks_ = 0;
  int devices_listed_ = 0;
  std::set<std::string> hosts_;
  double bus_ratio_ = 0;
  std::vector<std::string> pending_;
  int pending_line_ = 0;
  std::vector<ImportedRow> test_;
};

}  // namespace

void read_nccl(std::span<const LogLine> lines, ImportedRows& rows) {
  NcclReader reader{rows};
  for (const LogLine& line : lines) reader.read(line);
  reader.end_test();
}

}  // namespace gradex
