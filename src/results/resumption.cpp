#include "results/resumption.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace gradex {
namespace {

/// JSON tools respell numbers, as 1024.0 for 1024, and shorten fractions. This undoes both.
Record comparable(Record value) {
  if (value.is_structured()) {
    for (Record& item : value) item = comparable(std::move(item));
  } else if (value.is_number_float()) {
    const double number = value;
    value = plain_number(number == std::trunc(number) ? number : rounded(number));
  }
  return value;
}

/// A unit's key, with each word that is a number made comparable.
std::string comparable_unit(const std::string& unit) {
  std::string key;
  for (const std::string& word : split(unit, ' ')) {
    const Record value = Record::parse(word, nullptr, false);
    key += (value.is_number() ? comparable(value).dump() : word) + " ";
  }
  return key;
}

bool is_cut_in_first_line(std::string_view text) {
  constexpr std::string_view start = R"({"record":"run","format":)";
  return start.starts_with(text.substr(0, start.size())) && text.find('\n') == npos &&
         !Record::accept(text);
}

/// A `run` record as flat keys, without those that differ between runs of one set-up.
std::map<std::string, std::string> set_up_in(const Record& run) {
  static const std::set<std::string> passing{"time", "command", "slurm", "trial_share"};
  std::map<std::string, std::string> keys;
  for (const auto& entry : run.items()) {
    if (passing.contains(entry.key()) || entry.value().is_null()) continue;
    const Record& value = entry.value();
    if (value.is_object()) {
      keys.merge(set_up_in(value));
    } else {
      keys[entry.key()] = value.is_string() ? value.get<std::string>() : comparable(value).dump();
    }
  }
  return keys;
}

}  // namespace

std::optional<Resumption> Resumption::read(const std::string& path, const RowUnits& units) {
  const TextFile file = TextFile::read(path, most_result_file_bytes);
  if (is_cut_in_first_line(trim(file.text()))) return std::nullopt;
  return Resumption{ResultFile{file}, units};
}

Resumption::Resumption(const ResultFile& file, const RowUnits& units)
    : name{file.name()},
      earlier_run(file.lines().front().record),
      kept_lines{file.lines().front().number} {
  if (file.lines().back().run != 0) fail("{} holds several runs; resume a file of one", name);
  std::string last_unit;
  int before_last_unit = kept_lines;
  auto line = file.lines().begin();
  file.for_each([&](const Record& record, const Record& /*run*/) {
    const int number = line++->number;
    std::string unit = units.unit_of(record);
    if (unit.empty()) return;
    unit = comparable_unit(unit);
    if (record.value("status", "") == "failed")
      fail("the run ended on a wrong result; start a new file");
    if (std::exchange(last_unit, unit) != unit) before_last_unit = kept_lines;
    finished[unit].push_back(record);
    kept_lines = number;
  });
  if (last_unit.empty()) return;
  const bool whole = units.rows > 0 ? finished[last_unit].size() >= units.rows
                                    : file.lines().back().type() == "end";
  if (whole) return;
  finished.erase(last_unit);
  kept_lines = before_last_unit;
}

std::vector<Record> Resumption::rows_of(const std::string& unit) const {
  const auto found = finished.find(comparable_unit(unit));
  return found == finished.end() ? std::vector<Record>{} : found->second;
}

void Resumption::require_same_setting(const Record& run) const {
  auto before = set_up_in(earlier_run);
  auto now = set_up_in(Record::parse(to_json_line(run)));
  for (const auto& entry : before) now.try_emplace(entry.first);
  std::vector<std::string> changes;
  const auto shown = [](const std::string& text) { return text.empty() ? "unset" : excerpt(text); };
  for (const auto& [key, value] : now) {
    if (value == before[key]) continue;
    // Other ranks or hosts change the bindings too, and say more.
    if (key == "bindings" && (now["ranks"] != before["ranks"] || now["hosts"] != before["hosts"]))
      continue;
    changes.push_back(fmt::format("{} was {} and is {}", key, shown(before[key]), shown(value)));
  }
  if (changes.empty()) return;
  constexpr std::size_t most_named = 4;
  if (changes.size() > most_named) {
    changes.resize(most_named);
    changes.emplace_back("more");
  }
  fail(
      "cannot resume {}, since the set-up differs: {}. Repeat its command on its hosts, or choose "
      "another file",
      name, list_of(changes, "and"));
}

}  // namespace gradex
