#pragma once

#include "measure/sweep/sweep.hpp"

namespace gradex {

/// How a sweep obtains its figures, as keys of the `run` record and as text above the table.
RunMethod describe_method(const SweepOptions& options);
std::string method_text(const SweepOptions& options, Kind kind);

}  // namespace gradex
