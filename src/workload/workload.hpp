#pragma once

#include <optional>
#include <string>

#include "comm/reduce/data_type.hpp"
#include "core/units.hpp"
#include "workload/layout.hpp"
#include "workload/model.hpp"

namespace gradex::workload {

/// The user's settings. Those that are missing take defaults from the model.
struct WorkloadRequest {
  std::string model;
  ModelOptions model_options;
  std::optional<std::string> layout;
  DataType type = DataType::f32;
  std::optional<int> batch;
  std::optional<int> microbatches;
  std::optional<Seconds> compute;
  bool bucket_cap_given = false;
};

/// The complete description of a training step.
struct Workload {
  Model model;
  Layout layout;
  DataType type = DataType::f32;
  int batch = 1;  ///< Samples in a microbatch.
  int microbatches = 1;
  Seconds compute{};  ///< A rank's forward and backward passes in a step; the mean over stages.
  std::string compute_basis;
  double scale = 1;               ///< Multiplies the length of every message.
  bool bucket_cap_given = false;  ///< A cap from the user also applies to the first bucket.

  /// The default cap on a bucket's size.
  std::size_t bucket_bytes() const;
  std::size_t scaled(std::size_t elements) const;
};

Workload make_workload(const WorkloadRequest& request, int ranks);

/// Like `make_workload`, for a model that is already loaded.
Workload laid_out(Model model, const Layout& layout, const WorkloadRequest& request);

/// A backward pass takes this many times as long as a forward one.
inline constexpr double backward_cost = 2;

/// The work of one microbatch's forward pass, summed over one rank of each stage.
double pipeline_work(const Workload& workload);

}  // namespace gradex::workload
