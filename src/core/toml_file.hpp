#pragma once

#include <optional>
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
  bool is_table = false;
  bool is_array = false;
  std::vector<TomlValue> items;  ///< Of a table or an array, in the file's order.
};

/// The file's root table. `advice` follows a syntax error.
TomlValue parse_toml(const TextFile& file, std::string_view advice);

}  // namespace gradex
