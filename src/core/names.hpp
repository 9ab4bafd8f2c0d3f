#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gradex {

/// Returns the name trimmed, in lower case, and with each '_' replaced by '-'.
std::string normalised(std::string_view name);

/// Returns the name of which `given` is most likely a misspelling, if any is close.
std::optional<std::string> nearest_name(std::string_view given, std::span<const std::string> names);

/// Returns the index of `given` in `names`, comparing normalised names. The error for an unknown
/// name suggests the nearest one. `what` is a noun for that message, such as "algorithm".
std::size_t find_name(std::string_view given, std::span<const std::string> names,
                      std::string_view what);

/// The names of an enumeration's values, in order. Use [] to get a name and () to parse one.
template <class Enum, std::size_t Count>
struct EnumNames {
  std::string_view what;
  std::array<std::string_view, Count> names;

  constexpr std::string_view operator[](Enum value) const {
    return names[static_cast<std::size_t>(value)];
  }
  std::vector<std::string> list() const { return {names.begin(), names.end()}; }
  Enum operator()(std::string_view given) const {
    return static_cast<Enum>(find_name(given, list(), what));
  }
};

}  // namespace gradex
