#include "core/text.hpp"
#include "imports/rows.hpp"

namespace gradex {
namespace {

bool is_osu_title(const LogLine& line) {
  return line.has("osu ") && line.has(" test") &&
         (line.text.starts_with('#') || line.text.starts_with("osu mpi"));
}

/// From "# osu mpi allreduce latency test v5.6.2". Nothing for a test whose times are no call's.
std::optional<ImportedRow> osu_test(const LogLine& title) {
  const auto end = title.text.find(" test");
  const auto start = title.text.find(' ', title.text.find("osu ") + 4);
  if (start >= end || title.has("non-blocking") || title.has("multi latency") ||
      title.has("threaded") || title.has("barrier"))
    return std::nullopt;
  std::string name = title.text.substr(start + 1, end - start - 1);
  ImportedRow test{.tool = fmt::format("osu{}", title.words.back().starts_with('v')
                                                    ? " " + title.words.back().substr(1)
                                                    : "")};
  if (title.has("osu nccl")) test.algorithm = "nccl";
  if (name.ends_with(" latency")) {
    test.collective = usual_collective(name.substr(0, name.rfind(' ')));
    test.bytes_are_a_share =
        test.collective.starts_with("allgather") || test.collective.starts_with("alltoall");
    test.statistic = "mean over ranks and iterations";
    if (test.collective.find("reduce") != npos) test.dtype = "f32";
    return test;
  }
  if (name.starts_with("multiple bandwidth")) name = "multi-bandwidth";
  if (name.starts_with("bi-directional")) name = "bibandwidth";
  test.collective = usual_collective(name);
  if (test.collective != "pingpong" && !test.collective.ends_with("bandwidth")) return std::nullopt;
  test.statistic =
      test.collective == "pingpong" ? "mean half round trip" : "size over mean streaming bandwidth";
  if (test.collective != "multi-bandwidth") test.ranks = 2;
  return test;
}

/// Empty unless the line is the next row. Sizes are whole and rise, and figures have two decimals,
/// which keeps stray numbers out. Noise may follow them.
std::vector<double> osu_figures(const LogLine& line, double last_size, ImportedRows& rows) {
  std::vector<double> figures;
  for (const std::string& word : line.words) {
    const auto figure = figure_in(word);
    if (!figure) break;
    figures.push_back(*figure);
  }
  if (figures.empty() || line.words[0].find('.') != npos || figures[0] <= last_size) return {};
  if (figures.size() > 1 && line.words[1].size() > 3 &&
      line.words[1].find('.') < line.words[1].size() - 2)
    return figures;
  if (figures[0] == 2 * last_size)
    rows.warn(line.number, "the row is cut short or damaged, and is left out");
  return {};
}

/// From a launcher's command line, as a script echoes it.
std::optional<int> ranks_launched(const LogLine& line) {
  if (!line.has("osu_") || !(line.has("mpirun") || line.has("mpiexec") || line.has("srun")))
    return std::nullopt;
  for (std::size_t i = 1; i < line.words.size(); ++i) {
    const double ranks = figure_in(line.words[i]).value_or(0);
    if ((line.words[i - 1] == "-np" || line.words[i - 1] == "-n") && ranks >= 1 && ranks < 1e8)
      return static_cast<int>(ranks);
  }
  return std::nullopt;
}

void read_osu_settings(const LogLine& line, ImportedRow& test) {
  if (line.has("datatype: ")) test.dtype = usual_type(line.words.back());
  if (const auto at = line.text.find("pairs: "); at != npos)
    test.ranks = 2 * std::max(std::atoi(line.text.c_str() + at + 7) % (1 << 24), 1);
}

void add_osu_row(ImportedRow row, const LogLine& line, const std::vector<double>& figures,
                 bool has_extremes, ImportedRows& rows) {
  row.line = line.number;
  row.bytes = figures[0];
  row.time_us = row.collective.ends_with("bandwidth") ? figures[0] / figures[1] : figures[1];
  row.wrong = line.words.back() == "fail";
  if (has_extremes && figures.size() >= 4)
    row.details = {{"fastest_rank_us", figures[2]}, {"slowest_rank_us", figures[3]}};
  rows.add(row);
}

}  // namespace

void read_osu(std::span<const LogLine> lines, ImportedRows& rows) {
  std::optional<ImportedRow> test;
  std::optional<int> launched;
  bool has_extremes = false;
  double last_size = -1;
  for (const LogLine& line : lines) {
    if (is_osu_title(line)) {
      test = osu_test(line);
      if (!test) rows.warn(line.number, "this test is not one that gradex imports");
      if (test && !test->ranks) test->ranks = launched;
      launched.reset();
      last_size = -1;
    }
    if (const auto ranks = ranks_launched(line)) launched = ranks;
    if (line.has("# benchmarking ") || line.has("nthread")) test.reset();
    if (!test) continue;
    read_osu_settings(line, *test);
    if (line.has("size ") && line.has("(us)")) has_extremes = line.has("min latency");
    const std::vector<double> figures = osu_figures(line, last_size, rows);
    if (figures.empty()) continue;
    last_size = figures[0];
    add_osu_row(*test, line, figures, has_extremes, rows);
  }
}

}  // namespace gradex
