#pragma once

#include <functional>

#include "cli/command.hpp"
#include "measure/harness/job.hpp"

namespace gradex::cli {

/// `flags`, followed by those of every command that runs under mpirun.
std::vector<Flag> with_job_flags(std::vector<Flag> flags);

measure::JobOptions job_options(const Arguments& arguments);

/// Starts MPI, runs `measure` on every rank, and turns its outcome into one message, the `end`
/// record and the exit status.
int run_parallel(const Arguments& arguments, const measure::JobOptions& options,
                 const std::function<void(measure::Job&)>& measure);
inline int run_parallel(const Arguments& arguments,
                        const std::function<void(measure::Job&)>& measure) {
  return run_parallel(arguments, job_options(arguments), measure);
}

/// A command's `run`: reads its options before MPI starts, and then measures on every rank.
template <auto ReadOptions, auto Measure>
int run_measurement(const Arguments& arguments) {
  const auto options = ReadOptions(arguments);
  return run_parallel(arguments, [&](measure::Job& job) { Measure(job, options); });
}

/// Whether this process runs without a launcher, or is the launcher's first task.
bool is_first_task();

/// Prints one copy of an error that every launched process meets before MPI starts.
void log_error_once(std::string_view message);

}  // namespace gradex::cli
