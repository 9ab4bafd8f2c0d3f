#include "records/result_file.hpp"

#include <cmath>
#include <cstdint>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace gradex::records {
namespace {

constexpr int max_record_depth = 32;

/// JSON tools write 1024.0 for 1024, which must read as the same size.
void convert_if_integral(Json& value) {
  constexpr double largest_exact = 0x1p53;
  const double number = value;
  if (number == std::trunc(number) && std::abs(number) <= largest_exact)
    value = static_cast<std::int64_t>(number);
}

/// Returns a discarded value if the text is not valid JSON.
Json parse_line(std::string_view text) {
  const auto on_value = [](int depth, Json::parse_event_t, Json& value) {
    if (depth > max_record_depth)
      fail("the record nests past the limit of {} levels", max_record_depth);
    if (value.is_number_float()) convert_if_integral(value);
    return true;
  };
  return Json::parse(text, on_value, false);
}

void require_readable(const Json& json, bool is_first) {
  if (!json.is_object() || !json.value("record", Json{}).is_string())
    fail("the line has no key \"record\", so gradex did not write it");
  if (json.at("record") != RunRecord::type) {
    if (is_first) fail("the file lacks its first line, the 'run' record");
  } else if (const Json format = json.value("format", Json{}); format != format_version) {
    fail("the format is {}, and this gradex reads {}; use the release that wrote it",
         excerpt(format.dump()), format_version);
  }
}

}  // namespace

bool RecordedRun::is_complete() const {
  const std::vector<EndRecord> ends = all<EndRecord>();
  return !ends.empty() && ends.back().status == Ending::complete;
}

ResultFile ResultFile::read(const std::string& path) {
  return ResultFile{TextFile::read(path, max_result_file_bytes)};
}

ResultFile::ResultFile(const TextFile& file) : name{file.name()} {
  std::vector<TextLine> lines = file.lines();
  std::erase_if(lines, [](const TextLine& line) {
    return !line.text.starts_with('{') && line.text.find("\"record\"") == npos;
  });
  for (const TextLine& line : lines) {
    const std::string place = file.place(line.number);
    Json json = with_context(place, [&] { return parse_line(line.text); });
    if (json.is_discarded() && &line == &lines.back()) break;
    if (json.is_discarded()) {
      fail("{}: '{}' is not a complete JSON record; {}", place, excerpt(line.text),
           line.text == "{" ? "put each on one line, as 'jq -c' does" : "fix or delete the line");
    }
    with_context(place, [&] { require_readable(json, runs.empty()); });
    Record record{std::move(json), place};
    if (record.is<RunRecord>()) runs.push_back({name, record.as<RunRecord>()});
    runs.back().records.push_back(std::move(record));
    runs.back().lines.push_back(line.number);
  }
  if (runs.empty()) {
    fail("{} holds no records; give the JSON Lines of --output FILE.jsonl, not a table or CSV",
         name);
  }
}

}  // namespace gradex::records
