#pragma once

#include <span>
#include <string>

#include "tuning/choice.hpp"

namespace gradex {

/// Open MPI's rules cannot tell nodes apart, so of the shapes with as many ranks, this keeps the
/// one with most nodes.
std::vector<Choice> one_shape_for_each_size(std::vector<Choice> choices);

/// The file for coll_tuned_dynamic_rules_filename, from one shape for each number of ranks. Other
/// numbers of ranks and other sizes are left to the library's own decision.
std::string open_mpi_rules(std::span<const Choice> choices, std::size_t ring_segment_bytes);

}  // namespace gradex
