#pragma once

#include "harness/job.hpp"
#include "machine/topology.hpp"

namespace gradex {

inline constexpr EnumNames<Waiting, 4> waiting_names{"way to wait",
                                                     {"auto", "spin", "yield", "sleep"}};

/// Collective. The `run` record of a measuring command: where and on what its ranks run.
Record describe_setting(Job& job, const Topology& topology);

/// That record for people: the machine, and whatever limits the worth of the figures.
std::string setting_text(const Record& setting);

}  // namespace gradex
