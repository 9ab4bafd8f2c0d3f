#pragma once

#include <functional>

#include "decision/candidate.hpp"
#include "results/result_file.hpp"
#include "workload/workload.hpp"

namespace gradex {

/// The fastest step that the file has. Where it has only sweeps, `workload_on(ranks)` is stepped
/// through with their times, give or take `error` where those are not known well.
Assessment best_in_results(const ResultFile& file, double error,
                           const std::function<Workload(int ranks)>& workload_on,
                           std::optional<std::size_t> bucket_bytes = {});

}  // namespace gradex
