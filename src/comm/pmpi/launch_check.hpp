// Finds out, without a message, whether all ranks of MPI_COMM_WORLD have this library. They need
// not: `mpirun -x LD_PRELOAD=... a : b` gives it to `a` alone, and `b` would never join a
// collective of gradex's.
//
// Before MPI starts, each rank binds a socket in Linux's abstract namespace, named after its job
// and rank. Starting makes the ranks of a node wait for each other, so in a job on one node every
// rank finds the same names afterwards. No data passes through the sockets, and they leave no file.
#pragma once

#include <optional>
#include <string>

namespace gradex::comm {

class LaunchCheck {
 public:
  /// Announces this rank. It must come before MPI_Init and MPI_Session_init.
  LaunchCheck();

  /// After MPI_Init: the reason to think that one of the `ranks` lacks the library, if there is
  /// any. All ranks that have the library agree on whether there is.
  std::optional<std::string> doubt(int ranks) const;

  /// Ends the announcement, once all ranks have read it or none needs to.
  void withdraw();

 private:
  std::string job_;  ///< Empty unless the launcher says that all ranks are on this node.
  int socket_ = -1;
};

}  // namespace gradex::comm
