#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace gradex {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> fields;
  while (true) {
    const auto end = text.find(separator);
    fields.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return fields;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> without_repeats(const std::vector<std::string>& items) {
  std::vector<std::string> result;
  std::set<std::string_view> seen;
  for (const std::string& item : items) {
    if (seen.insert(item).second) result.push_back(item);
  }
  return result;
}

std::string list_of(std::span<const std::string> items, std::string_view conjunction) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) result += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    result += items[i];
  }
  return result;
}

std::string counted(long long count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string with_thousands(std::size_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_thousands(number / 1000), number % 1000);
}

std::string compact_list(std::span<const int> numbers) {
  std::string result;
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    result += fmt::format("{}{}", first > 0 ? "," : "", numbers[first]);
    if (last > first) result += fmt::format("-{}", numbers[last]);
    first = last + 1;
  }
  return result;
}

std::string shell_quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"-_./:=,+@%"}.find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string{"'\\''"} : std::string{c};
  return quoted + "'";
}

std::string wrap_text(std::string_view text, std::size_t width, std::size_t indent) {
  std::string result;
  for (std::size_t room = width; text.size() > room; room = width - indent) {
    auto cut = text.rfind(' ', room);
    if (cut == std::string_view::npos || trim(text.substr(0, cut)).empty()) {
      cut = text.find(' ', room);
    }
    if (cut == std::string_view::npos) break;
    result += fmt::format("{}\n{:{}}", text.substr(0, cut), "", indent);
    text.remove_prefix(cut + 1);
  }
  return fmt::format("{}{}\n", result, text);
}

}  // namespace gradex
