#include "results/result_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/text.hpp"

namespace gradex {
namespace {

constexpr int deepest_record = 32;

/// Discarded where the text is no JSON.
Record parse_record(std::string_view text) {
  const auto on_value = [](int depth, Record::parse_event_t, Record& value) {
    if (depth > deepest_record)
      fail("the record nests past the limit of {} levels", deepest_record);
    if (value.is_number_float()) value = plain_number(value);
    return true;
  };
  return Record::parse(text, on_value, false);
}

}  // namespace

Record plain_number(double number) {
  constexpr double largest_exact = 0x1p53;
  if (number != std::trunc(number) || std::abs(number) > largest_exact) return number;
  if (number < 0) return static_cast<std::int64_t>(number);
  return static_cast<std::uint64_t>(number);
}

ResultFile ResultFile::read(const std::string& path) {
  return ResultFile{TextFile::read(path, most_result_file_bytes)};
}

ResultFile::ResultFile(const TextFile& file) : name_{file.name()} {
  std::vector<TextLine> lines = file.lines();
  std::erase_if(lines, [](const TextLine& line) {
    return !line.text.starts_with('{') && line.text.find("\"record\"") == npos;
  });
  for (const TextLine& line : lines) {
    blame(file.place(line.number), [&] {
      Record record = parse_record(line.text);
      if (!record.is_discarded()) return add(line.number, std::move(record));
      if (&line == &lines.back()) return;
      fail("'{}' is no whole JSON record; {}", excerpt(line.text),
           line.text == "{" ? "put each on one line, as 'jq -c' does" : "mend or delete the line");
    });
  }
  if (lines_.empty()) {
    fail("{} holds no records; give the JSON Lines of --output FILE.jsonl, not a table or CSV",
         name_);
  }
}

void ResultFile::add(int number, Record record) {
  if (!record.is_object() || !record.value("record", Record{}).is_string())
    fail("the line has no key \"record\", so gradex did not write it");
  const bool starts_run = record.at("record") == "run";
  if (!starts_run && lines_.empty()) fail("the file lacks its first line, the 'run' record");
  if (const Record format = record.value("format", Record{});
      starts_run && format != format_version) {
    fail("the format is {}, and this gradex reads {}; use the release that wrote it",
         excerpt(format.dump()), format_version);
  }
  const std::size_t run = starts_run ? lines_.size() : lines_.back().run;
  lines_.push_back({number, std::move(record), run});
}

bool ResultFile::is_complete() const {
  const auto runs = std::count_if(lines_.begin(), lines_.end(),
                                  [](const Line& line) { return line.type() == "run"; });
  return runs == std::count_if(lines_.begin(), lines_.end(), [](const Line& line) {
           return line.type() == "end" && line.record.value("status", Record{}) == "complete";
         });
}

std::string ResultFile::reason_of(const Record::exception& error) {
  const std::string_view what = error.what();
  return std::string{trim(what.substr(what.find(']') + 1))};
}

bool outran_its_machine(const Record& run) {
  return run.contains("emulation") && !run.at("emulation").value("rate_carried", true);
}

}  // namespace gradex
