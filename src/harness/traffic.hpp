#pragma once

#include "harness/placing.hpp"
#include "harness/timing.hpp"
#include "results/result.hpp"

namespace gradex {

/// Collective. Adds where a trial's bytes went, as its executor counted them: out of groups and
/// nodes, across each level of the machine, and over the fabric's busiest link. The MPI library's
/// own collectives get none of it, since their messages are not seen.
void add_traffic(Result& result, const World& world, const Placing& placing,
                 const PlannedExchange& planned, CpuTicks ticks);

/// Collective. The fabric's part of that, from the bytes that this rank sent to each other one.
void add_busiest_link(LinkTraffic& link, const World& world, const Placing& placing,
                      std::span<const double> sent);

/// Says so where something other than the links has set an emulated time.
void judge_emulation(AlgorithmRow& row, double exchange_us, CpuTicks ticks);

}  // namespace gradex
