#include "cli/command.hpp"

#include "core/units.hpp"

namespace gradex {

const std::vector<std::string>& Arguments::all(const std::string& key) const {
  return entries_.at(key).values;
}

const std::string& Arguments::text(const std::string& key) const {
  const Entry& entry = entries_.at(key);
  return entry.values.empty() ? entry.fallback : entry.values.back();
}

int Arguments::integer(const std::string& key, int least, int most) const {
  return value(key, [&](std::string_view text) { return parse_int(text, least, most); });
}

std::optional<int> Arguments::optional_integer(const std::string& key, int least, int most) const {
  if (!given(key)) return std::nullopt;
  return integer(key, least, most);
}

}  // namespace gradex
