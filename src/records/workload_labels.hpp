#pragma once

#include "records/labels.hpp"
#include "workload/workload.hpp"

namespace gradex::records {

/// Measured and predicted steps share these labels.
inline WorkloadLabels workload_labels(const workload::Workload& workload) {
  return {.model = workload.model.name,
          .layout = workload.layout.text(),
          .compute_basis = workload.compute_basis,
          .parameters = workload.model.parameters(),
          .batch = workload.batch,
          .microbatches = workload.microbatches,
          .scale = workload.scale,
          .work_us = 1e6 * workload.compute.count()};
}

/// The samples that all workers take in a step.
inline double samples_in_step(const workload::Workload& workload, int dedicated_servers = 0) {
  return static_cast<double>(workload.batch) * workload.microbatches *
         (workload.layout.replicas() - dedicated_servers);
}

}  // namespace gradex::records
