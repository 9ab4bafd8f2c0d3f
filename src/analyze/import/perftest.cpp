// perftest (ib_write_bw, ib_send_lat and the like) prints a title, settings and one table:
//
//                       RDMA_Write BW Test
//    #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]
//
// Its "MB/sec" is 2^20 bytes a second, which later versions print as "MiB/sec". The latency of a
// send or write is half a round trip, and that of a read or atomic operation is a whole one.
#include <array>
#include <utility>

#include "analyze/import/readers.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

constexpr std::array<std::string_view, 4> perftest_verbs{"write", "read", "send", "atomic"};

bool is_perftest_title(const LogLine& line) {
  const std::string_view first = line.words.front();
  return (first.starts_with("rdma_") || first == "send" || first == "atomic") &&
         line.words.back() == "test" && (line.has(" bw ") || line.has(" latency "));
}

bool is_perftest_heading(const LogLine& line) {
  return line.has("#bytes ") && line.has("#iterations ");
}

/// What the lines before a table say about it.
struct PerftestRun {
  std::string_view verb;
  bool bidirectional = false;
  bool on_device = false;
  bool on_one_node = false;
  int title_line = 0;

  void read_command(const LogLine& line) {
    for (const std::string_view name : perftest_verbs) {
      if (!line.has(fmt::format("ib_{}_bw", name)) && !line.has(fmt::format("ib_{}_lat", name)))
        continue;
      *this = {.verb = name,
               .bidirectional =
                   line.has(" -b ") || line.text.ends_with(" -b") || line.has("--bidirectional"),
               .on_device = line.has("--use_cuda") || line.has("--use_rocm"),
               .on_one_node = line.has(" localhost") || line.has(" 127.0.0.1")};
    }
  }

  /// A send is two-sided like MPI's, so it has the same names. The others are one-sided.
  std::string test_name(bool of_latency) const {
    const char* streamed = bidirectional ? "bibandwidth" : "bandwidth";
    if (verb == "send") return of_latency ? "pingpong" : streamed;
    return fmt::format("{}-{}", verb, of_latency ? "latency" : streamed);
  }
};

class PerftestReader : public LogReader {
 public:
  explicit PerftestReader(LogBuilder& log) : log_{log} {}

  bool recognises(const LogLine& line) override {
    if (line.has("ib_")) next_.read_command(line);
    if (line.has("gpu buffer") ? !line.has("deallocating") : line.has(" memory : on"))
      next_.on_device = true;
    return is_perftest_title(line) || is_perftest_heading(line);
  }

  bool read(const LogLine& line) override {
    if (line.starts_with_digit()) return skipping_ || (column_count_ > 0 && read_row(line));
    if (is_perftest_title(line)) {
      finish();
      for (const std::string_view verb : perftest_verbs) {
        if (line.words.front().find(verb) != npos) next_.verb = verb;
      }
      next_.bidirectional = line.has("bidirectional");
      next_.title_line = line.number;
    } else if (is_perftest_heading(line)) {
      read_heading(line);
    }
    return false;
  }

  bool hides_row(const LogLine& line) const override {
    return !skipping_ && line.ends_in_row(column_count_);
  }

  void finish() override {
    if (const int line = std::exchange(next_.title_line, 0); line > 0)
      log_.warn_of_empty_test(line, line == heading_line_);
    log_.end_test(std::exchange(heading_line_, 0));
    column_count_ = 0;
    skipping_ = false;
  }

 private:
  void read_heading(const LogLine& line) {
    const PerftestRun run = std::exchange(next_, {});
    const Heading heading{
        line, [](std::string_view word) { return word.starts_with('#') || word.ends_with(']'); }};
    column_count_ = heading.size();
    const std::size_t median = heading.find({"t_typical[usec]"});
    time_ = median != npos ? median : heading.find({"t_avg[usec]"});
    p99_ = heading.find({"99% percentile[usec]"});
    bandwidth_ = heading.find({"average[mb/sec]", "average[mib/sec]", "average[gb/sec]"});
    rate_ = heading.find({"msgrate[mpps]"});
    bytes_per_us_ = line.has("average[gb/sec]") ? 125 : 0x1p20 / 1e6;
    skipping_ = run.verb.empty() || std::min(time_, bandwidth_) == npos;
    if (skipping_)
      return log_.warn(line.number,
                       "this table lacks its title, or has no bandwidth and no times in "
                       "microseconds, and is left out");
    const bool is_halved = run.verb == "send" || run.verb == "write";
    const std::string latency = fmt::format("{} {}round trip", median != npos ? "median" : "mean",
                                            is_halved ? "half " : "");
    log_.begin_table(
        {.test = {.tool = "perftest",
                  .collective = run.test_name(time_ != npos),
                  .algorithm = "verbs",
                  .ranks = 2,
                  .buffer_location = run.on_device ? "device" : "",
                  .statistic = time_ != npos ? latency : "size over mean streaming bandwidth"},
         .inferred = {.nodes = run.on_one_node ? 1 : 0}});
    next_.title_line = heading_line_ = line.number;
  }

  bool read_row(const LogLine& line) {
    const auto size = line.figure(0);
    if (!size || (line.words.size() > 1 && !line.figure(1))) return false;
    next_.title_line = 0;
    const auto figure = line.figure(std::min(time_, bandwidth_));
    if (!figure || line.words.size() < column_count_ ||
        (line.may_be_cut && figure->rounding > 0.01)) {
      log_.warn_of_cut_row(line.number);
      return true;
    }
    log_.add({.line = line.number,
              .bytes = size->value,
              .time_us = time_ != npos ? figure->value
                                       : log_.streaming_time(line.number, size->value, *figure,
                                                             bytes_per_us_, line.figure(rate_)),
              .p99_us = line.extra_time(p99_)});
    return true;
  }

  LogBuilder& log_;
  PerftestRun next_;
  int heading_line_ = 0;
  bool skipping_ = false;
  std::size_t column_count_ = 0;
  std::size_t time_ = npos;
  std::size_t p99_ = npos;
  std::size_t bandwidth_ = npos;
  std::size_t rate_ = npos;
  double bytes_per_us_ = 1;
};

}  // namespace

std::unique_ptr<LogReader> perftest_reader(LogBuilder& log) {
  return std::make_unique<PerftestReader>(log);
}

}  // namespace gradex::analyze
