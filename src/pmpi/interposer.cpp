// MPI_Allreduce through gradex's kernels, for LD_PRELOAD. Whether a call is ours depends only on
// arguments that MPI requires to be the same on all ranks, or on what they have agreed.
#include "takeovers.hpp"
#include "tally.hpp"

namespace gradex {
namespace {

std::optional<DataType> type_for(MPI_Datatype type) {
  if (type == MPI_FLOAT) return DataType::f32;
  if (type == MPI_DOUBLE) return DataType::f64;
  if (type == MPI_INT || type == MPI_INT32_T) return DataType::i32;
  return std::nullopt;
}

/// Erroneous calls are left to the library, which reports them.
bool sum_with_kernels(const void* input, void* output, int count, MPI_Datatype mpi_type,
                      MPI_Op operation, MPI_Comm communicator) {
  const auto type = type_for(mpi_type);
  if (operation != MPI_SUM || !type || count <= 0 || communicator == MPI_COMM_NULL) return false;
  if (!input || !output || input == output || output == MPI_IN_PLACE) return false;
  const std::size_t bytes = count * size_of(*type);
  const Takeovers::Entry& entry = Takeovers::all().before_sum(communicator, bytes);
  if (entry.ranks > 0) Tally::all().log({bytes, entry.ranks});
  if (!entry.takeover) return false;
  return entry.takeover->sums.run(
      input == MPI_IN_PLACE ? nullptr : static_cast<const std::byte*>(input),
      static_cast<std::byte*>(output), *type, count);
}

}  // namespace
}  // namespace gradex

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own.
extern "C" GRADEX_API int MPI_Allreduce(const void* input, void* output, int count,
                                        MPI_Datatype type, MPI_Op operation,
                                        MPI_Comm communicator) {
  try {
    const bool ours = gradex::sum_with_kernels(input, output, count, type, operation, communicator);
    gradex::Tally::all().count(ours);
    if (ours) return MPI_SUCCESS;
  } catch (const std::exception& error) {
    gradex::Tally::complain(error);
    PMPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
    return MPI_ERR_OTHER;
  }
  return PMPI_Allreduce(input, output, count, type, operation, communicator);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" GRADEX_API int MPI_Finalize() {
  gradex::Tally::all().conclude();
  return PMPI_Finalize();
}
