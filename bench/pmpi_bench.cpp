// A plain MPI timing loop that does not link gradex. With libgradex_pmpi.so preloaded, it
// alternates between MPI_Allreduce, which gradex intercepts, and the library's PMPI_Allreduce.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

namespace {

constexpr int rounds = 9;
constexpr std::size_t largest_bytes = 64 << 20;

/// Returns the mean microseconds per call on the slowest rank, over back-to-back calls.
double time_calls(decltype(&MPI_Allreduce) allreduce, const void* input, float* output, int count) {
  const int calls = std::clamp((1 << 21) / count, 1, 300);
  PMPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < calls; ++i)
    allreduce(input, output, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  double taken = 1e6 * (MPI_Wtime() - start) / calls;
  PMPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return taken;
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Returns the median times of the library and of the preloaded allreduce, after one warm-up.
std::array<double, 2> compare(const void* input, float* output, int count) {
  std::array<std::vector<double>, 2> times;
  for (int round = -1; round < rounds; ++round) {
    const double library = time_calls(PMPI_Allreduce, input, output, count);
    const double preloaded = time_calls(MPI_Allreduce, input, output, count);
    if (round < 0) continue;
    times[0].push_back(library);
    times[1].push_back(preloaded);
  }
  return {median(times[0]), median(times[1])};
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // The data is all zeros, so that repeated in-place sums cannot overflow.
  const std::vector<float> input(largest_bytes / sizeof(float));
  std::vector<float> output(input.size());
  if (rank == 0) std::puts("place,bytes,library_us,preloaded_us");
  for (const bool in_place : {false, true}) {
    for (std::size_t bytes = 8; bytes <= largest_bytes; bytes *= 2) {
      const auto times = compare(in_place ? MPI_IN_PLACE : input.data(), output.data(),
                                 static_cast<int>(bytes / sizeof(float)));
      if (rank == 0)
        std::printf("%s,%zu,%.3f,%.3f\n", in_place ? "in" : "out", bytes, times[0], times[1]);
    }
  }
  MPI_Finalize();
}
