#pragma once

#include <set>

#include "measure/io/storage/data_set.hpp"
#include "measure/step/steps.hpp"

namespace gradex::measure {

enum class IoStrategy { single, composed, listing, checkpoint };
inline constexpr EnumNames<IoStrategy, 4> io_strategy_names{
    "strategy", {"single", "composed", "listing", "checkpoint"}};

enum class DataOrigin { automatic, generated, own };
inline constexpr EnumNames<DataOrigin, 3> data_origin_names{"origin", {"auto", "generated", "own"}};

/// The cache size of the whole job, in bytes or else as a fraction of the data set.
struct CacheSize {
  std::string label;
  double share = 0;
  std::optional<std::size_t> bytes;

  friend bool operator==(const CacheSize&, const CacheSize&) = default;
};

struct IoOptions {
  std::string place;
  std::optional<std::string> scratch;
  DataOrigin origin = DataOrigin::automatic;
  DataWorkload workload;
  std::optional<std::size_t> samples;
  std::optional<std::size_t> sample_bytes;

  std::set<IoStrategy> strategies;
  bool skip_unsupported = false;
  int readers = 1;
  int list_workers = 1;
  int prefetch = 1;
  std::size_t checkpoint_bytes = 0;

  Seconds first_byte{};
  std::vector<std::optional<double>> bandwidths;  ///< Caps for the whole job; empty is no cap.
  std::vector<CacheSize> caches;
  std::vector<int> batches;
  Seconds compute_per_sample{};
  std::string compute_basis;
  TrainingSetup training;  ///< With no model, nothing is exchanged.

  std::optional<int> epochs;
  Seconds budget{};
  std::uint64_t seed = 1;

  bool touches_samples() const { return *strategies.begin() != IoStrategy::checkpoint; }
};

/// Collective. Writes each row as soon as it is measured, and removes all temporary objects.
void run_io(Job& job, const IoOptions& options);

}  // namespace gradex::measure
