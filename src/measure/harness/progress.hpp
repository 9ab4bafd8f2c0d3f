#pragma once

#include <chrono>
#include <string_view>

#include "core/units.hpp"

namespace gradex::measure {

/// One self-erasing line on standard error, which appears once output has paused for a moment.
class Progress {
 public:
  explicit Progress(bool enabled) : enabled_{enabled} {}

  bool due() const {
    return enabled_ && Clock::now() - last_output_ > std::chrono::milliseconds{500};
  }
  void show(std::string_view text);

  /// Call before other output.
  void clear();

 private:
  bool enabled_;
  bool shown_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_output_ = started_;
};

}  // namespace gradex::measure
