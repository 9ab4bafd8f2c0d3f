#include "measure/harness/progress.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace gradex::measure {

// The cursor stays at the start of the line. Launchers forward stdout and stderr separately, so a
// table row may arrive before the line is erased, and then overwrites it.

void Progress::show(std::string_view text) {
  if (!enabled_) return;
  last_output_ = Clock::now();
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(last_output_ - started_);
  fmt::print(stderr, "\033[K[{} s] {}\r", seconds.count(), text);
  shown_ = true;
}

void Progress::clear() {
  last_output_ = Clock::now();
  if (std::exchange(shown_, false)) fmt::print(stderr, "\033[K");
}

}  // namespace gradex::measure
