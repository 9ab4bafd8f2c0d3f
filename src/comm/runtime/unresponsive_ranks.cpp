#include "comm/runtime/unresponsive_ranks.hpp"

#include <numeric>
#include <thread>

#include "comm/runtime/mpi_handle.hpp"

namespace gradex::comm {
namespace {

/// Rank 0 or its whole node may be hung, so ranks at both ends collect the check-ins.
std::vector<int> listeners(int ranks) {
  std::vector<int> chosen{0, std::min(1, ranks - 1), ranks - 1};
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace

std::optional<std::vector<int>> find_unresponsive_ranks(const World& world, Seconds patience) {
  const MPI_Comm communicator = world.handle().get();
  const std::vector<int> candidates = listeners(world.size());
  for (const int listener : candidates) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, listener, check_in_tag, communicator, &request);
    MPI_Request_free(&request);
  }

  std::vector<int> silent(world.size());
  std::iota(silent.begin(), silent.end(), 0);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!silent.empty() && std::chrono::steady_clock::now() < deadline) {
    int found = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, check_in_tag, communicator, &found, &status);
    if (found == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
      continue;
    }
    MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, check_in_tag, communicator, &status);
    std::erase(silent, status.MPI_SOURCE);
  }

  const auto reporter = std::find_if(candidates.begin(), candidates.end(), [&](int rank) {
    return !std::binary_search(silent.begin(), silent.end(), rank);
  });
  if (reporter == candidates.end() || *reporter != world.rank()) return std::nullopt;
  return silent;
}

}  // namespace gradex::comm
