#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text_file.hpp"

namespace gradex {

/// A TOML value and its line number. This type keeps toml++ out of all other source files.
struct TomlValue {
  std::string key;  ///< The items of an array carry the array's key.
  int line = 0;
  std::optional<double> number;
  std::optional<std::string> text;
  std::optional<bool> boolean;
  bool is_table = false;
  bool is_array = false;
  std::vector<TomlValue> items;  ///< The entries of a table or an array, in file order.

  /// Returns the items of an array, or a list of just this value if it is not an array.
  std::span<const TomlValue> as_list() const {
    return is_array ? std::span{items} : std::span{this, 1};
  }
  bool holds_tables() const { return !as_list().empty() && as_list().front().is_table; }
};

/// Returns the file's root table. `advice` is appended to the message of a syntax error.
TomlValue parse_toml(const TextFile& file, std::string_view advice);

/// Calls `set(key, entry)` for each entry that is not a table, with the key spelled as in `keys`.
/// Unknown and repeated keys are errors, and every error gets the entry's file and line.
void for_each_key(const TextFile& file, const TomlValue& table,
                  const std::vector<std::string>& keys,
                  const std::function<void(const std::string&, const TomlValue&)>& set);

/// Returns the tables nested in `table`, with their names. Throws if a name is not in `names`.
std::vector<std::pair<std::string, const TomlValue*>> tables_in(
    const TextFile& file, const TomlValue& table, const std::vector<std::string>& names);

/// Returns the entry's trimmed string. Throws unless it is a single line that is not blank.
std::string string_in(const TomlValue& entry);
void require_format_one(const TomlValue& entry);

}  // namespace gradex
