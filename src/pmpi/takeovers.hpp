#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/any_allreduce.hpp"
#include "runtime/mpi_handle.hpp"

namespace gradex {

/// What serves one of the program's communicators.
struct Takeover {
  /// Collective.
  Takeover(std::shared_ptr<MpiHandle> handle, bool eager);

  World world;
  AnyAllreduce sums;
};

/// Hangs its state on each communicator as an attribute, so that it goes when that is freed.
class Takeovers {
 public:
  struct Entry {
    int ranks = 0;  ///< 0 for a communicator that can never be ours.
    std::size_t work = 0;
    bool decided = false;
    std::unique_ptr<Takeover> takeover;
  };

  /// Never destroyed, since MPI may be finalized after static objects are gone.
  static Takeovers& all();

  /// Collective, for a sum of `bytes`. Takes the communicator over once that is likely to pay.
  const Entry& before_sum(MPI_Comm communicator, std::size_t bytes);

 private:
  Takeovers();
  static int release(MPI_Comm communicator, int key, void* value, void* extra);
  Entry& entry_of(MPI_Comm communicator);
  std::unique_ptr<Takeover> take_over(MPI_Comm communicator);

  int key_ = MPI_KEYVAL_INVALID;
  bool eager_;
  std::mutex mutex_;
  std::map<void*, std::unique_ptr<Entry>> entries_;
  int taken_over_ = 0;
};

}  // namespace gradex
