#pragma once

#include <span>
#include <string>

#include "analyze/tune/choice.hpp"

namespace gradex::analyze {

/// Open MPI's rules do not depend on the node count, so for each rank count this keeps only the job
/// shape with the most nodes.
std::vector<Choice> one_shape_for_each_size(std::vector<Choice> choices);

/// The file for coll_tuned_dynamic_rules_filename, from one shape for each number of ranks. Other
/// numbers of ranks and other sizes are left to the library's own decision.
std::string open_mpi_rules(std::span<const Choice> choices, std::size_t ring_segment_bytes);

}  // namespace gradex::analyze
