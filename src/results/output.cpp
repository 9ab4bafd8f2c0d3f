#include "results/output.hpp"

#include <filesystem>

#include "core/text.hpp"

namespace gradex {

Output::Output(const OutputOptions& options, CsvLayout csv, const RowUnits& units)
    : screen_format_{options.format}, csv_{std::move(csv)} {
  if (options.path && options.resume) {
    file_.emplace(*options.path, OutputFile::Existing::keep);
    file_held_ = std::filesystem::file_size(*options.path) > 0;
    if (file_held_) resumption_.emplace(ResultFile::read(*options.path), units);
  } else if (options.path) {
    file_.emplace(*options.path, options.overwrite);
    if (lower(*options.path).ends_with(".csv")) {
      file_format_ = Format::csv;
      file_->write(csv_.header());
    }
  }
  if (screen_format_ == Format::csv) write_standard_output(csv_.header());
}

void Output::begin(const Record& run) {
  if (!resumption_) return record(run);
  const std::scoped_lock lock{mutex_};
  if (ended_) return;
  resumption_->require_same_setting(run);
  file_->keep_lines(resumption_->kept_lines);
  file_held_ = false;
  resume_mark_ = Record{{"record", "resume"}, {"time", run.at("time")}};
  if (run.contains("slurm")) (*resume_mark_)["slurm"] = run.at("slurm");
  write({&resumption_->earlier_run, 1}, false);
}

std::vector<Record> Output::recall(const std::string& unit) {
  const std::scoped_lock lock{mutex_};
  if (ended_ || !resumption_ || !resumption_->finished.contains(unit)) return {};
  write(resumption_->finished.at(unit), false);
  return resumption_->finished.at(unit);
}

void Output::rows(std::span<const Record> records) {
  const std::scoped_lock lock{mutex_};
  if (ended_) return;
  if (const auto mark = std::exchange(resume_mark_, std::nullopt)) write({&*mark, 1});
  write(records);
}

void Output::record(const Record& record) {
  const std::scoped_lock lock{mutex_};
  if (!ended_) write({&record, 1});
}

void Output::text(std::string_view text) {
  const std::scoped_lock lock{mutex_};
  if (!ended_ && screen_format_ == Format::table) write_standard_output(text);
}

void Output::end(Ending ending, std::string_view reason, const Record& facts) {
  const std::scoped_lock lock{mutex_};
  if (std::exchange(ended_, true)) return;
  Record record{{"record", "end"}, {"status", ending_names[ending]}};
  if (!reason.empty()) record["reason"] = reason;
  record.update(facts);
  write({&record, 1});
}

void Output::write(std::span<const Record> records, bool to_file) {
  const auto lines = [&](Format format) {
    std::string text;
    for (const Record& record : records)
      text += format == Format::csv ? csv_.row(record) : to_json_line(record);
    return text;
  };
  if (file_ && to_file && !file_held_) file_->write(lines(file_format_));
  if (screen_format_ != Format::table) write_standard_output(lines(screen_format_));
}

}  // namespace gradex
