#pragma once

#include <optional>

#include "workload/workload.hpp"

namespace gradex {

enum class Optimizer { sgd, momentum, adam };
inline constexpr EnumNames<Optimizer, 3> optimizer_names{"optimizer", {"sgd", "momentum", "adam"}};

struct MemoryOptions {
  Optimizer optimizer = Optimizer::adam;
  bool recompute = false;  ///< Keep only each layer's output, and redo the layer going backward.
  std::size_t bucket_bytes = 0;
  std::size_t accelerator_bytes = 0;
};

/// Bytes on the fullest rank, by counting. A framework's own workspace comes on top.
struct Footprint {
  double weights = 0;
  double gradients = 0;
  double optimizer = 0;
  std::optional<double> activations;  ///< Nothing where the model does not say.
  /// Samples in a microbatch that fit on every rank; nothing where that cannot be known.
  std::optional<long long> largest_batch;

  double total() const { return weights + gradients + optimizer + activations.value_or(0); }
};

Footprint footprint_of(const Workload& workload, const MemoryOptions& options);

}  // namespace gradex
