#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gradex {

inline constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);

/// Returns the trimmed fields between separators, including empty ones.
std::vector<std::string> split(std::string_view text, char separator);

/// Keeps the first occurrence of each item.
std::vector<std::string> without_repeats(const std::vector<std::string>& items);

/// Joins items as in "a, b or c".
std::string list_of(std::span<const std::string> items, std::string_view conjunction);

/// Formats a count as in "1 rank" or "8 ranks".
std::string counted(long long count, std::string_view noun);

/// Formats a number as in "25,557,032".
std::string with_thousands(std::size_t number);

/// Formats ascending numbers as in "0-3,8".
std::string compact_list(std::span<const int> numbers);

/// Quotes `word` where needed, so that a POSIX shell reads it as one argument.
std::string shell_quoted(const std::string& word);

/// Wraps at spaces to `width` columns, indents every line but the first, and ends with a newline.
std::string wrap_text(std::string_view text, std::size_t width, std::size_t indent = 0);

}  // namespace gradex
