#pragma once

#include "harness/job.hpp"
#include "harness/placing.hpp"
#include "machine/topology.hpp"

namespace gradex {

inline constexpr EnumNames<Waiting, 4> waiting_names{"way to wait",
                                                     {"auto", "spin", "yield", "sleep"}};

/// Collective. Writes the `run` record of a measuring command, and the same for people: where and
/// on what its ranks run, whatever limits the worth of the figures, and the command's own method.
void publish_setting(Job& job, const Placing& placing, const RunMethod& method,
                     std::string_view method_text);

}  // namespace gradex
