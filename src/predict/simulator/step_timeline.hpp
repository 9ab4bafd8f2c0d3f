#pragma once

#include <functional>
#include <vector>

#include "workload/program.hpp"

namespace gradex::predict {

using MessageTime = std::function<double(const workload::StepMessage&)>;

/// Replays the stages' programs and returns the step's seconds, with compute multiplied by
/// `compute_factor`. Each stream carries its messages in order, and a message between stages waits
/// for both of them.
double step_time(const std::vector<workload::Program>& stages, double compute_factor,
                 const MessageTime& time_of);

}  // namespace gradex::predict
