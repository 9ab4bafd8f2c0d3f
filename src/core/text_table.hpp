#pragma once

#include <string>
#include <vector>

namespace gradex {

/// Everything printed for people fits this many columns.
inline constexpr std::size_t page_width = 100;

using TextTable = std::vector<std::vector<std::string>>;

/// Rows as aligned columns. `alignment` has '<' or '>' for each column. A long last cell wraps.
std::string format_table(std::string_view alignment, const TextTable& rows);

}  // namespace gradex
