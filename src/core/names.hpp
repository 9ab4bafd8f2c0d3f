#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gradex {

/// Trimmed, in lower case, and with '-' for '_'.
std::string normalised(std::string_view name);

/// The name that `given` most likely misspells, if any is close.
std::optional<std::string> nearest_name(std::string_view given, std::span<const std::string> names);

/// The index of `given` in `names`, ignoring letter case and taking '_' for '-'.
/// An unknown one is refused with the nearest name; `what` is a noun such as "algorithm".
std::size_t find_name(std::string_view given, std::span<const std::string> names,
                      std::string_view what);

/// The names of an enumeration's values, in their order.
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
