#include "results/output.hpp"

#include "core/text.hpp"

namespace gradex {

Output::Output(const OutputOptions& options, CsvLayout csv)
    : screen_format_{options.format}, csv_{std::move(csv)} {
  if (options.path) {
    file_.emplace(*options.path, options.overwrite);
    if (lower(*options.path).ends_with(".csv")) {
      file_format_ = Format::csv;
      file_->write(csv_.header());
    }
  }
  if (screen_format_ == Format::csv) write_standard_output(csv_.header());
}

void Output::record(const Record& record) {
  const std::scoped_lock lock{mutex_};
  if (!ended_) write(record);
}

void Output::text(std::string_view text) {
  const std::scoped_lock lock{mutex_};
  if (!ended_ && screen_format_ == Format::table) write_standard_output(text);
}

void Output::end(Ending ending, std::string_view reason) {
  const std::scoped_lock lock{mutex_};
  if (std::exchange(ended_, true)) return;
  Record record{{"record", "end"}, {"status", ending_names[ending]}};
  if (!reason.empty()) record["reason"] = reason;
  write(record);
}

void Output::write(const Record& record) {
  const auto line = [&](Format format) {
    return format == Format::csv ? csv_.row(record) : to_json_line(record);
  };
  if (file_) file_->write(line(file_format_));
  if (screen_format_ != Format::table) write_standard_output(line(screen_format_));
}

}  // namespace gradex
