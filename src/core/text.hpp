#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gradex {

inline constexpr auto npos = std::string_view::npos;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);

/// The trimmed fields between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

/// The first of each, in their order.
std::vector<std::string> without_repeats(const std::vector<std::string>& items);

/// "a, b or c".
std::string list_of(std::span<const std::string> items, std::string_view conjunction);

/// "1 rank", "8 ranks".
std::string counted(long long count, std::string_view noun);

/// "25,557,032".
std::string with_thousands(std::size_t number);

/// Ascending numbers as "0-3,8".
std::string compact_list(std::span<const int> numbers);

/// As one word of a shell command.
std::string shell_quoted(const std::string& word);

/// Lines of at most `width` columns where spaces allow, each ended, all but the first indented.
std::string wrap_text(std::string_view text, std::size_t width, std::size_t indent = 0);

}  // namespace gradex
