// The symbols that libgradex_pmpi.so exports. preload.hpp explains the design.
//
// All ranks must treat a sum alike, whichever language and name each of them calls it by:
// - MPI_Allreduce and MPI_Allreduce_c offer the call to gradex, and pass on those that it declines.
// - A Fortran entry point marks its thread and goes on to the MPI library's own binding. That
//   converts the handles, MPI_IN_PLACE and array descriptors, and calls C: MPI_Allreduce in MPICH,
//   and PMPI_Allreduce in Open MPI, where the mark makes it an offer too.
// - Any other call of PMPI_Allreduce asks for the library's sum. The exception is a job in which
//   some rank has a wrapper of MPI_Allreduce in front of gradex, whose sums arrive only that way.
//
// Every binding and profiler starts MPI through one of the C names below, so Fortran needs no
// more. MPI_Finalize is not interposed: an attribute of MPI_COMM_SELF tells gradex of it.
#include <mpi.h>

#include <functional>
#include <utility>

#include "next_symbol.hpp"
#include "preload.hpp"

namespace gradex::comm {
namespace {

/// What this thread is inside of.
enum class Caller { none, fortran_binding, offered_call };
thread_local Caller caller = Caller::none;

class CallerScope {
 public:
  explicit CallerScope(Caller inside) : outside_{std::exchange(caller, inside)} {}
  CallerScope(const CallerScope&) = delete;
  CallerScope& operator=(const CallerScope&) = delete;
  ~CallerScope() { caller = outside_; }

 private:
  Caller outside_;
};

template <class Next, class Count>
int offer(Next next, const void* input, void* output, Count count, MPI_Datatype type,
          MPI_Op operation, MPI_Comm communicator) {
  Preload* const preload = Preload::running();
  if (!preload || caller == Caller::offered_call)
    return next(input, output, count, type, operation, communicator);
  const CallerScope scope{Caller::offered_call};
  const auto status = preload->try_sum({input, output, count, type, operation, communicator});
  return status ? *status : next(input, output, count, type, operation, communicator);
}

template <class Next, class... Arguments>
int offer_if_from_program(Next next, Arguments... arguments) {
  const Preload* const preload = Preload::running();
  if (caller == Caller::fortran_binding || (preload && preload->behind_wrapper()))
    return offer(next, arguments...);
  return next(arguments...);
}

/// Announces this rank when it is first called.
LaunchCheck& launch_check() {
  static LaunchCheck check;
  return check;
}

/// The innermost of nested calls does the set-up, so it comes before any collective of a profiler.
int initialize(const std::function<int()>& next) {
  static bool done = false;
  LaunchCheck& launch = launch_check();
  const int status = next();
  if (status != MPI_SUCCESS || std::exchange(done, true)) return status;
  return Preload::start(launch, is_shadowed("MPI_Allreduce"));
}

}  // namespace
}  // namespace gradex::comm

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): MPI fixes the names.
#define GRADEX_INIT(name)                                                                   \
  extern "C" GRADEX_API int name(int* argc, char*** argv) {                                 \
    return gradex::comm::initialize([&] { return GRADEX_NEXT(name)(argc, argv); });         \
  }                                                                                         \
  extern "C" GRADEX_API int name##_thread(int* argc, char*** argv, int level, int* given) { \
    return gradex::comm::initialize(                                                        \
        [&] { return GRADEX_NEXT(name##_thread)(argc, argv, level, given); });              \
  }

// After a session has started, MPICH's MPI_Init does not make the ranks wait for each other.
#define GRADEX_SESSION_INIT(name)                                                               \
  extern "C" GRADEX_API int name(MPI_Info info, MPI_Errhandler handler, MPI_Session* session) { \
    gradex::comm::launch_check();                                                               \
    return GRADEX_NEXT(name)(info, handler, session);                                           \
  }

#define GRADEX_ALLREDUCE(name, Count, handler)                                                    \
  extern "C" GRADEX_API int name(const void* input, void* output, Count count, MPI_Datatype type, \
                                 MPI_Op operation, MPI_Comm communicator) {                       \
    static const auto next = GRADEX_NEXT(name);                                                   \
    return gradex::comm::handler(next, input, output, count, type, operation, communicator);      \
  }

// Fortran passes every argument by address, in all of its bindings.
#define GRADEX_FORTRAN_ALLREDUCE(name)                                                 \
  extern "C" GRADEX_API void name(void* input, void* output, void* count, void* type,  \
                                  void* operation, void* communicator, void* status) { \
    static const auto next = GRADEX_NEXT(name);                                        \
    const gradex::comm::CallerScope scope{gradex::comm::Caller::fortran_binding};      \
    next(input, output, count, type, operation, communicator, status);                 \
  }

GRADEX_INIT(MPI_Init)
GRADEX_INIT(PMPI_Init)
#ifdef MPI_SESSION_NULL
GRADEX_SESSION_INIT(MPI_Session_init)
GRADEX_SESSION_INIT(PMPI_Session_init)
#endif

GRADEX_ALLREDUCE(MPI_Allreduce, int, offer)
GRADEX_ALLREDUCE(PMPI_Allreduce, int, offer_if_from_program)
#if MPI_VERSION >= 4
GRADEX_ALLREDUCE(MPI_Allreduce_c, MPI_Count, offer)
GRADEX_ALLREDUCE(PMPI_Allreduce_c, MPI_Count, offer_if_from_program)
#endif

// mpif.h and the module mpi, in each compiler's spelling.
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce_)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce__)
GRADEX_FORTRAN_ALLREDUCE(MPI_ALLREDUCE)
GRADEX_FORTRAN_ALLREDUCE(MPI_Allreduce_f)
// The module mpi_f08, with and without array descriptors and large counts.
GRADEX_FORTRAN_ALLREDUCE(MPI_Allreduce_f08)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce_f08_)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce_f08_large_)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce_f08ts_)
GRADEX_FORTRAN_ALLREDUCE(mpi_allreduce_f08ts_large_)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
