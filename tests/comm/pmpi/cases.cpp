// Legal MPI programs that a careless interposer would break. The argument names one. Each checks
// its own sums, and ends with status 77 if the MPI library cannot run it.
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int unsupported = 77;
/// Enough elements for a communicator to be taken over after one sum.
constexpr int many = 1 << 20;

char* program = nullptr;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

MPI_Comm copy_of(MPI_Comm communicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(communicator, &copy);
  return copy;
}

/// Rank r gives 10 (r + 1) in every element.
template <class T = double, class Allreduce = decltype(&MPI_Allreduce)>
void check_sum(MPI_Comm communicator, int count, MPI_Datatype type = MPI_DOUBLE,
               Allreduce allreduce = MPI_Allreduce) {
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  std::vector<T> values(count, static_cast<T>(10 * (rank_in(communicator) + 1)));
  allreduce(MPI_IN_PLACE, values.data(), count, type, MPI_SUM, communicator);
  if (values == std::vector<T>(count, static_cast<T>(5 * ranks * (ranks + 1)))) return;
  std::fprintf(stderr, "wrong sum: %g\n", static_cast<double>(values.back()));
  MPI_Abort(communicator, 1);
}

void sum_three_times(MPI_Comm communicator) {
  for (const int count : {many, many, 1}) check_sum(communicator, count);
}

void pending_communicators() {
  const bool early = rank_in(MPI_COMM_WORLD) == 0;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;

  // A duplication of the world is pending during its first sum.
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  check_sum(MPI_COMM_WORLD, 100'000);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  // One rank starts a duplication before the sums on another communicator, and the rest after.
  MPI_Comm work = copy_of(MPI_COMM_WORLD);
  if (early) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  sum_three_times(work);
  if (!early) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  // One rank has a thread inside MPI_Comm_dup during the sums.
  work = copy_of(MPI_COMM_WORLD);
  std::thread duplicator;
  if (early) {
    duplicator = std::thread{copy_of, MPI_COMM_WORLD};
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  }
  sum_three_times(work);
  early ? duplicator.join() : static_cast<void>(copy_of(MPI_COMM_WORLD));
}

void sum_with_other_job(MPI_Comm between, bool is_child) {
  check_sum(MPI_COMM_WORLD, 1);
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Intercomm_merge(between, is_child ? 1 : 0, &all);
  sum_three_times(all);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&between);
}

/// The child's LD_PRELOAD is the parent's CHILD_PRELOAD.
void spawn() {
  const char* preload = std::getenv("CHILD_PRELOAD");
  std::string setting = std::string{"LD_PRELOAD="} + (preload ? preload : "");
  std::string mode = "child";
  std::vector<char*> arguments{setting.data(), program, mode.data(), nullptr};
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (MPI_Comm_spawn("/usr/bin/env", arguments.data(), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                     &between, MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
    MPI_Abort(MPI_COMM_WORLD, unsupported);
  sum_with_other_job(between, false);
}

void child() {
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  sum_with_other_job(parent, true);
}

void sums_and_a_maximum() {
  sum_three_times(MPI_COMM_WORLD);
  int highest = 0;
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

/// The same sums as sums.F90.
void beside_fortran() {
  check_sum(MPI_COMM_WORLD, 1);
  check_sum(MPI_COMM_WORLD, 5000, MPI_DOUBLE_PRECISION);
  check_sum<float>(MPI_COMM_WORLD, 5000, MPI_REAL);
  check_sum<int>(MPI_COMM_WORLD, 5000, MPI_INTEGER);
  int highest = 0;
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

/// Rank 0 makes its last sum inside MPI_Finalize, and the others before it.
void sum_in_finalize() {
  if (rank_in(MPI_COMM_WORLD) != 0) return check_sum(MPI_COMM_WORLD, 100);
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(
      MPI_COMM_NULL_COPY_FN,
      [](MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
        check_sum(MPI_COMM_WORLD, 100);
        return MPI_SUCCESS;
      },
      &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

void large_counts() {
#if MPI_VERSION >= 4
  check_sum(MPI_COMM_WORLD, 100, MPI_DOUBLE, MPI_Allreduce_c);
  // The two forms match each other.
  rank_in(MPI_COMM_WORLD) == 0 ? check_sum(MPI_COMM_WORLD, 100, MPI_DOUBLE, MPI_Allreduce_c)
                               : check_sum(MPI_COMM_WORLD, 100);
#else
  MPI_Abort(MPI_COMM_WORLD, unsupported);
#endif
}

/// Outside MPI_Init and MPI_Finalize, any use of MPI_COMM_WORLD is an error.
int sessions([[maybe_unused]] bool with_world) {
#ifdef MPI_SESSION_NULL
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "sums", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
  sum_three_times(all);
  if (with_world) {
    MPI_Init(nullptr, nullptr);
    sum_three_times(all);
    MPI_Finalize();
    MPI_Comm later = copy_of(all);
    sum_three_times(later);
    MPI_Comm_free(&later);
  }
  MPI_Comm_free(&all);
  MPI_Group_free(&group);
  return MPI_Session_finalize(&session);
#else
  return unsupported;
#endif
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> cases{
      {"pending_communicators", pending_communicators},
      {"spawn", spawn},
      {"child", child},
      {"sums_and_a_maximum", sums_and_a_maximum},
      {"beside_fortran", beside_fortran},
      {"sum_in_finalize", sum_in_finalize},
      {"large_counts", large_counts}};
  program = argv[0];
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "sessions") return sessions(argc > 2);
  const auto chosen = cases.find(name);
  if (chosen == cases.end()) return 2;
  int given = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &given);
  chosen->second();
  return MPI_Finalize();
}
