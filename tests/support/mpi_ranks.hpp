#pragma once

#include <gradex/gradex.hpp>

#include <vector>

#include "support/checks.hpp"

namespace gradex::test {

/// Outlives MPI_Finalize, as a user's may.
inline Communicator& everyone() {
  static Communicator communicator{MPI_COMM_WORLD, {.timeout = std::chrono::seconds{60}}};
  return communicator;
}

inline bool on_one_node() {
  return everyone().plan_allreduce<float>(1).info().transport == "shared-memory";
}

/// Small enough for sums over 16 ranks to be exact in every type.
inline int gradient(int rank, std::size_t index) {
  return static_cast<int>((rank * 7 + index) % 13) + 1;
}

inline std::vector<float> gradients_of(int rank, std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(gradient(rank, i));
  return values;
}

inline std::vector<float> summed_gradients(std::size_t count,
                                           const std::vector<int>& servers = {}) {
  constexpr std::size_t period = 13;
  std::vector<float> totals(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (i >= period) totals[i] = totals[i - period];
    for (int rank = 0; i < period && rank < everyone().size(); ++rank) {
      const bool works = std::find(servers.begin(), servers.end(), rank) == servers.end();
      if (works) totals[i] += static_cast<float>(gradient(rank, i));
    }
  }
  return totals;
}

}  // namespace gradex::test
