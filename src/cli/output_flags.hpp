#pragma once

#include "cli/command.hpp"
#include "results/output.hpp"

namespace gradex {

/// `flags`, followed by the --format, --output and --force that every command takes.
std::vector<Flag> with_output_flags(std::vector<Flag> flags);

OutputOptions output_options(const Arguments& arguments);

/// The result files that a command works on.
Flag results_flag();
std::vector<ResultFile> read_results(const Arguments& arguments);

}  // namespace gradex
