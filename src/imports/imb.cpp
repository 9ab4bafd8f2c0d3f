#include <algorithm>

#include "core/text.hpp"
#include "imports/rows.hpp"

namespace gradex {
namespace {

class ImbReader {
 public:
  explicit ImbReader(ImportedRows& rows) : rows_{rows} {}

  void read(const LogLine& line) {
    if (line.has("mpi benchmark") && line.has("intel")) read_banner(line);
    if (line.has("mpi_datatype for reductions")) summed_type_ = usual_type(line.words.back());
    if (line.has("# benchmarking ")) begin_test(line);
    if (line.has("# osu ") || line.has("nthread")) test_.reset();
    if (!test_) return;
    if (line.has("#processes = ")) test_->ranks = std::max(std::atoi(line.words.back().c_str()), 1);
    if (line.words.front() == "#bytes") columns_ = line.words;
    const std::vector<double> figures = line.numbers();
    if (line.has("time-out") || line.has("out-of-mem"))
      rows_.warn(line.number, "the benchmark gave this size up");
    if (columns_.size() < 3 || figures.size() != columns_.size()) return;
    if (columns_.back() == "msg/sec" || !rows_.is_cut(line, 2)) add(line, figures);
  }

 private:
  void read_banner(const LogLine& line) {
    for (const std::string& word : line.words) {
      const int year = std::atoi(word.c_str());
      if (year == 0 && !word.starts_with("v2") && !word.starts_with("v3")) continue;
      tool_ = "imb " + word.substr(0, word.find(','));
      megabyte_ = year >= 2017 ? 1e6 : 0x1p20;
      return;
    }
  }

  void begin_test(const LogLine& line) {
    const std::string name = usual_collective(line.words.back());
    columns_.clear();
    test_ = ImportedRow{
        .tool = tool_,
        .collective = name,
        .bytes_are_a_share = name.starts_with("allgather") || name.starts_with("alltoall")};
    if (name.find("reduce") != npos) test_->dtype = summed_type_;
    if (!line.words.back().starts_with("multi-") && !name.starts_with('i')) return;
    rows_.warn(line.number, "this test is not one that gradex imports");
    test_.reset();
  }

  void add(const LogLine& line, const std::vector<double>& figures) {
    const auto column = [&](std::string_view title) {
      const auto found = std::find(columns_.begin(), columns_.end(), title);
      return found == columns_.end() ? std::nullopt
                                     : std::optional{figures[found - columns_.begin()]};
    };
    ImportedRow row = *test_;
    row.line = line.number;
    row.bytes = figures[0];
    row.wrong = column("defects").value_or(0) > 0;
    if (const auto slowest = column("t_max[usec]")) {
      row.time_us = *slowest;
      row.statistic = "slowest rank's mean";
      row.details = {{"fastest_rank_us", column("t_min[usec]").value_or(0)},
                     {"mean_rank_us", column("t_avg[usec]").value_or(0)}};
    } else if (const auto time = column("t[usec]")) {
      row.time_us = *time;
      row.statistic = row.collective == "pingpong" ? "mean half round trip" : "mean";
    } else {
      row.time_us = 1e6 * row.bytes / (column("mbytes/sec").value_or(0) * megabyte_);
      row.statistic = "size over mean streaming bandwidth";
    }
    rows_.add(row);
  }

  ImportedRows& rows_;
  std::string tool_ = "imb";
  std::string summed_type_ = "f32";
  double megabyte_ = 1e6;
  std::optional<ImportedRow> test_;
  std::vector<std::string> columns_;
};

}  // namespace

void read_imb(std::span<const LogLine> lines, ImportedRows& rows) {
  ImbReader reader{rows};
  for (const LogLine& line : lines) reader.read(line);
}

}  // namespace gradex
