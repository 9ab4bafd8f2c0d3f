#pragma once

#include <vector>

namespace gradex::comm {

/// Some ranks of a communicator that work together without an MPI communicator of their own. Each
/// sets aside a range of tags for the messages that it receives from the others.
struct Subset {
  std::vector<int> ranks;       ///< Each member's rank in the whole communicator.
  std::vector<int> first_tags;  ///< The start of each member's range.
  int tags = 0;                 ///< The length of every range.
  int own = 0;                  ///< This process's position among the members.
};

}  // namespace gradex::comm
