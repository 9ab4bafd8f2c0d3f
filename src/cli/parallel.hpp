#pragma once

#include <functional>

#include "cli/command.hpp"
#include "harness/job.hpp"

namespace gradex {

/// `flags`, followed by those of every command that runs under mpirun.
std::vector<Flag> with_job_flags(std::vector<Flag> flags);

JobOptions job_options(const Arguments& arguments);

/// Starts MPI, runs `measure` on every rank, and turns its outcome into one message, the `end`
/// record and the exit status.
int run_parallel(const Arguments& arguments, const JobOptions& options,
                 const std::function<void(Job&)>& measure);
inline int run_parallel(const Arguments& arguments, const std::function<void(Job&)>& measure) {
  return run_parallel(arguments, job_options(arguments), measure);
}

/// Whether this is a lone process, or the first that a launcher started.
bool speaks_for_launch();

/// For an error that every process of a launch meets before MPI starts.
void log_error_once(std::string_view message);

}  // namespace gradex
