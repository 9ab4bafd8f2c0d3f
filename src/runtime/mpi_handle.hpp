// For the runtime's own sources: the one header besides the public one that includes MPI.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>

#include "core/errors.hpp"
#include "runtime/waiter.hpp"

namespace gradex {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail<Error>("the MPI library failed: {}", text.data());
}

inline bool mpi_is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

/// Waits for `request`. `awaited` is the rank to name in a Timeout.
inline void finish(const Waiter& waiter, MPI_Request& request, int awaited = -1) {
  waiter.until_done(
      [&] {
        int done = 0;
        check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
        return done != 0 ? Poll::done : Poll::idle_in_library;
      },
      [&] { return awaited; });
}

/// Owns a communicator, and may outlive MPI_Finalize.
class MpiHandle {
 public:
  explicit MpiHandle(MPI_Comm owned) : communicator_{owned} {
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
  }
  MpiHandle(const MpiHandle&) = delete;
  MpiHandle& operator=(const MpiHandle&) = delete;
  ~MpiHandle() {
    if (!mpi_is_finalized()) MPI_Comm_free(&communicator_);
  }

  MPI_Comm get() const { return communicator_; }

 private:
  MPI_Comm communicator_;
};

inline std::shared_ptr<MpiHandle> duplicate(MPI_Comm communicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &copy));
  return std::make_shared<MpiHandle>(copy);
}

/// The world's own tags. Plans get theirs above these.
enum ReservedTag { barrier_tag, roll_call_tag, nudge_tag, first_plan_tag };

}  // namespace gradex
