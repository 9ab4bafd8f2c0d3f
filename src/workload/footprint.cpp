#include "workload/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "workload/buckets.hpp"
#include "workload/stages.hpp"

namespace gradex::workload {
namespace {

/// The activation elements per sample while `in_flight` microbatches await their backward pass.
double kept_activations(std::span<const Layer> layers, int in_flight, bool recompute) {
  double all = 0;
  double outputs = 0;
  double largest = 0;
  for (const Layer& layer : layers) {
    all += layer.kept_whole + layer.kept_split;
    outputs += static_cast<double>(layer.output);
    largest = std::max(largest, layer.kept_whole + layer.kept_split);
  }
  return recompute && all > 0 ? in_flight * outputs + largest : in_flight * all;
}

Footprint stage_footprint(const Workload& workload, const MemoryOptions& options, int stage) {
  const Layout& layout = workload.layout;
  const std::vector<Layer> layers = stage_layers(workload.model, layout, stage);
  const auto bytes = static_cast<double>(comm::size_of(workload.type));
  double held = 0;
  double largest_bucket = 0;
  const BucketCaps caps = ddp_bucket_caps(options.bucket_bytes, workload.bucket_cap_given);
  for (const Bucket& bucket : form_buckets(layers, comm::size_of(workload.type), caps)) {
    held += static_cast<double>(bucket.elements);
    largest_bucket = std::max(largest_bucket, static_cast<double>(bucket.elements));
  }
  const bool sharded = layout.sharded && layout[Axis::data] > 1;
  if (sharded) held = std::ceil(held / layout[Axis::data]);

  // With sharding, two buckets of weights and one of gradients are unsharded at a time. Optimizer
  // state has at least 32 bits, and includes a master copy of 16-bit weights.
  const double whole = sharded ? largest_bucket : 0;
  const int states = static_cast<int>(options.optimizer) + (bytes < 4 ? 1 : 0);
  Footprint footprint{(held + 2 * whole) * bytes, (held + whole) * bytes,
                      held * states * std::max(bytes, 4.0)};

  const int in_flight = std::min(workload.microbatches, layout[Axis::pipeline] - stage);
  const double per_sample = bytes * kept_activations(layers, in_flight, options.recompute);
  const double room = static_cast<double>(options.accelerator_bytes) - footprint.total();
  if (room < 0) footprint.largest_batch = 0;
  if (per_sample == 0) return footprint;
  footprint.activations = per_sample * workload.batch;
  footprint.largest_batch = static_cast<long long>(std::max(room, 0.0) / per_sample);
  return footprint;
}

}  // namespace

Footprint footprint_of(const Workload& workload, const MemoryOptions& options) {
  Footprint fullest;
  std::optional<long long> largest_batch;
  for (int stage = 0; stage < workload.layout[Axis::pipeline]; ++stage) {
    const Footprint here = stage_footprint(workload, options, stage);
    if (here.total() > fullest.total()) fullest = here;
    if (here.largest_batch) {
      largest_batch = std::min(*here.largest_batch, largest_batch.value_or(*here.largest_batch));
    }
  }
  fullest.largest_batch = largest_batch;
  return fullest;
}

}  // namespace gradex::workload
