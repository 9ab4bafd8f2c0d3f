#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

/// A TOML value with its place, so that only one file compiles the parser.
struct TomlValue {
  std::string key;  ///< An array's items have the array's.
  int line = 0;
  std::optional<double> number;
  std::optional<std::string> text;
  std::optional<bool> truth;
  bool is_table = false;
  bool is_array = false;
  std::vector<TomlValue> items;  ///< Of a table or an array, in the file's order.

  /// An array's items, or else itself.
  std::span<const TomlValue> each() const {
    return is_array ? std::span{items} : std::span{this, 1};
  }
  bool holds_tables() const { return !each().empty() && each().front().is_table; }
};

/// The file's root table. `advice` follows a syntax error.
TomlValue parse_toml(const TextFile& file, std::string_view advice);

/// Calls `set(key, entry)` for each entry that is no table, with the key as `keys` spell it, and
/// names its line in any complaint.
void for_each_key(const TextFile& file, const TomlValue& table,
                  const std::vector<std::string>& keys,
                  const std::function<void(const std::string&, const TomlValue&)>& set);

/// The tables in `table`, each of which must have one of `names`.
std::vector<std::pair<std::string, const TomlValue*>> tables_in(
    const TextFile& file, const TomlValue& table, const std::vector<std::string>& names);

/// One line of text, trimmed.
std::string words_in(const TomlValue& entry);
void require_format_one(const TomlValue& entry);

}  // namespace gradex
