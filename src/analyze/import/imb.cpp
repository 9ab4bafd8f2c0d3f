// The Intel MPI Benchmarks print a banner with the version and the data types, and then a table for
// each benchmark and number of processes:
//
//   # Benchmarking Allreduce
//   # #processes = 8
//          #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]      defects
//
// The version decides two things. A megabyte is 2^20 bytes before IMB 2017 and 10^6 since. The size
// of a reduce-scatter is the whole buffer's before IMB 2019, and one rank's block since.
#include <algorithm>

#include "analyze/import/readers.hpp"
#include "analyze/import/test_names.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

bool is_imb_banner(const LogLine& line) {
  return line.has("mpi benchmark") && line.has("intel") && line.text.starts_with('#');
}
bool is_imb_title(const LogLine& line) { return line.has("# benchmarking "); }
bool is_imb_heading(const LogLine& line) { return line.has("#repetitions "); }

/// What the banner says about all the tables after it.
struct ImbRun {
  std::string tool = "imb";
  int year = 0;  ///< Zero if it is not known. Versions 2 to 4 count as years before 2017.
  std::string dtype = "byte";
  std::string reduced_dtype = "f32";
  std::string operation = "sum";
  std::string buffer_location = "host";
  JobSize job;

  void read_version(const LogLine& banner) {
    for (const std::string_view word : banner.words) {
      year = count_in(word.substr(word.starts_with('v') ? 1 : 0));
      if (year == 0) continue;
      tool = fmt::format("imb {}", word.substr(0, word.find(',')));
      return;
    }
  }

  void read_setting(const LogLine& line) {
    const std::string_view value = line.words.back();
    if (line.has("mpi_datatype :")) dtype = usual_type(value);
    if (line.has("mpi_datatype for reductions")) reduced_dtype = usual_type(value);
    if (line.has("mpi_op :")) operation = value.substr(value.find('_') + 1);
    const std::string_view memory = line.after("-mem_alloc_type ");
    if (memory.starts_with("device")) buffer_location = "device";
    if (memory.starts_with("shared")) buffer_location = "managed";
  }

  double megabyte() const { return year > 0 && year < 2017 ? 0x1p20 : 1e6; }
};

struct ImbColumns {
  std::size_t count = 0;
  std::size_t bytes = npos;
  std::size_t time = npos;
  std::size_t fastest = npos;
  std::size_t mean = npos;
  std::size_t bandwidth = npos;
  std::size_t rate = npos;
  std::size_t defects = npos;
};

/// How many times the size a benchmark's Mbytes/sec counts. Zero where gradex does not check it.
int imb_messages_counted(std::string_view name) {
  if (name.starts_with("pingp")) return 1;
  if (name == "sendrecv") return 2;
  return name == "exchange" ? 4 : 0;
}

/// Null unless the row says that IMB gave up on its size.
const char* imb_skip_reason(const LogLine& line) {
  if (line.has("time-out")) return "the benchmark ran out of time (time-out)";
  if (line.has("out-of-mem")) return "the benchmark ran out of memory (out-of-mem)";
  return line.has("int-overflow") ? "the size is too large for the benchmark (int-overflow)"
                                  : nullptr;
}

class ImbReader : public LogReader {
 public:
  explicit ImbReader(LogBuilder& log) : log_{log} {}

  bool recognises(const LogLine& line) override {
    return is_imb_banner(line) || is_imb_title(line) || is_imb_heading(line);
  }

  bool read(const LogLine& line) override {
    if (line.starts_with_digit()) return skipping_ || (columns_.count > 0 && read_row(line));
    if (is_imb_banner(line)) {
      finish();
      run_ = {.job = log_.take_launch(line.number)};
      run_.read_version(line);
    } else if (is_imb_title(line)) {
      begin_test(line);
    } else if (is_imb_heading(line)) {
      read_heading(line);
    } else if (line.has("entering mpi_finalize")) {
      finish();
    } else if (title_line_ > 0) {
      read_processes(line);
    } else {
      run_.read_setting(line);
    }
    return false;
  }

  bool hides_row(const LogLine& line) const override {
    return !skipping_ && line.ends_in_row(columns_.count);
  }

  void finish() override {
    if (title_line_ > 0 && !has_rows_ && !skipping_)
      log_.warn_of_empty_test(title_line_, columns_.count > 0);
    log_.end_test(title_line_);
    title_line_ = 0;
    columns_ = {};
    skipping_ = has_rows_ = false;
  }

 private:
  void begin_test(const LogLine& line) {
    finish();
    title_line_ = line.number;
    if (const JobSize job = log_.take_launch(line.number); job != JobSize{}) run_.job = job;
    std::string_view name = line.after("# benchmarking ");
    name = name.substr(0, name.find(' '));
    if (name.starts_with("multi-")) name.remove_prefix(6);
    if (name.ends_with("_pure")) name.remove_suffix(5);
    const bool nonblocking =
        name.starts_with('i') && is_collective(usual_collective(name.substr(1)));
    const std::string collective = usual_collective(name.substr(nonblocking ? 1 : 0));
    const bool scatters = collective.starts_with("reduce-scatter");
    if (scatters && run_.year == 0)
      log_.warn(line.number,
                "the log lacks its version, so the sizes are taken as one rank's "
                "block, as they are since IMB 2019");
    setup_ = {.test = {.tool = run_.tool,
                       .collective = collective,
                       .algorithm = nonblocking ? "mpi-nonblocking" : "mpi",
                       .dtype = is_reduction(collective) ? run_.reduced_dtype : run_.dtype,
                       .operation = run_.operation,
                       .buffer_location = run_.buffer_location},
              .inferred = run_.job,
              .sizes_are_per_rank = has_block_per_rank(collective) ||
                                    (scatters && (run_.year == 0 || run_.year >= 2019))};
    aggregate_ = false;
  }

  void read_processes(const LogLine& line) {
    ImportedTest& test = setup_.test;
    if (const int ranks = count_in(line.after("#processes = ")); ranks > 0) test.ranks = ranks;
    if (const int ranks = count_in(line.after(" groups of ")); ranks > 0) {
      test.ranks = ranks;
      test.concurrent_groups = std::max(count_in(line.after("( ")), 1);
    }
    if (line.has("additional process") && setup_.inferred.ranks == 0)
      setup_.inferred.ranks = test.ranks + count_in(line.after("( "));
    aggregate_ = aggregate_ || line.has("mode: aggregate");
  }

  void read_heading(const LogLine& line) {
    const Heading heading{line, [](std::string_view) { return true; }};
    const std::size_t slowest = heading.find({"t_max[usec]"});
    columns_ = {.count = heading.size(),
                .bytes = heading.find({"#bytes"}),
                .time = heading.find({"t_max[usec]", "t[usec]", "t_pure[usec]"}),
                .fastest = heading.find({"t_min[usec]"}),
                .mean = heading.find({"t_avg[usec]"}),
                .bandwidth = heading.find({"mbytes/sec"}),
                .rate = heading.find({"msg/sec"}),
                .defects = heading.find({"defects"})};
    skipping_ = title_line_ == 0 || std::min(columns_.time, columns_.bandwidth) == npos;
    if (skipping_)
      return log_.warn(line.number, "this table lacks its title or its times, and is left out");
    std::string& statistic = setup_.test.statistic;
    if (slowest != npos) {
      statistic = "slowest rank's mean";
    } else if (columns_.time == npos) {
      statistic = "size over mean streaming bandwidth";
    } else if (line.has("t_pure")) {
      statistic = "mean without computation";
    } else {
      statistic = setup_.test.collective.starts_with("pingpong") ? "mean half round trip" : "mean";
    }
    if (aggregate_) statistic += " of aggregated transfers";
    log_.begin_table(setup_);
  }

  bool read_row(const LogLine& line) {
    if (!line.figure(0)) return false;
    if (const char* reason = imb_skip_reason(line)) {
      has_rows_ = true;
      const auto size = columns_.bytes == npos ? PrintedNumber{} : line.figure(columns_.bytes);
      size ? log_.add({.line = line.number, .bytes = size->value, .skip_reason = reason})
           : log_.warn_of_cut_row(line.number);
      return true;
    }
    if (line.words.size() > 1 && !line.figure(1)) return false;
    const bool failed = columns_.defects < line.words.size() &&
                        line.figure(columns_.defects).value_or(PrintedNumber{1}).value > 0;
    const auto size = columns_.bytes == npos ? PrintedNumber{} : line.figure(columns_.bytes);
    const auto figure = line.figure(std::min(columns_.time, columns_.bandwidth));
    if (!size || !figure || !(failed || is_whole(line))) {
      log_.warn_of_cut_row(line.number);
      return true;
    }
    ImportedRow row{.line = line.number,
                    .bytes = size->value,
                    .time_us = figure->value,
                    .fastest_rank_us = line.extra_time(columns_.fastest),
                    .mean_rank_us = line.extra_time(columns_.mean),
                    .validation = failed ? Validation::row_failed : Validation::no_error};
    if (columns_.time == npos) {
      auto rate = line.figure(columns_.rate);
      if (rate) *rate = {rate->value / 1e6, 2 * rate->rounding / 1e6};
      row.time_us =
          log_.streaming_time(line.number, row.bytes, *figure, run_.megabyte() / 1e6, rate);
    } else {
      check(line, row, *figure);
    }
    has_rows_ = true;
    log_.add(row);
    return true;
  }

  /// All columns but the message rate have two decimals, so a cut in the last one shows.
  bool is_whole(const LogLine& line) const {
    const std::size_t last = columns_.count - 1;
    const auto figure = line.figure(last);
    return figure && (!line.may_be_cut || last == columns_.rate || figure->rounding < 0.01);
  }

  void check(const LogLine& line, const ImportedRow& row, PrintedNumber time) {
    if (row.mean_rank_us > 1.01 * time.high() || row.fastest_rank_us > 1.01 * time.high())
      log_.warn(line.number, "t_max is below t_min or t_avg");
    const double bytes = row.bytes * imb_messages_counted(setup_.test.collective);
    const auto bandwidth = line.figure(columns_.bandwidth);
    // IMB-P2P, which also prints a message rate, counts the bandwidth of all pairs.
    if (bytes == 0 || !bandwidth || columns_.rate != npos) return;
    if (!is_product(time, *bandwidth, bytes) && !is_product(time, *bandwidth, bytes * 1e6 / 0x1p20))
      log_.warn(line.number, "the time disagrees with Mbytes/sec, and the time is used");
  }

  LogBuilder& log_;
  ImbRun run_;
  TableSetup setup_;
  int title_line_ = 0;  ///< Zero outside a test.
  bool aggregate_ = false;
  bool has_rows_ = false;
  bool skipping_ = false;
  ImbColumns columns_;
};

}  // namespace

std::unique_ptr<LogReader> imb_reader(LogBuilder& log) { return std::make_unique<ImbReader>(log); }

}  // namespace gradex::analyze
