// nccl-tests and rccl-tests print a header, a list of devices, one table and a footer. A row is
//
//   size count type [redop] [root] OUT-OF-PLACE IN-PLACE [timestamp]
//
// and each of the two halves has the columns
//
//   time|cputime algbw busbw #wrong|error [i_min i_max i_p99 i_cv%]
//
// A row is printed in three parts, so NCCL's debug output can land inside it. The rest of the row
// then follows on a later line.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "analyze/import/nccl_run.hpp"
#include "analyze/import/readers.hpp"
#include "analyze/import/test_names.hpp"
#include "core/text.hpp"

namespace gradex::analyze {
namespace {

/// The lines of the header, in the order in which they are printed.
enum class NcclHeader { none, version, program, settings, device, halves, columns };

NcclHeader nccl_header_in(const LogLine& line) {
  if (line.has("nccl info")) return NcclHeader::none;
  if (line.has("ccl-tests version ") || line.has("ccl-tests: version ")) return NcclHeader::version;
  if (line.has("collective test starting:")) return NcclHeader::program;
  if (line.has("nthread ") && line.has("ngpus ")) return NcclHeader::settings;
  if (line.has("# rank ") && line.has(" pid ") && line.has(" on ")) return NcclHeader::device;
  if (line.has("out-of-place") && line.has(" in-place")) return NcclHeader::halves;
  return line.has("size count ") && line.has(" algbw busbw") ? NcclHeader::columns
                                                             : NcclHeader::none;
}

/// The places of the columns within each half of a row.
struct NcclColumns {
  bool has_root = false;
  std::size_t width = 4;
  std::size_t algbw = 1;
  std::size_t busbw = 2;
  std::size_t wrong = 3;
  std::size_t p99 = npos;
};

std::optional<NcclColumns> nccl_columns(const LogLine& line) {
  const auto is_time = [](std::string_view word) { return word == "time" || word == "cputime"; };
  const auto first = std::find_if(line.words.begin(), line.words.end(), is_time);
  if (first == line.words.end()) return std::nullopt;
  const auto second = std::find_if(first + 1, line.words.end(), is_time);
  const auto place = [&](std::string_view name) {
    const auto found = std::find(first, second, name);
    return found == second ? npos : static_cast<std::size_t>(found - first);
  };
  const NcclColumns columns{.has_root = line.has(" root "),
                            .width = static_cast<std::size_t>(second - first),
                            .algbw = place("algbw"),
                            .busbw = place("busbw"),
                            .wrong = std::min(place("#wrong"), place("error")),
                            .p99 = place("i_p99")};
  if (second == line.words.end() || columns.algbw == npos || columns.busbw == npos)
    return std::nullopt;
  return columns;
}

/// Debug output starts with "host:pid:thread", which is joined to the last cell before it.
std::string_view cell_before_host(std::string_view word) {
  constexpr std::array<std::string_view, 19> cells{
      "sum",   "prod",  "max",    "min",   "avg",    "mulsum", "none",  "n/a",    "-1",      "int8",
      "uint8", "int32", "uint32", "int64", "uint64", "half",   "float", "double", "bfloat16"};
  for (const std::string_view cell : cells) {
    if (word.starts_with(cell)) return cell;
  }
  if (word.size() > 5 && word[1] == 'e' && (word[2] == '-' || word[2] == '+'))
    return word.substr(0, 5);
  if (word.starts_with('0') && !word.starts_with("0.")) return "0";
  return word.substr(0, word.find_first_not_of("0123456789."));
}

class NcclReader : public LogReader {
 public:
  explicit NcclReader(LogBuilder& log) : log_{log} {}

  bool recognises(const LogLine& line) override {
    header_ = nccl_header_in(line);
    if (header_ == NcclHeader::none && line.has("_perf") && !line.has("concluded"))
      mentioned_ = nccl_program_in(line.text);
    return header_ != NcclHeader::none;
  }

  bool read(const LogLine& line) override {
    if (line.starts_with_digit()) return stage_ != NcclHeader::none && read_cells(line);
    if (header_ != NcclHeader::none) read_header(line);
    if (line.has("avg bus bandwidth") && line.has("failed"))
      log_.warn(line.number,
                "the average bus bandwidth is below the minimum that the test was given");
    if (stage_ == NcclHeader::none) return false;
    if (line.text.starts_with("rccl version")) run_.library = "rccl";
    if (stage_ == NcclHeader::device && header_ == NcclHeader::none && line.words.size() <= 2 &&
        line.has("..."))
      run_.device_list_is_cut = true;
    if (line.has("out of bounds values")) {
      run_.footer_failed = line.has("failed") || count_in(line.after(": ")) > 0;
      finish();
    }
    return false;
  }

  void finish() override {
    if (std::exchange(stage_, NcclHeader::none) == NcclHeader::none) return;
    drop_unfinished_row();
    add_nccl_run(run_, log_);
  }

 private:
  void read_header(const LogLine& line) {
    // rccl-tests prints its version after the settings.
    const bool is_late_version = line.has("rccl-tests") && stage_ == NcclHeader::settings;
    const bool restarts = header_ < NcclHeader::device
                              ? header_ <= stage_
                              : header_ == NcclHeader::device && header_ < stage_;
    if (stage_ == NcclHeader::none || (restarts && !is_late_version)) {
      finish();
      run_ = {.line = line.number,
              .mentioned_collective = std::exchange(mentioned_, ""),
              .launch = log_.take_launch(line.number)};
      columns_.reset();
    }
    stage_ = std::max(stage_, header_);
    switch (header_) {
      case NcclHeader::version:
        return read_version(line);
      case NcclHeader::program:
        return read_program(line.words.back());
      case NcclHeader::settings:
        run_.gpus_per_process = std::clamp(count_in(line.after("nthread ")), 1, 4096) *
                                std::clamp(count_in(line.after("ngpus ")), 1, 4096);
        return;
      case NcclHeader::device: {
        const std::string_view host = line.after(" on ");
        run_.devices[count_in(line.after("# rank "))] = {
            count_in(line.after(" group ")), std::string{host.substr(0, host.find(' '))}};
        return;
      }
      case NcclHeader::columns:
        columns_ = nccl_columns(line);
        run_.has_cpu_times = line.has(" cputime ");
        run_.has_error_column = line.has(" error ");
        return;
      default:
        return;
    }
  }

  void read_version(const LogLine& line) {
    if (line.has("rccl-tests")) run_.library = "rccl";
    const std::string_view version = line.after("version ");
    run_.tool = fmt::format("{}-tests {}", run_.library, version.substr(0, version.find(' ')));
  }

  void read_program(std::string_view program) {
    run_.stated_collective = nccl_program_in(program);
    if (run_.stated_collective.empty())
      run_.stated_collective = usual_collective(program.substr(0, program.find("_perf")));
  }

  bool read_cells(const LogLine& line) {
    const auto size = line.figure(0);
    if (!size) return false;
    const bool starts_row = line.words.size() > 2 && size->rounding == 0.5 && line.figure(1) &&
                            std::isalpha(static_cast<unsigned char>(line.words[2][0])) != 0;
    if (starts_row) {
      drop_unfinished_row();
      row_ = {.line = line.number, .bytes = size->value};
      stage_ = NcclHeader::columns;
    } else if (row_.line == 0) {
      return false;
    }
    for (std::size_t i = starts_row ? 2 : 0; i < line.words.size(); ++i) {
      const std::string_view word = line.words[i];
      const bool has_debug_output = word.find(':') != npos;
      if (!add_cell(has_debug_output ? cell_before_host(word) : word) || has_debug_output) break;
    }
    complete_row();
    return true;
  }

  /// Returns false if the word cannot be the row's next cell.
  bool add_cell(std::string_view word) {
    if (word.empty()) return false;
    if (const auto figure = figure_in(word)) {
      cells_.push_back(*figure);
    } else if (word == "-1" && cells_.empty()) {
      cells_.emplace_back();
      row_has_root_ = true;
    } else if (word == "n/a") {
      cells_.emplace_back();
    } else if (word == "inf" || word.ends_with("nan")) {
      cells_.push_back({HUGE_VAL, 0});
    } else if (row_.dtype.empty()) {
      row_.dtype = usual_type(word);
    } else if (cells_.empty() && row_.operation.empty()) {
      row_.operation = word;
    } else {
      return false;
    }
    return true;
  }

  void complete_row() {
    // Without a heading, the number of cells tells the layouts apart.
    const NcclColumns columns = columns_.value_or(
        NcclColumns{.has_root = cells_.size() % 2 == 1, .width = cells_.size() >= 16 ? 8U : 4U});
    const std::size_t first = columns.has_root || row_has_root_ ? 1 : 0;
    if (cells_.size() < first + 2 * columns.width) return;
    const auto half = [&](std::size_t start) {
      const auto cell = [&](std::size_t place) {
        return place == npos ? PrintedNumber{} : cells_[start + place];
      };
      return NcclTiming{cell(0), cell(columns.algbw), cell(columns.busbw), cell(columns.wrong),
                        cell(columns.p99).value};
    };
    row_.out_of_place = half(first);
    row_.in_place = half(first + columns.width);
    run_.rows.push_back(std::exchange(row_, {}));
    drop_unfinished_row();
  }

  void drop_unfinished_row() {
    // A row that reported wrong results before it was cut is kept, since it needs no time.
    if (row_.line > 0 && columns_ && columns_->wrong != npos) {
      const std::size_t first = columns_->has_root || row_has_root_ ? 1 : 0;
      const std::size_t wrong = first + columns_->wrong;
      if (wrong < cells_.size() && cells_[wrong].value >= 1 && !run_.has_error_column) {
        row_.out_of_place.wrong = cells_[wrong];
        run_.rows.push_back(std::exchange(row_, {}));
      }
    }
    if (row_.line > 0) log_.warn_of_cut_row(std::exchange(row_.line, 0));
    cells_.clear();
    row_has_root_ = false;
  }

  LogBuilder& log_;
  NcclHeader header_ = NcclHeader::none;  ///< Of the line that recognises() saw last.
  NcclHeader stage_ = NcclHeader::none;   ///< How far the run has got; none outside a run.
  std::string mentioned_;
  NcclRun run_;
  std::optional<NcclColumns> columns_;
  NcclRow row_;  ///< Its line is zero unless a row is being read.
  std::vector<PrintedNumber> cells_;
  bool row_has_root_ = false;
};

}  // namespace

std::unique_ptr<LogReader> nccl_reader(LogBuilder& log) {
  return std::make_unique<NcclReader>(log);
}

}  // namespace gradex::analyze
