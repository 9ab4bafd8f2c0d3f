#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace gradex {

/// What a rank does while it waits.
enum class Waiting {
  automatic,  ///< Yields where ranks outnumber their CPUs, and spins elsewhere.
  spin,
  yield,
  sleep,
};

struct CommunicatorOptions {
  /// A wait in which nothing moves for this long throws Timeout. Zero waits for ever, and saves
  /// the copy of each message that keeps MPI away from the caller's buffer after a Timeout.
  std::chrono::duration<double> timeout{600};
  Waiting waiting = Waiting::automatic;
  /// A table from `gradex tune` for `auto` to follow, which rank 0 reads. By default
  /// $GRADEX_TUNING.
  std::string tuning;
};

/// The same on every rank.
struct PlanOptions {
  std::string algorithm = "auto";
  /// Ranks in each group of the two-level algorithms. By default a group is a node.
  std::optional<int> group_size;
  /// The sides of the grid that the ranks form, row by row, for `torus`, `hamiltonian` and `swing`.
  /// By default the squarest of two dimensions.
  std::vector<int> grid;
  /// Dedicated parameter servers, for `ps-central` and `ps-sharded`.
  std::optional<int> servers;
  /// The longest message, past which the exchange is pipelined. 0 is off; by default gradex picks.
  std::optional<std::size_t> segment_bytes;
  /// Longer messages go as several sends of this size, posted together. At most 1 GiB.
  std::size_t send_bytes = std::size_t{1} << 30;
  /// False keeps `auto` and `hierarchical` to point-to-point messages.
  bool shared_memory = true;
};

/// How a plan will run.
struct PlanInfo {
  std::string algorithm;  ///< With `auto`, its choice.
  std::string transport;  ///< "messages", "shared-memory", "shared-memory+messages" or "library".
  std::string note;       ///< Why it is slower than it could be, if it is.
  std::vector<int> servers;  ///< Ranks that contribute nothing and get no result.
  std::size_t segments = 1;
  std::size_t scratch_bytes = 0;  ///< On this rank.
};

}  // namespace gradex
