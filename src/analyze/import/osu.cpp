// The OSU Micro-Benchmarks print a title, some settings, and one table for each data type:
//
//   # OSU MPI-CUDA Allreduce Latency Test v7.5
//   # Datatype: MPI_FLOAT.
//   # Size       Avg Latency(us)        Validation  P99 Tail Lat(us)
//   4                       2.00              Pass              2.50
//
// The title names the library, the accelerator and the test. The options decide which columns there
// are, and a row may have fewer columns than its heading.
#include <algorithm>
#include <utility>

#include "analyze/import/readers.hpp"
#include "analyze/import/test_names.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

bool is_osu_title(const LogLine& line) {
  return (line.text.starts_with('#') || line.text.starts_with("osu mpi")) &&
         line.after("osu ").find(" test") != npos;
}

bool is_osu_heading(const LogLine& line) {
  const std::string_view text = line.text.substr(line.text.starts_with("# ") ? 2 : 0);
  if (text.starts_with("size ")) return line.has("(us)") || line.has("mb/s");
  return text.starts_with("avg latency(us)") || text.starts_with("overall(us)");
}

/// Removes the first `part` from the text, and returns whether there was one.
bool take_part(std::string& text, std::string_view part) {
  const auto at = text.find(part);
  if (at != npos) text.erase(at, part.size());
  return at != npos;
}

/// `subject` is the rest of a title, such as "allreduce latency" or "put bandwidth".
std::string osu_test_name(std::string subject, bool of_mpi) {
  if (subject.starts_with("multiple bandwidth")) return "multi-bandwidth";
  if (take_part(subject, "bi-directional bandwidth")) subject += "bibandwidth";
  take_part(subject, " personalized exchange");
  const bool of_neighbors = take_part(subject, "neighborhood ");
  std::string bare = subject;
  take_part(bare, " latency");
  std::string name = usual_collective(bare);
  if (of_neighbors) return "neighbor-" + name;
  // OpenSHMEM's reduction delivers to all ranks, and its collect is an allgather.
  if (!of_mpi && name == "fcollect") return "allgather";
  if (!of_mpi && name == "collect") return "allgatherv";
  if (is_collective(name)) return name;
  if (name == "put" || name == "get" || name == "memput" || name == "memget")
    return name.substr(name.size() - 3) + "-latency";
  return usual_collective(subject);
}

std::string osu_statistic(const ImportedTest& test) {
  const std::string& name = test.collective;
  if (name.find("bandwidth") != npos) return "size over mean streaming bandwidth";
  if (name == "pingpong" || name.starts_with("multi-")) return "mean half round trip";
  if (name.ends_with("latency")) return "mean of one operation";
  return test.algorithm == "mpi-nonblocking" ? "mean over ranks and iterations, without computation"
                                             : "mean over ranks and iterations";
}

TableSetup osu_test(const LogLine& title) {
  const std::string_view rest = title.after("osu ");
  std::string subject{rest.substr(0, rest.find(" test"))};
  TableSetup setup{.test = {.tool = "osu", .operation = "sum", .buffer_location = "host"}};
  ImportedTest& test = setup.test;
  if (const auto version = title.after(" test v"); !version.empty())
    test.tool.append(" ").append(version.substr(0, version.find(' ')));
  for (const std::string_view accelerator : {"-cuda", "-rocm", "-openacc", "-sycl"}) {
    if (take_part(subject, accelerator)) test.buffer_location = "device";
  }
  if (take_part(subject, " managed") || take_part(subject, "-managed"))
    test.buffer_location = "managed";
  // One-sided tests join the library and the operation, as in "MPI_Put".
  const auto library_end = std::min(subject.find_first_of(" _"), subject.size());
  test.algorithm = subject.substr(0, library_end);
  subject.erase(0, library_end + 1);
  const bool of_mpi = test.algorithm == "mpi";
  if (is_gpu_library(test.algorithm)) test.buffer_location = "device";
  if (test.algorithm == "openshmem" && subject == "reduce latency") subject = "allreduce latency";
  const bool nonblocking = take_part(subject, "non-blocking ");
  if (nonblocking) test.algorithm += "-nonblocking";
  if (take_part(subject, " persistent") || take_part(subject, "persistent "))
    test.algorithm += "-persistent";
  test.collective = osu_test_name(subject, of_mpi);
  test.statistic = osu_statistic(test);
  if (is_reduction(test.collective)) test.dtype = "f32";
  const std::string& name = test.collective;
  const bool of_pair =
      name == "pingpong" || name.ends_with("latency") || name.ends_with("bandwidth");
  if (of_pair && name != "multi-latency" && name != "multi-bandwidth") test.ranks = 2;
  setup.sizes_are_per_rank = has_block_per_rank(name);
  setup.skip_without_ranks = nonblocking || name == "barrier" || !is_collective(name);
  return setup;
}

/// From "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)".
std::string osu_buffer_location(const LogLine& line) {
  std::vector<std::string_view> places;
  for (std::size_t i = 1; i < line.words.size(); ++i) {
    if (line.words[i - 1] == "on") places.push_back(line.words[i]);
  }
  if (places.empty()) return "";
  return places.front() == places.back() ? std::string{places.front()}
                                         : fmt::format("{}-to-{}", places.front(), places.back());
}

/// The places of a table's columns. The defaults are for a table whose heading is missing.
struct OsuColumns {
  std::size_t size = 0;
  std::size_t time = 1;
  std::size_t bandwidth = npos;
  std::size_t rate = npos;
  std::size_t fastest = npos;
  std::size_t slowest = npos;
  std::size_t p99 = npos;
  std::size_t validation = npos;
  std::size_t transmitted = npos;

  std::size_t main() const { return std::min(time, bandwidth); }
};

OsuColumns osu_columns(const Heading& heading) {
  const std::size_t pure = heading.find({"pure comm"});
  return {.size = heading.find({"size"}) == 0 ? 0 : npos,
          .time = pure != npos ? pure : heading.find({"latency(us)", "latency (us)"}),
          .bandwidth = heading.find({"mb/s"}),
          .rate = heading.find({"messages/s"}),
          .fastest = heading.find({"min latency", "min comm"}),
          .slowest = heading.find({"max latency", "max comm"}),
          // The percentiles of a nonblocking test include its computation.
          .p99 = pure != npos ? npos : heading.find({"p99 tail lat"}),
          .validation = heading.find({"validation"}),
          .transmitted = heading.find({"transmit size"})};
}

class OsuReader : public LogReader {
 public:
  explicit OsuReader(LogBuilder& log) : log_{log} {}

  bool recognises(const LogLine& line) override {
    return is_osu_title(line) || is_osu_heading(line);
  }

  bool read(const LogLine& line) override {
    if (line.starts_with_digit()) return title_line_ > 0 && (skipping_ || read_row(line));
    if (is_osu_title(line)) {
      begin_test(osu_test(line), line.number);
    } else if (is_osu_heading(line)) {
      read_heading(line);
    } else if (title_line_ > 0) {
      read_setting(line);
      read_verdict(line);
    }
    return false;
  }

  /// A row has as few as two figures, so only the size that is due tells it from other output.
  bool hides_row(const LogLine& line) const override {
    if (title_line_ == 0 || skipping_ || line.text.starts_with('#')) return false;
    if (last_size_ < 0 && heading_.size() == 0) return false;
    const std::string due =
        last_size_ < 0 ? "" : fmt::format("{:.0f}", std::max(2 * last_size_, 1.0));
    if (!due.empty() && line.text.starts_with(due) && line.has(" nccl ")) return true;
    for (std::size_t i = 0; i < line.words.size(); ++i) {
      if (line.figure(i).value_or(PrintedNumber{}).rounding != 0.005) continue;
      if (i == 0) return due.empty();
      const std::string_view size = line.words[i - 1];
      if (size.ends_with(due) && figure_in(size.substr(size.size() - 1))) return true;
    }
    return false;
  }

  void finish() override {
    if (title_line_ > 0 && !test_has_rows_ && !skipping_)
      log_.warn_of_empty_test(title_line_, heading_.size() > 0);
    log_.end_test(title_line_);
    title_line_ = 0;
  }

 private:
  void begin_test(TableSetup setup, int line) {
    finish();
    setup_ = std::move(setup);
    setup_.inferred = log_.take_launch(line);
    title_line_ = line;
    first_row_ = log_.row_count();
    test_has_rows_ = skipping_ = varied_window_ = false;
    heading_ = {};
    columns_ = {};
    if (setup_.test.collective.find("bandwidth") != npos)
      std::swap(columns_.time, columns_.bandwidth);
    if (setup_.test.collective == "barrier") columns_ = {.size = npos, .time = 0};
    last_size_ = -1;
  }

  void read_heading(const LogLine& line) {
    Heading heading{line, [](std::string_view word) {
                      return word.ends_with(')') || word.ends_with("/s") || word == "size" ||
                             word == "iterations" || word == "validation";
                    }};
    const bool follows_rows = title_line_ > 0 && last_size_ >= 0;
    if (follows_rows && heading == heading_) {
      log_.warn(line.number, "this table has no title, and is taken to repeat the test before it");
    } else if (follows_rows || title_line_ == 0) {
      begin_untitled_test(line);
    }
    heading_ = std::move(heading);
    columns_ = osu_columns(heading_);
    last_size_ = -1;
    if (columns_.main() == npos) skip_table(line, "has no latency or bandwidth column");
  }

  void begin_untitled_test(const LogLine& line) {
    const auto& name = log_.options().collective;
    const std::string title = fmt::format("osu mpi {} latency test", lower(name.value_or("")));
    begin_test(osu_test({.text = title}), line.number);
    if (!name || !line.has("avg latency"))
      skip_table(line,
                 "has no title that says what it timed (name a collective with --collective)");
  }

  void skip_table(const LogLine& line, std::string_view why) {
    log_.warn(line.number, "this table {}, and is left out", why);
    skipping_ = true;
  }

  void read_setting(const LogLine& line) {
    ImportedTest& test = setup_.test;
    if (line.has("datatype: ")) {
      test.dtype = usual_type(line.words.back());
      last_size_ = -1;
      skipping_ = skipping_ && !varied_window_;
    }
    if (!line.text.starts_with('#')) return;
    if (line.has(" buffer on ") || line.has(" memory on "))
      test.buffer_location = osu_buffer_location(line);
    if (const int pairs = count_in(line.after("pairs: ")); pairs > 0) test.ranks = 2 * pairs;
    varied_window_ = varied_window_ || line.has("window size: varied");
    if (!varied_window_) return;
    // The second table of osu_mbw_mr -V holds the same measurements as message rates.
    skipping_ = skipping_ || line.has("message rate profile");
    if (skipping_ || !line.figure(1)) return;
    columns_ = {.time = npos, .bandwidth = line.words.size() - 1};
    log_.warn(line.number, "only the bandwidth of the widest window, {}, is imported",
              line.words.back());
  }

  void read_verdict(const LogLine& line) {
    if (skipping_) return;
    if (line.text.starts_with("failed: ") && columns_.validation != npos)
      log_.fail_rows_from(first_row_);
    if (!line.has("data validation error")) return;
    std::string_view size = line.after("message size ");
    size = size.substr(0, size.find_first_not_of("0123456789"));
    const auto bytes = figure_in(size);
    if (!bytes || bytes->value <= last_size_) return log_.fail_rows_from(first_row_);
    add({.line = line.number, .bytes = bytes->value, .validation = Validation::row_failed});
  }

  bool read_row(const LogLine& line) {
    const auto size = columns_.size == npos ? PrintedNumber{0, 0.5} : line.figure(0);
    if (!size || size->rounding != 0.5) return false;
    // Figures have two decimals, which tells them from other programs' output and from a cut row.
    const auto figure = line.figure(columns_.main());
    const bool failed = line.has(" fail") && (columns_.validation != npos || heading_.size() == 0);
    const bool is_whole = figure && figure->rounding < (line.may_be_cut ? 0.01 : 0.1);
    if (!is_whole && !(failed && line.figure(1))) return reject_row(line, size->value);
    if (size->value <= last_size_) {
      log_.warn(line.number, "the size is not above the one before it, so the row is left out");
      return true;
    }
    ImportedRow row{.line = line.number,
                    .bytes = line.figure(columns_.transmitted).value_or(*size).value,
                    .fastest_rank_us = line.extra_time(columns_.fastest),
                    .slowest_rank_us = line.extra_time(columns_.slowest),
                    .p99_us = line.extra_time(columns_.p99),
                    .validation = failed ? Validation::row_failed : Validation::no_error};
    if (is_whole) row.time_us = time_of(line, row.bytes, *figure);
    check(line, row);
    add(row);
    last_size_ = size->value;
    return true;
  }

  bool reject_row(const LogLine& line, double size) {
    const bool is_no_number =
        line.words.size() > 1 && (line.words[1].ends_with("nan") || line.words[1] == "inf");
    const bool is_row =
        columns_.size != npos && (size == 2 * last_size_ || line.figure(1) || is_no_number ||
                                  (line.words.size() == 2 && line.has(",")));
    if (is_row) log_.warn_of_cut_row(line.number);
    return is_row;
  }

  double time_of(const LogLine& line, double bytes, PrintedNumber figure) {
    if (columns_.main() == columns_.time) return figure.value;
    auto rate = line.figure(columns_.rate);
    if (rate) *rate = {rate->value / 1e6, rate->rounding / 1e6};
    return log_.streaming_time(line.number, bytes, figure, 1, rate);
  }

  void check(const LogLine& line, const ImportedRow& row) {
    if (row.failed()) return;
    if (columns_.validation != npos && !line.has(" pass"))
      log_.warn(line.number, "the row lacks the result of its validation");
    if (row.slowest_rank_us > 0 && (row.time_us < 0.99 * row.fastest_rank_us - 0.01 ||
                                    row.time_us > 1.01 * row.slowest_rank_us + 0.01))
      log_.warn(line.number, "the average is not between the row's minimum and maximum");
  }

  void add(const ImportedRow& row) {
    if (last_size_ < 0) log_.begin_table(setup_);
    last_size_ = row.bytes;
    test_has_rows_ = true;
    log_.add(row);
  }

  LogBuilder& log_;
  TableSetup setup_;
  int title_line_ = 0;  ///< Zero outside a test.
  std::size_t first_row_ = 0;
  bool test_has_rows_ = false;
  bool varied_window_ = false;
  bool skipping_ = false;
  Heading heading_;
  OsuColumns columns_;
  double last_size_ = -1;  ///< Negative before a table's first row.
};

}  // namespace

std::unique_ptr<LogReader> osu_reader(LogBuilder& log) { return std::make_unique<OsuReader>(log); }

}  // namespace gradex::analyze
