// nccl-tests and rccl-tests print a header, a list of devices, one table and a footer.
#include <algorithm>
#include <utility>

#include "analyze/import/nccl_rows.hpp"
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
    if (line.starts_with_digit()) return read_row(line);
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
    return header_ == NcclHeader::none && read_row(line);
  }

  void finish() override {
    if (std::exchange(stage_, NcclHeader::none) == NcclHeader::none) return;
    if (rows_) rows_->finish_row();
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
      rows_.emplace(run_, log_);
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
        std::string_view host = line.after(" on ");
        host = host.substr(0, host.find(' '));
        if (rows_) rows_->hosts.emplace(host);
        run_.devices[count_in(line.after("# rank "))] = {count_in(line.after(" group ")),
                                                         std::string{host}};
        return;
      }
      case NcclHeader::columns:
        if (rows_) rows_->read_heading(line);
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

  bool read_row(const LogLine& line) {
    if (stage_ == NcclHeader::none || !rows_ || !rows_->read(line)) return false;
    // Debug output from a host whose name starts with a digit is no sign of the table.
    if (!run_.rows.empty()) stage_ = NcclHeader::columns;
    return true;
  }

  LogBuilder& log_;
  NcclHeader header_ = NcclHeader::none;  ///< Of the line that recognises() saw last.
  NcclHeader stage_ = NcclHeader::none;   ///< How far the run has got; none outside a run.
  std::string mentioned_;
  NcclRun run_;
  std::optional<NcclRows> rows_;
};

}  // namespace

std::unique_ptr<LogReader> nccl_reader(LogBuilder& log) {
  return std::make_unique<NcclReader>(log);
}

}  // namespace gradex::analyze
