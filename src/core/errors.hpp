#pragma once

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "gradex/error.hpp"

namespace gradex {

/// Thrown when failed links or switches leave some endpoints of a fabric unreachable.
class FabricPartitioned : public InputError {
 public:
  using InputError::InputError;
};

/// Where code without a terminal of its own reports what it left out or had to assume.
using Warn = std::function<void(std::string_view)>;

template <class Exception = InputError, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception{fmt::format(message, std::forward<Args>(args)...)};
}

/// Runs `action`, and prefixes any InputError with `place`, such as a flag or a file and line.
template <class Action>
auto with_context(std::string_view place, Action&& action) {
  try {
    return action();
  } catch (const FabricPartitioned& error) {
    fail<FabricPartitioned>("{}: {}", place, error.what());
  } catch (const InputError& error) {
    fail("{}: {}", place, error.what());
  }
}

/// Runs `check`, and rethrows Unsupported as an InputError whose message ends with `remedy`.
template <class Check>
void with_remedy(std::string_view remedy, const Check& check) {
  try {
    check();
  } catch (const Unsupported& shortage) {
    fail("{}; {}", shortage.what(), remedy);
  }
}

template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) fail<Error>("{} is too large for this operation", value);
  return static_cast<To>(value);
}

}  // namespace gradex
