#pragma once

#include <functional>
#include <vector>

#include "workload/program.hpp"

namespace gradex {

using MessageTime = std::function<double(const StepMessage&)>;

/// The seconds that stages take for their programs, with compute multiplied by `pace`. Each stream
/// carries its messages in order, and one between stages waits for both ends.
double step_time(const std::vector<Program>& stages, double pace, const MessageTime& time_of);

}  // namespace gradex
