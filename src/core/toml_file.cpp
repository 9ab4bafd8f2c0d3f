#include "core/toml_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/names.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

/// toml++ recurses once for each part of a dotted key, without a limit of its own.
constexpr int max_dots_in_a_line = 256;

TomlValue value_of(const toml::node& node, std::string_view key, const toml::source_region& place) {
  TomlValue value{.key = std::string{key},
                  .line = static_cast<int>(place.begin.line),
                  .is_table = node.is_table(),
                  .is_array = node.is_array()};
  if (node.is_integer()) value.number = static_cast<double>(node.as_integer()->get());
  if (node.is_floating_point()) value.number = node.as_floating_point()->get();
  if (node.is_boolean()) value.boolean = node.as_boolean()->get();
  if (node.is_string()) value.text = node.as_string()->get();
  if (const auto* table = node.as_table()) {
    for (const auto& entry : *table)
      value.items.push_back(value_of(entry.second, entry.first.str(), entry.first.source()));
  } else if (const auto* array = node.as_array()) {
    for (const toml::node& item : *array) value.items.push_back(value_of(item, key, item.source()));
  }
  std::stable_sort(value.items.begin(), value.items.end(),
                   [](const TomlValue& a, const TomlValue& b) { return a.line < b.line; });
  return value;
}

}  // namespace

TomlValue parse_toml(const TextFile& file, std::string_view advice) {
  int number = 0;
  for (const auto& line : split(file.text(), '\n')) {
    ++number;
    if (std::count(line.begin(), line.end(), '.') > max_dots_in_a_line) {
      fail("{}: the line is past the limit of {} dots; shorten it", file.place(number),
           max_dots_in_a_line);
    }
  }
  try {
    return value_of(toml::parse(file.text()), "", {});
  } catch (const toml::parse_error& error) {
    fail("{}: {}; {}", file.place(static_cast<int>(error.source().begin.line)), error.description(),
         advice);
  }
}

void for_each_key(const TextFile& file, const TomlValue& table,
                  const std::vector<std::string>& keys,
                  const std::function<void(const std::string&, const TomlValue&)>& set) {
  std::set<std::string> seen;
  for (const TomlValue& entry : table.items) {
    if (entry.holds_tables()) continue;
    with_context(file.place(entry.line), [&] {
      const std::string& key = keys[find_name(excerpt(entry.key), keys, "key")];
      if (!seen.insert(key).second) fail("{} is given twice; keep one", entry.key);
      set(key, entry);
    });
  }
}

std::vector<std::pair<std::string, const TomlValue*>> tables_in(
    const TextFile& file, const TomlValue& table, const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, const TomlValue*>> tables;
  for (const TomlValue& entry : table.items) {
    for (const TomlValue& item : entry.as_list()) {
      if (!item.is_table) continue;
      const std::size_t name = with_context(
          file.place(item.line), [&] { return find_name(excerpt(entry.key), names, "table"); });
      tables.emplace_back(names[name], &item);
    }
  }
  return tables;
}

std::string string_in(const TomlValue& entry) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (!entry.text || trim(*entry.text).empty() ||
      std::any_of(entry.text->begin(), entry.text->end(), is_control))
    fail("{} takes one line of text, in quotes", entry.key);
  return std::string{trim(*entry.text)};
}

void require_format_one(const TomlValue& entry) {
  if (entry.text) fail("write format = 1, without quotes");
  if (entry.number != 1) fail("only format = 1 is supported; this file needs another gradex");
}

}  // namespace gradex
