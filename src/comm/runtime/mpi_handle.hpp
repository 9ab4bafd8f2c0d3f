// This header is private to the runtime, since it includes mpi.h.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "comm/runtime/subset.hpp"
#include "comm/runtime/waiter.hpp"
#include "core/errors.hpp"

namespace gradex::comm {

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

/// Owns a communicator, and may outlive MPI_Finalize. A subset instead borrows some of the ranks
/// and tags of another handle's communicator, and has point-to-point messages only.
class MpiHandle {
 public:
  explicit MpiHandle(MPI_Comm owned) : communicator_{owned} {
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
  }
  MpiHandle(const MpiHandle& whole, Subset subset)
      : communicator_{whole.get()}, subset_{std::move(subset)} {}
  MpiHandle(const MpiHandle&) = delete;
  MpiHandle& operator=(const MpiHandle&) = delete;
  ~MpiHandle() {
    if (subset_ || mpi_is_finalized()) return;
    // A rank that timed out may have left a message here, and MPICH crashes on freeing that.
    int unreceived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &unreceived, MPI_STATUS_IGNORE);
    if (unreceived == 0) MPI_Comm_free(&communicator_);
  }

  const std::optional<Subset>& subset() const { return subset_; }

  /// Throws Unsupported for a subset, since the other ranks would not join a collective.
  MPI_Comm get() const {
    if (subset_) fail<Unsupported>("these ranks have no MPI communicator of their own");
    return communicator_;
  }

  void send(std::span<const std::byte> bytes, int peer, int tag, MPI_Request& request) const {
    check_mpi(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE,
                        subset_ ? subset_->ranks[peer] : peer,
                        subset_ ? subset_->first_tags[peer] + tag : tag, communicator_, &request));
  }

  void receive(std::span<std::byte> bytes, int peer, int tag, MPI_Request& request) const {
    check_mpi(MPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE,
                        subset_ ? subset_->ranks[peer] : peer,
                        subset_ ? subset_->first_tags[subset_->own] + tag : tag, communicator_,
                        &request));
  }

 private:
  MPI_Comm communicator_;
  std::optional<Subset> subset_;
};

/// The highest tag that a message may have.
inline int highest_tag() {
  int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  return found != 0 ? *bound : 32767;
}

inline std::shared_ptr<MpiHandle> duplicate(MPI_Comm communicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &copy));
  return std::make_shared<MpiHandle>(copy);
}

/// The tags that World uses itself. Plans get tags from first_plan_tag on.
enum ReservedTag { barrier_tag, check_in_tag, nudge_tag, reduction_tag, first_plan_tag };

}  // namespace gradex::comm
