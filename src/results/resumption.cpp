#include "results/resumption.hpp"

#include <set>

#include "core/text.hpp"

namespace gradex {
namespace {

/// A `run` record as flat keys, without those that differ between runs of one set-up.
std::map<std::string, std::string> set_up_in(const Record& run) {
  static const std::set<std::string> passing{"time", "command", "slurm", "trial_share"};
  std::map<std::string, std::string> keys;
  for (const auto& entry : run.items()) {
    if (passing.contains(entry.key())) continue;
    const Record& value = entry.value();
    if (value.is_object()) {
      keys.merge(set_up_in(value));
    } else {
      keys[entry.key()] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return keys;
}

}  // namespace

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
    const std::string unit = units.unit_of(record);
    if (unit.empty()) return;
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
