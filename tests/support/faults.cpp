// Preloaded into ranks to make MPI or the clock misbehave, so the product needs no hooks for tests.
// GRADEX_FAULT is a name, then for most a number:
//   synchronous    every send waits for its receive
//   nodes N        each N consecutive ranks are a node
//   wrong R        element 5 of MPI_Allreduce's result is too large on rank R
//   garble R       rank R's long messages are damaged
//   late R         rank R leaves MPI_Allreduce 10 ms late
//   clock R        rank R's clock is 5 s ahead
//   stall R        rank R hangs before its first long message
//   die R          rank R is killed there
//   operands R     rank R prints the length of each sum that the library asks a user operation for
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

constexpr int long_message = 4096;
int world_rank = -1;

/// The fault's number, or -1 if it is not the one asked for.
int setting(std::string_view name) {
  const char* fault = std::getenv("GRADEX_FAULT");
  if (fault == nullptr || !std::string_view{fault}.starts_with(name)) return -1;
  return std::atoi(fault + name.size());
}

bool strikes(std::string_view name) { return world_rank >= 0 && setting(name) == world_rank; }

void before_long_message() {
  if (strikes("die")) std::raise(SIGKILL);
  while (strikes("stall")) pause();
}

MPI_User_function* user_operation = nullptr;

void print_length(void* operand, void* total, int* count, MPI_Datatype* type) {
  if (strikes("operands")) std::fprintf(stderr, "sum of %d\n", *count);
  user_operation(operand, total, count, type);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own.
extern "C" {

int MPI_Init(int* argc, char*** argv) {
  const int status = PMPI_Init(argc, argv);
  PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  return status;
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm world,
              MPI_Request* request) {
  if (count >= long_message) before_long_message();
  if (count >= long_message && strikes("garble"))
    static_cast<float*>(const_cast<void*>(data))[7] = 0;
  const auto send = setting("synchronous") >= 0 ? PMPI_Issend : PMPI_Isend;
  return send(data, count, type, peer, tag, world, request);
}

int MPI_Allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm world) {
  if (count >= long_message) before_long_message();
  const int status = PMPI_Allreduce(input, output, count, type, operation, world);
  if (count > 5 && strikes("wrong")) static_cast<float*>(output)[5] += 2;
  if (strikes("late")) usleep(10'000);
  return status;
}

int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* operation) {
  user_operation = function;
  return PMPI_Op_create(setting("operands") >= 0 ? print_length : function, commutes, operation);
}

// The preloaded library calls this name, and everything else the one below.
int PMPI_Comm_split_type(MPI_Comm world, int kind, int key, MPI_Info info, MPI_Comm* part) {
  static const auto real =
      reinterpret_cast<decltype(&PMPI_Comm_split_type)>(dlsym(RTLD_NEXT, "PMPI_Comm_split_type"));
  const int node_size = setting("nodes");
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (node_size > 0) return PMPI_Comm_split(world, rank / node_size, key, part);
  return real(world, kind, key, info, part);
}

int MPI_Comm_split_type(MPI_Comm world, int kind, int key, MPI_Info info, MPI_Comm* part) {
  return PMPI_Comm_split_type(world, kind, key, info, part);
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real =
      reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const int status = real(clock, time);
  if (clock == CLOCK_MONOTONIC && strikes("clock")) time->tv_sec += 5;
  return status;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
