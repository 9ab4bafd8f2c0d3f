// A PMPI profiler that counts calls, and prints rank 0's counts in MPI_Finalize.
#include <mpi.h>

#include <cstdio>

namespace {
int inits = 0;
int allreduces = 0;
int sends = 0;
}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own.
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int level, int* given) {
  ++inits;
  return PMPI_Init_thread(argc, argv, level, given);
}

int MPI_Allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
  ++allreduces;
  return PMPI_Allreduce(input, output, count, type, operation, communicator);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag,
              MPI_Comm communicator, MPI_Request* request) {
  ++sends;
  return PMPI_Isend(data, count, type, peer, tag, communicator, request);
}

int MPI_Finalize() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    std::printf("profiler: %d init, %d allreduce, %d isend\n", inits, allreduces, sends);
  return PMPI_Finalize();
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
