// Runs random legal MPI programs, and prints a digest of everything that each rank observed.
// Usage: random_program FIRST_SEED SEEDS
//
// A program has one or two threads. Each makes, frees and sums on communicators of its own, while
// other operations are pending. All ranks draw the same steps from the seed. The values are small
// integers, so the order of a sum cannot change its result.
#include <mpi.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr int steps = 14;

struct Place {
  explicit Place(MPI_Comm communicator) {
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
  }
  int next() const { return (rank + 1) % size; }

  int rank = 0;
  int size = 0;
};

/// One thread's share of a program. It never frees `base`.
class Script {
 public:
  Script(unsigned seed, MPI_Comm base) : random_{seed}, communicators_{base} {}

  std::size_t run() {
    constexpr std::array actions{&Script::sum,
                                 &Script::duplicate,
                                 &Script::split,
                                 &Script::free_one,
                                 &Script::sum_during_duplication,
                                 &Script::sum_during_wildcard_receive,
                                 &Script::sum_after_synchronous_send,
                                 &Script::sum_during_nonblocking_sum};
    for (int step = 0; step < steps; ++step) {
      const auto action = actions[below(actions.size())];
      (this->*action)(any_communicator());
    }
    while (communicators_.size() > 1) free_one(communicators_.back());
    return digest_;
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  MPI_Comm any_communicator() { return communicators_[below(communicators_.size())]; }

  template <class T>
  void observe(const std::vector<T>& values) {
    const std::string_view bytes{reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(T)};
    digest_ = digest_ * 31 + std::hash<std::string_view>{}(bytes);
  }

  template <class T>
  void sum_of(MPI_Datatype type, MPI_Comm communicator) {
    // Without GRADEX_PMPI_EAGER, a communicator is taken over only after a long sum.
    const int count = below(12) == 0 ? 1 << 20 : below(std::size_t{2} << below(17));
    const MPI_Op operation = below(8) == 0 ? MPI_MAX : MPI_SUM;
    const int offset = below(100) + 7 * Place{communicator}.rank;
    // The element at each end shows an overrun.
    std::vector<T> input(count + 2);
    for (int i = 0; i < count + 2; ++i) input[i] = static_cast<T>((i + offset) % 101 - 50);
    for (int repeats = 1 + below(3); repeats > 0; --repeats) {
      std::vector<T> output = input;
      const bool in_place = below(2) == 0;
      const int status = MPI_Allreduce(in_place ? MPI_IN_PLACE : &input[1], &output[1], count, type,
                                       operation, communicator);
      observe(output);
      observe(std::vector{status});
    }
    observe(input);
  }

  void sum(MPI_Comm communicator) {
    const int kind = below(7);
    if (kind < 2) return sum_of<float>(MPI_FLOAT, communicator);
    if (kind < 4) return sum_of<double>(MPI_DOUBLE, communicator);
    if (kind < 6) return sum_of<int>(kind == 4 ? MPI_INT : MPI_INT32_T, communicator);
    sum_of<std::int64_t>(MPI_INT64_T, communicator);
  }

  void duplicate(MPI_Comm parent) { MPI_Comm_dup(parent, &communicators_.emplace_back()); }

  /// Into two parts, of which one is often empty, with the ranks in another order.
  void split(MPI_Comm parent) {
    const int rank = Place{parent}.rank;
    const int colours = below(2) * below(256);
    const int stride = below(5);
    MPI_Comm_split(parent, (colours >> (rank % 8)) & 1, 7 - rank * stride % 7,
                   &communicators_.emplace_back());
  }

  void free_one(MPI_Comm communicator) {
    if (communicator == communicators_.front()) return;
    std::erase(communicators_, communicator);
    MPI_Comm_free(&communicator);
  }

  void sum_during_duplication(MPI_Comm communicator) {
    const MPI_Comm parent = any_communicator();
    // Collectives on different communicators may start in a different order on each rank.
    const bool late = below(2) == Place{parent}.rank % 2 && parent != communicator;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    if (!late) MPI_Comm_idup(parent, &copy, &request);
    sum(communicator);
    if (late) MPI_Comm_idup(parent, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    communicators_.push_back(copy);
  }

  void sum_during_wildcard_receive(MPI_Comm communicator) {
    const MPI_Comm other = below(2) == 0 ? communicator : any_communicator();
    const Place place{other};
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, other, &request);
    sum(communicator);
    // Nothing is sent before the barrier, so neither of these may find anything.
    int found = 0;
    int done = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, other, &found, &status);
    MPI_Request_get_status(request, &done, &status);
    MPI_Barrier(other);
    MPI_Send(&place.rank, 1, MPI_INT, place.next(), below(40), other);
    MPI_Wait(&request, &status);
    observe(std::vector{found, done, received, status.MPI_SOURCE, status.MPI_TAG});
    MPI_Barrier(other);
  }

  /// The sender reaches the sum only if the receiver takes the message in while it waits there.
  void sum_after_synchronous_send(MPI_Comm communicator) {
    const Place place{communicator};
    const int sender = below(24) % place.size;
    std::vector<int> message(std::size_t{1} << below(19), place.rank);
    const auto length = static_cast<int>(message.size());
    MPI_Request request = MPI_REQUEST_NULL;
    if (place.size > 1 && place.rank == sender) {
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
      MPI_Ssend(message.data(), length, MPI_INT, place.next(), 0, communicator);
    } else if (place.size > 1 && place.rank == (sender + 1) % place.size) {
      MPI_Irecv(message.data(), length, MPI_INT, MPI_ANY_SOURCE, 0, communicator, &request);
    }
    sum(communicator);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    observe(message);
    MPI_Barrier(communicator);
  }

  /// Rank 0 reaches the blocking sum only once the others have advanced the nonblocking one.
  void sum_during_nonblocking_sum(MPI_Comm communicator) {
    const int rank = Place{communicator}.rank;
    std::vector<int> values(std::size_t{1} << below(17), rank);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT, MPI_SUM,
                   communicator, &request);
    if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
    sum(communicator);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    observe(values);
  }

  std::mt19937 random_;
  std::vector<MPI_Comm> communicators_;
  std::size_t digest_ = 0;
};

void run_program(unsigned seed) {
  std::array<std::uint64_t, 2> digests{};
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  std::thread second{[&] {
    if (seed % 2 == 0) digests[1] = Script{~seed, copy}.run();
  }};
  digests[0] = Script{seed, MPI_COMM_WORLD}.run();
  second.join();
  MPI_Comm_free(&copy);

  const Place place{MPI_COMM_WORLD};
  std::vector<std::uint64_t> all(digests.size() * place.size);
  MPI_Gather(digests.data(), 2, MPI_UINT64_T, all.data(), 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (place.rank == 0) {
    std::printf("seed %u:", seed);
    for (const std::uint64_t digest : all) std::printf(" %jx", std::uintmax_t{digest});
    std::puts("");
    std::fflush(stdout);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int first = std::atoi(argv[1]);
  const int seeds = std::atoi(argv[2]);
  int given = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &given);
  for (int seed = first; seed < first + seeds; ++seed) run_program(seed);
  return MPI_Finalize();
}
