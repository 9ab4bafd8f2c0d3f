#pragma once

#include "measure/sweep/sweep.hpp"

namespace gradex::measure {

/// How a sweep obtains its figures, as keys of the `run` record and as text above the table.
records::RunMethod describe_method(const SweepOptions& options);
std::string method_text(const SweepOptions& options, records::Kind kind);

}  // namespace gradex::measure
