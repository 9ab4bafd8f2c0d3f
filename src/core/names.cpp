#include "core/names.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gradex {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string normalised(std::string_view name) {
  std::string result = lower(trim(name));
  std::replace(result.begin(), result.end(), '_', '-');
  return result;
}

std::optional<std::string> nearest_name(std::string_view given,
                                        std::span<const std::string> names) {
  const std::string wanted = normalised(given);
  std::optional<std::string> nearest;
  std::size_t least = std::min(wanted.size(), std::max<std::size_t>(3, wanted.size() / 3 + 1));
  for (const auto& name : names) {
    const std::string candidate = normalised(name);
    std::size_t distance = edit_distance(wanted, candidate);
    if (wanted.size() >= 3 && candidate.find(wanted) != std::string::npos) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::size_t find_name(std::string_view given, std::span<const std::string> names,
                      std::string_view what) {
  const std::string wanted = normalised(given);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (normalised(names[i]) == wanted) return i;
  }
  const auto nearest = nearest_name(given, names);
  fail("unknown {} '{}'{} Choose from {}.", what, given,
       nearest ? fmt::format("; did you mean '{}'?", *nearest) : ".", list_of(names, "or"));
}

}  // namespace gradex
