#include "cli/command.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex::cli {

std::string Flag::full_help() const {
  return fallback.empty() ? help : fmt::format("{} (default: {})", help, fallback);
}

Flag Flag::among(std::vector<std::string> offered) const {
  Flag flag = *this;
  flag.choices = std::move(offered);
  if (value.ends_with("|all")) flag.choices.emplace_back("all");
  return flag;
}

Flag Flag::writing(FileFormat format) const {
  Flag flag = *this;
  flag.writes = format;
  return flag;
}

Flag Flag::repeatable() const {
  Flag flag = *this;
  flag.repeats = true;
  return flag;
}

std::vector<Flag> joined_flags(std::initializer_list<std::vector<Flag>> lists) {
  std::vector<Flag> flags;
  for (const auto& list : lists) flags.insert(flags.end(), list.begin(), list.end());
  return flags;
}

std::string Arguments::command_name() const { return lower(split(command_line_, ' ').at(1)); }

std::map<std::string, std::string> Arguments::in_effect() const {
  std::map<std::string, std::string> flags;
  for (const auto& [key, entry] : entries_) {
    if (given(key) || !entry.fallback.empty())
      flags[key] = fmt::format("{}", fmt::join(items(key), ","));
  }
  return flags;
}

const std::vector<std::string>& Arguments::all(const std::string& key) const {
  return entries_.at(key).values;
}

const std::string& Arguments::text(const std::string& key) const {
  const Entry& entry = entries_.at(key);
  return entry.values.empty() ? entry.fallback : entry.values.back();
}

std::optional<std::string> Arguments::optional_text(const std::string& key) const {
  return given(key) ? std::optional{text(key)} : std::nullopt;
}

std::vector<std::string> Arguments::items(const std::string& key) const {
  return split(given(key) ? fmt::format("{}", fmt::join(all(key), ",")) : text(key), ',');
}

bool Arguments::names_all(const std::string& key) const {
  const std::vector<std::string> named = items(key);
  return std::any_of(named.begin(), named.end(),
                     [](const std::string& item) { return lower(item) == "all"; });
}

double Arguments::number(const std::string& key, double least, double most) const {
  return value(key, [&](std::string_view text) {
    const double number = parse_number(text);
    if (number < least || number > most)
      fail("'{}' is not a number from {:g} to {:g}", text, least, most);
    return number;
  });
}

int Arguments::integer(const std::string& key, int least, int most) const {
  return value(key, [&](std::string_view text) { return parse_int(text, least, most); });
}

std::optional<int> Arguments::optional_integer(const std::string& key, int least, int most) const {
  if (!given(key)) return std::nullopt;
  return integer(key, least, most);
}

}  // namespace gradex::cli
